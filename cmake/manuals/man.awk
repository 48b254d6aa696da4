# Writes a page for the tool and one for each command into the directory $MAN1.

function roff(string) {
  string = escaped(string, "\\-", "\\")
  return (string ~ /^[.']/ ? "\\&" : "") string
}

function line(string) { print string > page }

function start(name, description) {
  page = ENVIRON["MAN1"] "/" name ".1"
  line(".TH " toupper(name) " 1 \"\" \"" version "\" \"oncoloom manual\"\n.nh\n.ad l")
  line(".SH NAME\n" roff(name) " \\- " roff(description) "\n.SH SYNOPSIS")
}

function spelt(c, f,    flag) {
  flag = roff(names[c, f])
  sub(/,/, ", ", flag)
  if (flag != "") flag = "\\fB" flag "\\fR" (value[c, f] == "" ? "" : " ")
  return flag (value[c, f] == "" ? "" : "\\fI" roff(value[c, f]) "\\fR")
}

function tool_page(    c) {
  start(tool, purpose)
  line("\\fB" roff(tool) "\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n.SH DESCRIPTION")
  line("A command prints its main table to standard output as TSV with a header, and all else to standard error.")
  line("Any single input file may be gzipped, a pipe, or \\fB\\-\\fR.\nSamples and features are matched by name.")
  line(".SH COMMANDS")
  for (c = 1; c <= commands; c++) line(".TP\n.BR " roff(tool "-" command[c]) " (1)\n" roff(summary[c]))
  line(".SH EXIT STATUS\n0 for success, 1 for bad input or a failed write, 2 for misuse, and 128 + N after signal N.")
  line(".SH SEE ALSO\nThe full manual is in \\fIshare/doc/oncoloom\\fR, under the prefix that holds this page.")
  close(page)
}

function command_page(c,    f) {
  start(tool "-" command[c], summary[c])
  line("\\fB" roff(tool " " command[c]) "\\fR")
  for (f = 1; f <= flags[c]; f++) if (required[c, f]) line(spelt(c, f))
  line("[\\fIOPTIONS\\fR]\n.PP\nDefaults are in brackets, with the value under \\fB\\-\\-preset paper\\fR if it differs.")
  for (f = 1; f <= flags[c]; f++) {
    if (group[c, f] != group[c, f - 1]) line(".SH " group[c, f])
    line(".TP\n" spelt(c, f) (required[c, f] ? " (required)" : "") "\n" roff(text[c, f]))
  }
  line(".SH SEE ALSO\n.BR " roff(tool) " (1)")
  close(page)
}

END {
  tool_page()
  for (c = 1; c <= commands; c++) command_page(c)
}
