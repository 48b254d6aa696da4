#!/usr/bin/env bash
# Usage: small_inputs.sh TOOL
# Makes here the inputs of that tool's lines of commands.txt. A file's ending says what it is: a .matrix and a
# .table have a header, the rows of .lines stand alone, and a .model is a model file.
set -euo pipefail

simulate() {
  "oncoloom-$1" simulate --quiet --dir made "${@:2}" >/dev/null
}

# Its arguments are a command that trains.
model() {
  "$@" --quiet --dir trained >/dev/null
  cp trained/model.safetensors "$tool.model"
}

table_inputs() {
  simulate cevae --samples 60 --proxies 12
  cp made/expression.tsv expression.matrix
  cp made/mutations.tsv mutations.matrix
  cp made/gene_sets.gmt sets.lines
  cp made/outcome.tsv outcome.table
}

tool=$1
case $tool in
  rinn)
    simulate rinn --samples 120 --inputs 6 --passengers 10 --outputs 8 --pathways 2
    cp made/sga.tsv sga.matrix
    cp made/deg.tsv deg.matrix
    cp made/pathways.gmt pathways.lines
    cp made/truth.tsv edges.table
    awk 'NR == 1 { print "sample\ttype\tage"; next } { print $1 "\tt" NR % 3 "\t" NR * 7 % 50 }' sga.matrix >covariates.table
    model oncoloom-rinn train --sga sga.matrix --deg deg.matrix --layers 2 --hidden 4 --epochs 40 --batch 16 --lr 0.02
    ;;
  vnn)
    simulate vnn --cells 30 --drugs 4 --pathways 3 --drivers 2
    cp made/ontology.tsv ontology.table
    cp made/genotypes.tsv genotypes.matrix
    cp made/fingerprints.tsv fingerprints.table
    cp made/responses.tsv responses.table
    awk 'NR > 1 { print "inhibitor-" $2 "\t" $2 }' made/truth.tsv >targets.lines
    model oncoloom-vnn train --ontology ontology.table --genotypes genotypes.matrix --fingerprints fingerprints.table \
      --responses responses.table --folds 2 --epochs 10
    oncoloom-vnn explain --quiet --model vnn.model --table gmt >sets.lines
    ;;
  cevae)
    table_inputs
    oncoloom-cevae estimate --quiet --mutations mutations.matrix --outcome outcome.table --runs 0 >effects.table
    printf 'driver\npassenger03\n' >drivers.lines
    ;;
  cae)
    simulate cae --samples 40 --features 12 --factors 2 --seed 2
    mv made/matrix.tsv normal.matrix
    rm -r made
    simulate cae --samples 40 --features 12 --factors 2
    cp made/matrix.tsv tumour.matrix
    cp made/labels.tsv labels.table
    model oncoloom-cae select --matrix tumour.matrix -k 3 --runs 1 --epochs 5 --hidden 4
    tail -n +2 trained/panel.tsv | cut -f 2 >panel.lines
    ;;
  loa)
    simulate loa --samples 300 --genes 3 --variants 12 --planted 2
    model oncoloom-loa modules --genotypes made/cohort.bed --genes made/genes.bed --phenotypes made/phenotypes.tsv \
      --column planted --strata ancestry
    rm -r made
    simulate loa --samples 300 --genes 3 --variants 12 --planted 2 --seed 2
    cp made/cohort.* .
    cp made/genes.bed genes.lines
    cp made/phenotypes.tsv phenotypes.table
    ;;
  prep)
    table_inputs
    awk 'NR == 1 { print; next } { $1 = sprintf("TCGA-AA-%04d-%s", NR, NR % 3 ? "01" : "11"); print }' OFS='\t' \
      expression.matrix >tcga.matrix
    awk 'BEGIN {
      print "Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification"
      for (i = 0; i < 90; ++i) printf "G%d\tTCGA-AA-%04d-01\t%s\n", i * i % 13, i % 17, i % 5 ? "Missense_Mutation" : "Silent"
    }' >maf.table
    awk 'BEGIN { print "sample\tstage"; for (i = 0; i < 12; ++i) printf "TCGA-AA-%04d\tT%d\n", i, i % 4 }' >clinical.table
    ;;
  stats)
    table_inputs
    awk 'NR == 1 { print "sample\tOS.time\tOS"; next } { print $1 "\t" NR * 37 % 23 + 1 "\t" (NR % 4 > 0) }' outcome.table >survival.table
    awk 'NR == 1 { print "sample\tgroup"; next } { print $1 "\tg" NR % 2 }' outcome.table >groups.table
    head -n 1 expression.matrix | cut -f 2- | tr '\t' '\n' >universe.lines
    awk 'NR % 3 == 0' universe.lines >genes.lines
    ;;
esac
rm -rf made trained
