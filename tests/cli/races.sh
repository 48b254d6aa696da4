#!/usr/bin/env bash
# Usage: races.sh BIN
# Runs every command on several threads, for executables that were built with ThreadSanitizer. Inputs that are
# large enough to be shared out follow.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
PATH=$(realpath "$1"):$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

runs=0
check() {
  runs=$((runs + 1))
  echo "oncoloom-$*"
  "oncoloom-$1" "${@:2}" --threads 4 --quiet --dir "run$runs" -o "run$runs.tsv.gz"
}

for tool in $(cut -d ' ' -f 1 "$here/commands.txt" | uniq); do
  "$here/small_inputs.sh" "$tool"
  while read -r -a words; do check "${words[@]}"; done < <(grep "^$tool " "$here/commands.txt")
done

check rinn simulate --samples 600 --inputs 100 --outputs 3000
rinn=run$runs
check rinn train --sga $rinn/sga.tsv --deg $rinn/deg.tsv --epochs 3 --hidden 64 --batch 128
check rinn predict --sga $rinn/sga.tsv --model "run$runs"
check cae simulate --samples 300 --features 3000
matrix=run$runs/matrix.tsv
check prep matrix $matrix --normalise z-score --transpose
check stats correlate --matrix $matrix --min-r 0.6
check cae select --matrix $matrix -k 20 --runs 1 --epochs 2 --refine 2
check cae select --matrix $matrix -k 20 --runs 1 --epochs 1 --preset paper
check cevae estimate --mutations mutations.matrix --outcome outcome.table --genes driver --runs 1 --epochs 2 --preset paper
check vnn simulate
vnn=run$runs
for preset in default paper; do
  check vnn train --preset $preset --epochs 2 --ontology $vnn/ontology.tsv --genotypes $vnn/genotypes.tsv \
    --fingerprints $vnn/fingerprints.tsv --responses $vnn/responses.tsv
done
check loa simulate
loa=run$runs
check loa modules --genotypes $loa/cohort.bed --genes $loa/genes.bed --phenotypes $loa/phenotypes.tsv --column planted
