#!/usr/bin/env bash
# Usage: installed.sh PREFIX
# Uses the tools, man pages and completions of an installation.
prefix=$(realpath "$1")
# shellcheck source=tests/support/checks.sh
. "$(dirname "$0")/../support/checks.sh"
PATH=$prefix/bin:$PATH

if readelf -d "$prefix"/bin/oncoloom-{rinn,vnn,cevae,cae,loa,prep,stats} | grep -F "$source_dir"; then
  fail "a tool looks for libraries in the checkout"
fi
expect "10 of 10" "$source_dir/tools/demo.sh" "$prefix/bin" demo
expect "--shards N" oncoloom-sbatch --help
passed "the five tools run from $prefix"

for tool in oncoloom-{rinn,vnn,cevae,cae,loa,prep,stats}; do
  for command in $($tool --help | awk '/^  [a-z]/ { print $1 }'); do
    man --warnings -M "$prefix/share/man" "$tool-$command" >page 2>warnings
    [[ ! -s warnings ]] || fail "$tool-$command: $(cat warnings)"
    for flag in $($tool "$command" --help | cut -c -30 | grep -oE -- '--[a-z0-9]+' | sort -u); do
      grep -q -- "^       \(-[^ ]*, \)\?$flag" page || fail "$flag is not in the page of $tool $command"
    done
  done
done
# Some versions of CLI11 wrap this description.
expect "paper: the method as published; flags override it [default]" man -M "$prefix/share/man" oncoloom-cae select
passed "the man pages have every flag"

# Each prints what its shell offers at the end of a line.
in_bash() (
  read -ra COMP_WORDS <<<"$1"
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  # shellcheck source=/dev/null
  . "$prefix/share/bash-completion/completions/${COMP_WORDS[0]}"
  "$(complete -p "${COMP_WORDS[0]}" | awk '{ print $(NF - 1) }')" "" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${1% *} ${COMPREPLY[*]}"
)
in_zsh() {
  zsh -fc 'zmodload zsh/zpty
    zpty shell zsh -fi
    zpty -w shell "fpath+=(${(q)1}/share/zsh/*); autoload compinit; compinit -u -D"
    zpty -w shell "$2"$'\''\t\C-aecho LINE""\C-eEND""S'\''
    zpty -r shell line "*LINEoncoloom*ENDS*"
    print -r -- "${line##*LINE}"' zsh "$prefix" "$1"
}
for shell in bash zsh; do
  expect "oncoloom-cae select" in_$shell "oncoloom-cae sel"
  expect "select --matrix" in_$shell "oncoloom-cae select --mat"
  expect "--arch dnn" in_$shell "oncoloom-rinn train --arch d"
  expect "b.bed --phenotypes" in_$shell "oncoloom-loa modules --genotypes a.bed b.bed --phen"
done
expect "--maf warnings" in_zsh "oncoloom-prep sga --maf warn"
passed "bash and zsh complete commands, flags and values"
