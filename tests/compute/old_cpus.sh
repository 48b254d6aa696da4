#!/usr/bin/env bash
# Usage: old_cpus.sh BIN
# Runs every tool on emulated CPUs without AVX, and expects the results that it gives on this one.
bin=$(realpath "$1")
# shellcheck source=tests/support/checks.sh
. "$(dirname "$0")/../support/checks.sh"

if [[ $(uname -m) != x86_64 ]]; then
  echo "skipped: this is not an x86-64 build"
  exit 0
fi

"$bin/oncoloom-rinn" simulate -q --dir rinn --samples 200 --inputs 20 --outputs 70 >/dev/null
"$bin/oncoloom-vnn" simulate -q --dir vnn --cells 60 --drugs 5 --pathways 6 >/dev/null
"$bin/oncoloom-cevae" simulate -q --dir cevae --samples 150 --proxies 10 >/dev/null
"$bin/oncoloom-cae" simulate -q --dir cae --samples 100 --features 40 --factors 4 >/dev/null
"$bin/oncoloom-loa" simulate -q --dir loa --samples 300 --genes 2 --variants 20 --planted 1 >/dev/null
gzip cae/matrix.tsv

commands=(
  "rinn train --sga rinn/sga.tsv --deg rinn/deg.tsv --layers 3 --hidden 20 --batch 32 --epochs 4"
  "vnn train --ontology vnn/ontology.tsv --genotypes vnn/genotypes.tsv --fingerprints vnn/fingerprints.tsv
    --responses vnn/responses.tsv --epochs 3"
  "cevae estimate --mutations cevae/mutations.tsv --outcome cevae/outcome.tsv --genes driver --runs 1 --epochs 2
    --hidden 16"
  "cae select --matrix cae/matrix.tsv.gz -k 4 --runs 1 --epochs 5 --hidden 20"
  "loa modules --genotypes loa/cohort.bed --genes loa/genes.bed --phenotypes loa/phenotypes.tsv --column planted"
  "prep matrix cae/matrix.tsv.gz"
  "stats correlate --matrix cae/matrix.tsv.gz"
)

# The same words, and numbers within a hundredth: without fused multiply-add, rounding differs.
close() {
  awk -F '\t' 'function abs(x) { return x < 0 ? -x : x }
    NR == FNR { expected[lines = FNR] = $0; next }
    split(expected[FNR], own) != NF { exit bad = 1 }
    { for (i = 1; i <= NF; i++) if ($i != own[i] && !($i == $i + 0 && abs($i - own[i]) <= 0.01 * abs($i) + 1e-5)) exit bad = 1 }
    END { exit bad || FNR != lines || lines < 2 }' "$1" "$2"
}

for command in "${commands[@]}"; do
  read -r -a words <<<"${command//$'\n'/} --quiet"
  words[0]=$bin/oncoloom-${words[0]}
  "${words[@]}" >native.tsv
  # The first has only SSE2, and so gets plain code. The second has SSE4.
  for cpu in qemu64 Westmere; do
    qemu-x86_64 -cpu $cpu "${words[@]}" --output $cpu.tsv.gz || fail "$cpu: $command"
    gzip -df $cpu.tsv.gz
    close native.tsv $cpu.tsv || fail "$cpu: $command: $(diff native.tsv $cpu.tsv | head -n 20)"
  done
  passed "${command%% --*}"
done
