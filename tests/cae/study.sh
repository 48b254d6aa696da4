#!/bin/bash
# Usage: study.sh BIN DATA [SEED SEED]
# The default panel beside greedy selection on four real data sets, and what two seeds share of it.
# It takes about two minutes of one core.
set -euo pipefail
tool=$1/oncoloom-cae data=$2/cae first=${3:-1} second=${4:-2}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

printf 'data\tk\tshared\tselector\theld_out_mse\taccuracy\n'
while read -r name k; do
  for seed in "$first" "$second"; do
    "$tool" select -q --matrix "$data/$name.tsv.gz" -k "$k" --seed "$seed" | cut -f 2 | tail -n +2 >"$work/$seed"
  done
  shared=$(grep -c -x -F -f "$work/$first" "$work/$second")
  "$tool" evaluate -q --matrix "$data/$name.tsv.gz" --labels "$data/${name}_labels.tsv.gz" \
    --feature-list "$work/$first" --feature-list "$work/$second" |
    awk -v OFS='\t' -v name="$name" -v shared="$shared" 'NR > 1 && NR < 5 {print name, $2, shared, $1, $3, $4}'
done <<END
tcga_mirna_tumour 40
tcga_lncrna 100
isolet 50
coil20 50
END
