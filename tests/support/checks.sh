# shellcheck shell=bash
# What the shell tests share. Sourcing it moves to a scratch directory, which is removed at the end.
set -euo pipefail
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

passed() { echo "ok at $SECONDS s: $*"; }

# Usage: expect TEXT COMMAND...
expect() {
  local output
  output=$("${@:2}" 2>&1) || fail "${*:2}: $output"
  [[ $output == *"$1"* ]] || fail "${*:2}: expected \"$1\" in: $output"
}

# Usage: refuses STATUS TEXT COMMAND...
refuses() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] || fail "${*:3}: expected $1 and \"$2\", found $status and: $output"
}

# Usage: block PAGE LANGUAGE [N]
# Prints the Nth fenced block of that language in docs/PAGE.md.
block() {
  awk -v fence="\`\`\`$2" -v wanted="${3:-1}" \
    '/^```/ { inside = $0 == fence && ++seen == wanted; next } inside' "$source_dir/docs/$1.md" | grep ''
}
