#!/bin/sh
# Usage: generate.sh SHARE TOOL...
# Writes each tool's man pages and completions under SHARE, from what its --help says.
set -eu
here=$(dirname "$0")
share=$1
shift
rm -rf "$share"
mkdir -p "$share/man/man1" "$share/bash-completion/completions" "$share/zsh/site-functions"

all_help() {
  "$1" --help
  for command in $("$1" --help | awk '/^  [a-z]/ { print $1 }'); do
    echo "@command $command"
    "$1" "$command" --help
  done
}

for tool; do
  name=$(basename "$tool")
  help=$(all_help "$tool")
  write() {
    printf '%s\n' "$help" | MAN1=$share/man/man1 awk -v tool="$name" -v version="$("$tool" --version)" \
      -f "$here/help.awk" -f "$here/$1.awk"
  }
  write man
  write bash >"$share/bash-completion/completions/$name"
  write zsh >"$share/zsh/site-functions/_$name"
done
