# Usage: awk -f table.awk -f pick.awk columns=A,B [where=CONDITIONS] < TABLE
# Prints those columns of the rows that match, without the header.

{ keep("the input", NR - 1, $0) }

NR > 1 && matches("the input", NR - 1, where) {
  n = split(columns, column, ",")
  for (i = 1; i <= n; i++) printf "%s%s", value("the input", NR - 1, column[i]), i < n ? "\t" : "\n"
}
