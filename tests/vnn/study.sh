#!/usr/bin/env bash
# The accuracy figures of docs/vnn-model.md: the default prune on the five cohorts, on a sparse screen, and on all cell lines.
# Usage: study.sh DATA/vnn OUT [flags for prune]. It takes about a minute of one core.
set -euo pipefail
data=$1 out=$2
shift 2

prune() {
  local name=$1
  shift
  oncoloom-vnn prune --quiet --dir "$out/$name" --ontology "$data/drugcell_ont.txt.gz" \
    --genotypes "$data/cell2mutation.txt.gz" --gene2id "$data/gene2ind.txt.gz" --cell2id "$data/cell2ind.txt.gz" \
    --fingerprints "$data/drug2fingerprint.txt.gz" --drug2id "$data/drug2ind.txt.gz" "$@" |
    sed "1d; s/^/$name\t/"
}

mkdir -p "$out"
printf 'set\tmodel\tpearson\twithin_drug_pearson\tterms\tgenes\theld_out\tp\n'
for cohort in stad brca paad kidney lihc; do
  prune "$cohort" --responses "$data/rebuilt/${cohort}_train.txt.gz" --test "$data/rebuilt/${cohort}_test.txt.gz" "$@"
done
prune lung --responses "$data/original/lung_train.txt.gz" --test "$data/original/lung_test.txt.gz" "$@"
prune all --responses "$data/rebuilt/all.txt.gz" "$@"
oncoloom-vnn explain --quiet --model "$out/all" --drug-names "$data/compound_names.txt.gz" \
  --drugs nutlin-3A,dabrafenib --top 3 | cut -f 2-
