# Prints a zsh completion.

function quoted(string) {
  gsub(/'/, "'\"'\"'", string)
  return "'" string "'"
}

function action(of) {
  if (choices(of) != "") return "(" choices(of) ")"
  if (of ~ /^DIR/) return "_files -/"
  return of ~ /^FILE/ ? "_files" : " "
}

function specify(c, f,    argument, count, name, i) {
  if (value[c, f] != "") argument = ":" escaped(value[c, f], ":", "\\") ":" action(value[c, f])
  count = split(names[c, f], name, ",")
  for (i = 1; i <= count; i++) {
    print "      " quoted(name[i] "[" escaped(text[c, f], "[]:\\", "\\") "]" argument) " \\"
  }
}

END {
  print "#compdef " tool "\n\nif ((CURRENT == 2)); then\n  local -a known=("
  for (c = 1; c <= commands; c++) print "    " quoted(command[c] ":" summary[c])
  print "  )\n  _describe command known\n  return\nfi\n\nshift words\n((CURRENT--))\ncase $words[1] in"
  for (c = 1; c <= commands; c++) {
    print "  " command[c] ")\n    _arguments \\"
    for (f = 1; f <= flags[c]; f++) specify(c, f)
    # Any other word is a positional file, or one more of a flag's files.
    print "      '*:FILE:_files'\n    ;;"
  }
  print "esac"
}
