# Usage: awk -f table.awk -f page.awk root=OUT scale=SCALE TEMPLATE.html... OUT/RESULT...
# Prints the templates, with our figures filled in from the results. A template is HTML with two additions.
#
# Queries, where FILE is under OUT and conditions are those of table.awk:
#
#   [[first FILE COLUMN CONDITION...]]     the column's first value in the rows that match
#   [[percent FILE COLUMN CONDITION...]]   that share as a percentage
#   [[list FILE COLUMN CONDITION...]]      its first ten values
#   [[count FILE COLUMN CONDITION...]]     the number of its distinct values; of the rows, for the column *
#   [[least FILE COLUMN BY]]               its value where BY is least
#   [[figure FILE]]   [[steps PAPER]]   [[scale]]
#
# Tables, which end at a blank line:
#
#   ! A | B | C           the header
#   % C                   cells to append to the rows that have a key, with that key for each %
#   KEY| A | B            a row; the key may be empty

BEGIN {
  for (i = 1; i < ARGC; i++) {
    if (ARGV[i] ~ /^root=/) prefix = substr(ARGV[i], 6) "/"
    if (ARGV[i] ~ /^(root|scale)=|\.html$/) continue
    results[++result_count] = substr(ARGV[i], length(prefix) + 1)
    ran[step_of(results[result_count])]
    ARGV[i] = ""
  }
}

function step_of(path) {
  match(path, /^[^\/]+\/[^\/.]+/)
  return substr(path, 1, RLENGTH)
}

function exists(path,    line, status) {
  status = (getline line < (prefix path))
  close(prefix path)
  return status >= 0
}

function escaped(text) {
  gsub(/&/, "\\&amp;", text)
  gsub(/</, "\\&lt;", text)
  gsub(/"/, "\\&quot;", text)
  return text
}

function shown(text) {
  if (text !~ /^-?[0-9]*\.?[0-9]+(e[-+]?[0-9]+)?$/) return escaped(text)
  if (text ~ /^-?[0-9]+$/) return text
  return sprintf(text * text >= 1e4 ? "%.0f" : text * text >= 1e-4 ? "%.3f" : "%.2g", text)
}

function link(path, text) { return "<a href=\"" escaped(path) "\">" text "</a>" }

function figure(path,    name) {
  if (!exists(path)) return ""
  name = path
  gsub(/^.*\/|\.svg$/, "", name)
  return "<figure>" link(path, "<img src=\"" path "\" alt=\"" name "\">") \
    "<figcaption>" name ", from " link(step_of(path) "/report.html", step_of(path)) "</figcaption></figure>"
}

function steps(paper,    i, step, html) {
  for (i = 1; i <= result_count; i++) {
    step = step_of(results[i])
    if (index(step, paper "/") != 1 || !exists(step "/report.html")) continue
    html = html "<li>" link(step "/report.html", substr(step, length(paper) + 2)) " (" link(results[i], "table") ", " \
      link(step ".log", "log") ")\n"
  }
  return "<h3>The reports, with every table and figure</h3>\n<ul class=\"steps\">\n" html "</ul>"
}

function least(file, column, by,    row, best) {
  for (row = 1; row <= rows[file]; row++) {
    if (value(file, row, by) != "NA" && (!best || value(file, row, by) + 0 < value(file, best, by) + 0)) best = row
  }
  return best ? shown(value(file, best, column)) : "none"
}

function select(verb, file, column, where,    row, found, seen, n, text) {
  if (column != "*") value(file, 0, column)
  for (row = 1; row <= rows[file]; row++) {
    if (!matches(file, row, where)) continue
    found = column == "*" ? row : value(file, row, column)
    if (verb == "first") return shown(found)
    if (verb == "percent") return found == "NA" ? found : sprintf("%.1f%%", 100 * found)
    if (found in seen) continue
    seen[found]
    if (++n <= 10) text = text (n > 1 ? ", " : "") shown(found)
  }
  return verb == "count" ? n + 0 : n ? text : "none"
}

function answer(query,    word, n, i, where) {
  n = split(query, word, " ")
  if (word[1] == "scale") return scale
  if (word[1] == "steps") return steps(word[2])
  if (word[1] !~ /^(first|percent|list|count|least|figure)$/) fail(FILENAME ": unknown query " query)
  if (!(step_of(word[2]) in ran)) return word[1] == "figure" ? "" : "not run"
  if (word[1] == "figure") return figure(word[2])
  load(prefix word[2])
  if (word[1] == "least") return least(prefix word[2], word[3], word[4])
  for (i = 4; i <= n; i++) where = where " " word[i]
  return select(word[1], prefix word[2], word[3], where)
}

function filled(text,    done, from, to) {
  while ((from = index(text, "[[")) && (to = index(text, "]]"))) {
    done = done substr(text, 1, from - 1) answer(substr(text, from + 2, to - from - 2))
    text = substr(text, to + 2)
  }
  return done text
}

function print_row(tag, cells) {
  gsub(/ \| /, "<" tag ">", cells)
  print "<tr><" tag ">" filled(cells)
}

# A line that ends in a backslash goes on in the next.
sub(/\\$/, "") { begun = begun $0; next }
{ $0 = begun $0; begun = "" }

/^! / { print "<table>"; print_row("th", substr($0, 3)); in_table = 1; next }
in_table && /^% / { appended = " | " substr($0, 3); next }
in_table && /^$/ { print "</table>"; in_table = 0; next }

in_table {
  key = substr($0, 1, index($0, "|") - 1)
  ours = key == "" ? "" : appended
  gsub(/%/, key, ours)
  print_row("td", substr($0, length(key) + 3) ours)
  next
}

{ print filled($0) }
