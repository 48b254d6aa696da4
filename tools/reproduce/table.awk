# Queries on tables with a header, for pick.awk and page.awk.

function fail(message) {
  print "reproduce: " message > "/dev/stderr"
  failed = 1
  exit 1
}

# Fills cell[file, row, column], with the header as row 0, and rows[file].
function load(file,    line, field, row, n, i, status) {
  if (file in rows) return
  for (row = 0; (status = (getline line < file)) > 0; row++) {
    n = split(line, field, "\t")
    for (i = 1; i <= n; i++) {
      cell[file, row, i] = field[i]
      if (row == 0) position[file, field[i]] = i
    }
  }
  if (status < 0) fail("cannot read " file)
  close(file)
  rows[file] = row - 1
}

function value(file, row, column) {
  if (!((file, column) in position)) fail(file " has no column " column)
  return cell[file, row, position[file, column]]
}

# `where` is a list of COLUMN=TEXT, COLUMN~PATTERN, COLUMN<NUMBER and COLUMN>NUMBER. NA is no number.
function matches(file, row, where,    test, n, i, found, sign, wanted) {
  n = split(where, test, " ")
  for (i = 1; i <= n; i++) {
    if (!match(test[i], /[=~<>]/)) fail("not a condition: " test[i])
    sign = substr(test[i], RSTART, 1)
    wanted = substr(test[i], RSTART + 1)
    found = value(file, row, substr(test[i], 1, RSTART - 1))
    if (sign == "=" && found != wanted) return 0
    if (sign == "~" && found !~ "^(" wanted ")$") return 0
    if (sign == "<" && (found == "NA" || found + 0 >= wanted + 0)) return 0
    if (sign == ">" && (found == "NA" || found + 0 <= wanted + 0)) return 0
  }
  return 1
}
