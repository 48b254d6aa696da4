#!/usr/bin/env bash
# Usage: unpack.sh LIST FOLDER
# Writes each line of LIST, but for its comments, as a file of FOLDER, with its backslash escapes undone.
set -euo pipefail
mkdir -p "$2"
number=0
while IFS= read -r line; do
  number=$((number + 1))
  if [[ -n $line && $line != '#'* ]]; then printf %b "$line" >"$2/line-$number"; fi
done <"$1"
