# Reads a tool's overview, then each command's help after a line "@command NAME". It leaves, for the writers:
#
#   purpose                      what the tool is for
#   command[c], summary[c]       for c from 1 to commands
#   names[c, f]                  "-o,--output", or "" for a positional argument; f runs from 1 to flags[c]
#   value[c, f]                  "FILE", "a|b", or "" for a toggle
#   required[c, f], text[c, f], group[c, f]
#
# CLI11 starts descriptions in column 31. Its later versions wrap them, and pad after a comma.

NR == 1 { purpose = $0; next }

!c && /^  [a-z]/ {
  command[++commands] = $1
  sub(/^ +[^ ]+ +/, "")
  summary[commands] = $0
  next
}

$1 == "@command" { c++; heading = ""; next }

c && /^[A-Z][A-Za-z ]*: *$/ {
  sub(/: *$/, "")
  heading = toupper($0)
  next
}

heading != "" && NF {
  sub(/ +$/, "")
  if (match($0, /[^ ]/) <= 30) read_flag()
  sub(/^ +/, "")
  if ($0 != "") text[c, f] = text[c, f] (text[c, f] == "" ? "" : " ") $0
  # That default is the count of the building machine.
  if (names[c, f] == "--threads") sub(/\[[0-9]+\]/, "[the CPUs that this job may use]", text[c, f])
}

# Removes the start of the line, if it matches, and returns it without its leading spaces.
function take(pattern,    taken) {
  if (!match($0, "^" pattern)) return ""
  taken = substr($0, 1, RLENGTH)
  $0 = substr($0, RLENGTH + 1)
  sub(/^ +/, "", taken)
  return taken
}

function read_flag() {
  f = ++flags[c]
  names[c, f] = take(" +(-[^ ]+, +)?[^ ]+")
  gsub(/ /, "", names[c, f])
  if (names[c, f] !~ /^-/) names[c, f] = ""
  value[c, f] = take(" [^ ]+")
  required[c, f] = take(" [(]required[)]") != ""
  group[c, f] = heading == "POSITIONALS" ? "ARGUMENTS" : heading
}

# The words that a value may be, without placeholders such as COLUMN.
function choices(of,    count, word, i, words) {
  count = split(of, word, "|")
  for (i = 1; count > 1 && i <= count; i++) {
    if (word[i] !~ /^[A-Z]/) words = words (words == "" ? "" : " ") word[i]
  }
  return words
}

# `string`, with `escape` before each character that is in `special`.
function escaped(string, special, escape,    i, character, result) {
  for (i = 1; i <= length(string); i++) {
    character = substr(string, i, 1)
    result = result (index(special, character) ? escape : "") character
  }
  return result
}
