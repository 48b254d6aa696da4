#!/bin/sh
# Usage: demo.sh BIN DIR
# Runs each of the five tools on a simulated cohort, and shows its answer beside the truth.
set -eu
PATH=$(cd "$1" && pwd):$PATH
mkdir -p "$2"
cd "$2"
rm -rf rinn vnn cevae cae loa

heading() { printf '\n== %s\n' "$*"; }
# Prints a table, with its numbers shortened and its columns lined up.
show() {
  awk -F '\t' '{ for (i = 1; i <= NF; i++) printf "%-20s", ($i ~ /^-?[0-9]+\.[0-9]+(e.*)?$/ ? sprintf("%.3g", $i) : $i); print "" }'
}

heading "oncoloom-rinn: expression changes from alterations; the noise allows an AUROC of about 0.8"
oncoloom-rinn simulate -q --dir rinn/data >/dev/null
oncoloom-rinn train -q --sga rinn/data/sga.tsv --deg rinn/data/deg.tsv --dir rinn/run | show
oncoloom-rinn predict -q --model rinn/run --sga rinn/data/sga.tsv -o rinn/probabilities.tsv

heading "oncoloom-vnn: drug response, with the ontology pruned from 31 terms"
oncoloom-vnn simulate -q --dir vnn/data >/dev/null
oncoloom-vnn prune -q --ontology vnn/data/ontology.tsv --genotypes vnn/data/genotypes.tsv \
  --fingerprints vnn/data/fingerprints.tsv --responses vnn/data/responses.tsv --max-terms 12 --dir vnn/run | show
pathways() { cut -f 1 "$1" | grep '^pathway' | sort -u | tr '\n' ' '; }
echo "planted: $(pathways vnn/data/truth.tsv)"
echo "kept:    $(pathways vnn/run/hierarchy.tsv)"

heading "oncoloom-cevae: the true effects are 0.5 for driver and 0 for the passenger"
oncoloom-cevae simulate -q --dir cevae/data >/dev/null
oncoloom-cevae activity -q --expression cevae/data/expression.tsv --gene-sets cevae/data/gene_sets.gmt -o cevae/activity.tsv
oncoloom-cevae estimate -q --mutations cevae/data/mutations.tsv --outcome cevae/data/outcome.tsv \
  --genes driver,passenger001 --dir cevae/run | cut -f 2,4,6,7,9,10 | show

heading "oncoloom-cae: a panel of 10 from 300 features"
oncoloom-cae simulate -q --dir cae/data >/dev/null
oncoloom-cae select -q --matrix cae/data/matrix.tsv -k 10 --dir cae/run >/dev/null
show <cae/run/scores.tsv
echo "planted markers in the panel: $(cut -f 2 cae/run/panel.tsv | grep '^gene' | grep -c -F -f - cae/data/truth.tsv) of 10"

heading "oncoloom-loa: variant modules, three of which are planted"
oncoloom-loa simulate -q --dir loa/data >/dev/null
oncoloom-loa modules -q --genotypes loa/data/cohort.bed --genes loa/data/genes.bed \
  --phenotypes loa/data/phenotypes.tsv --column planted --dir loa/run >/dev/null
show <loa/run/summary.tsv

printf '\nThe inputs are in %s/TOOL/data. For the results, open %s/TOOL/run/report.html.\n' "$2" "$2"
