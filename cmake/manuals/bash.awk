# Prints a bash completion. Where it offers nothing, bash completes file names.

function command_case(c,    f, all, pattern) {
  for (f = 1; f <= flags[c]; f++) all = all " " names[c, f]
  gsub(/,/, " ", all)
  print "    " command[c] ")\n      flags='" all "'\n      case $previous in"
  for (f = 1; f <= flags[c]; f++) {
    if (choices(value[c, f]) == "") continue
    pattern = names[c, f]
    gsub(/,/, " | ", pattern)
    print "        " pattern ") words='" choices(value[c, f]) "' ;;"
  }
  print "      esac\n      ;;"
}

END {
  handler = "_" tool
  gsub(/-/, "_", handler)
  print handler "() {\n  local current=$2 previous=$3 flags='--help --version' words=''\n  case ${COMP_WORDS[1]} in"
  for (c = 1; c <= commands; c++) {
    command_case(c)
    known = known " " command[c]
  }
  print "  esac"
  print "  if ((COMP_CWORD == 1)); then words='" known "'; fi"
  print "  if [[ $current == -* ]]; then words=$flags; fi"
  print "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")"
  print "}\ncomplete -o default -F " handler " " tool
}
