# Usage: awk -f table.awk -f pick.awk columns=A,B [where=CONDITIONS] < TABLE
# Prints those columns of the rows that match, without the header.

NR == 1 {
  n = split($0, field, "\t")
  for (i = 1; i <= n; i++) position["the input", field[i]] = i
  wanted = split(columns, column, ",")
  next
}

{
  n = split($0, field, "\t")
  for (i = 1; i <= n; i++) cell["the input", 1, i] = field[i]
  if (!matches("the input", 1, where)) next
  for (i = 1; i <= wanted; i++) printf "%s%s", value("the input", 1, column[i]), i < wanted ? "\t" : "\n"
}
