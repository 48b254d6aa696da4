#!/usr/bin/env bash
# Usage: recipes_test.sh BIN
# Every command of `make reproduce`, at both scales, gets past its tool's flags. The inputs are empty, so each stops
# there with status 1; misuse would give 2.
set -euo pipefail
bin=$1
# shellcheck source=tests/reproduce/support.sh
. "$(dirname "$0")/support.sh"

reproduce() { make -f "$source/tools/reproduce/Makefile" BIN="$bin" DATA=data OUT=out "$@"; }

check() {
  local line word status commands=0
  reproduce -n "$@" >recipes
  [[ ! -e out ]] || fail "make -n wrote files"
  while read -r line; do
    eval "set -- ${line#*step.sh }"
    mkdir -p "$(dirname "out/$2")"
    for word in $4; do
      if [[ $word == out/*/*/* && $word != out/store/* ]]; then install -D /dev/null "$word"; fi
    done
    status=0
    if [[ $4 == *"$bin"/oncoloom-* ]]; then
      bash -c "$4" >/dev/null 2>messages </dev/null || status=$?
      ((status == 1)) || fail "status $status from: $4 $(cat messages)"
      commands=$((commands + 1))
    fi
    echo name >"out/$2"
    mkdir -p "out/${2%.*}"
  done < <(grep step.sh recipes)
  ((commands > 0)) || fail "make -n printed no command"
  rm -r out
}

refuses "missing: data/loa/kg.bim" reproduce
refuses "SCALE must be quick or paper" reproduce SCALE=full
refuses "PAPERS must be" reproduce PAPERS=rin
refuses "without spaces" reproduce DATA='my data'
refuses "lacks oncoloom-loa" reproduce PAPERS=loa BIN=.

reproduce inputs | xargs -n 1 install -D /dev/null
check SCALE=quick
check SCALE=paper
if (check PAPERS=loa LOA_MODULES=--no-such-flag) 2>/dev/null; then fail "a stale flag went unnoticed"; fi
