# Queries on tables with a header, for pick.awk and page.awk.

function fail(message) {
  print "reproduce: " message > "/dev/stderr"
  exit 1
}

# Keeps a line as lines[file, row]. The header is row 0.
function keep(file, row, line,    name, i) {
  lines[file, row] = line
  rows[file] = row
  if (row == 0) for (i = split(line, name, "\t"); i > 0; i--) position[file, name[i]] = i
}

function load(file,    line, row, status) {
  if (file in rows) return
  while ((status = (getline line < file)) > 0) keep(file, row++, line)
  if (status < 0) fail("cannot read " file)
  close(file)
}

function value(file, row, column,    field) {
  if (!((file, column) in position)) fail(file " has no column " column)
  split(lines[file, row], field, "\t")
  return field[position[file, column]]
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
