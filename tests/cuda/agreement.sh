#!/usr/bin/env bash
# Usage: agreement.sh BIN DATA
# Trains on the real data eight times on each device, and prints each figure's mean and standard deviation.
# It fails if the devices' means are over one and a half of the CPU's deviations apart: three standard errors.
set -euo pipefail
PATH=$(realpath "$1"):$PATH
data=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Usage: each_seed COLUMN COMMAND...
each_seed() {
  seq 8 | xargs -P 8 -I SEED "${@:2}" --seed SEED -o "$scratch/SEED.tsv"
  awk -F '\t' -v name="$1" 'FNR == 1 { for (c = 1; c < NF && $c != name;) c++ } FNR == 2 { print $c }' "$scratch"/?.tsv
}

# Usage: figures METHOD FLAG...
figures() {
  case $1 in
    rinn)
      each_seed auroc oncoloom-rinn train --sga "$data/rinn/tcga_sga.tsv.gz" --deg "$data/rinn/tcga_deg.tsv.gz" \
        --threads 1 "${@:2}"
      ;;
    cevae)
      each_seed cevae oncoloom-cevae estimate --mutations "$data/cevae/brca_mutations.tsv.gz" \
        --outcome "$data/cevae/brca_activity.tsv.gz" --column dna_replication --genes TP53 --runs 1 --threads 1 "${@:2}"
      ;;
    cae) # each run's last loss on the held-out samples
      rm -rf "$scratch/run"
      oncoloom-cae select --matrix "$data/cae/tcga_mirna_tumour.tsv.gz" -k 40 --runs 8 --refine 0 \
        --dir "$scratch/run" "${@:2}" >/dev/null
      awk 'NR > 1 { last[$1] = $NF } END { for (run in last) print last[run] }' "$scratch/run/history.tsv"
      ;;
  esac
}

printf 'method\tpreset\tcpu\tcpu_sd\tcuda\tcuda_sd\n'
status=0
for method in rinn cevae cae; do
  for preset in default paper; do
    for device in cpu cuda; do
      figures $method --preset $preset --device $device --quiet >"$scratch/$device"
    done
    paste "$scratch/cpu" "$scratch/cuda" | awk -v OFS='\t' -v name="$method\t$preset" '
      { for (d = 1; d <= 2; d++) { sum[d] += $d; squares[d] += $d ^ 2 } }
      END {
        for (d = 1; d <= 2; d++) { mean[d] = sum[d] / NR; sd[d] = sqrt((squares[d] - NR * mean[d] ^ 2) / (NR - 1)) }
        print name, mean[1], sd[1], mean[2], sd[2]
        exit (mean[1] - mean[2]) ^ 2 > (1.5 * sd[1]) ^ 2
      }' || status=1
  done
done
exit $status
