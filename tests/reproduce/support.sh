# shellcheck shell=bash
# Sourced by the tests here: moves to a scratch directory, and leaves the checkout in $source.

# shellcheck disable=SC2034  # the tests read it
source=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
server=
trap 'if [[ -n $server ]]; then kill "$server"; fi; rm -rf "$scratch"' EXIT
cd "$scratch" || exit
# `make test` must not pass its own flags and variables on.
unset MAKEFLAGS MFLAGS MAKELEVEL

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Usage: refuses MESSAGE COMMAND...
refuses() {
  if "${@:2}" >refusal 2>&1; then fail "accepted: ${*:2}"; fi
  grep -qF -- "$1" refusal || fail "expected \"$1\" in: $(cat refusal)"
}

# What follows needs the real data.
need_data() {
  if [[ -d ${ONCOLOOM_DATA:-} ]]; then return; fi
  if [[ -n ${ONCOLOOM_REQUIRE_DATA:-} ]]; then fail "ONCOLOOM_DATA is not a directory"; fi
  exit 77
}
