#!/usr/bin/env bash
# Usage: snakemake.sh BIN
# Runs the Snakemake workflow, with the config that is shipped, on simulated raw files.
bin=$(realpath "$1")
# shellcheck source=tests/support/checks.sh
. "$(dirname "$0")/../support/checks.sh"
PATH=$bin:$PATH
export XDG_CACHE_HOME=$scratch/cache

for tool in vnn loa; do "oncoloom-$tool" simulate -q --dir "$tool" >/dev/null; done
oncoloom-cevae simulate -q --samples 200 --proxies 30 --dir cevae >/dev/null
mkdir raw
cp vnn/{ontology,genotypes,fingerprints,responses}.tsv loa/{cohort.*,genes.bed,phenotypes.tsv} cevae/gene_sets.gmt raw
gzip <cevae/expression.tsv >raw/expression.tsv.gz
awk -v OFS='\t' 'NR == 1 { split($0, gene); print "Hugo_Symbol", "Variant_Classification", "Tumor_Sample_Barcode"; next }
  { for (i = 2; i <= NF; i++) if ($i) print gene[i], "Missense_Mutation", $1 }' cevae/mutations.tsv | gzip >raw/mutations.maf.gz
awk -v OFS='\t' 'NR == 1 { print "sample", "tissue", "type"; next } { print $1, "lung", NR % 5 ? "tumour" : "normal" }' \
  cevae/mutations.tsv >"raw/the samples.tsv"
awk -v OFS='\t' 'NR == 1 { print "sample", "time", "status"; next } { print $1, NR * 37 % 101, (NR % 3 > 0) }' \
  cevae/mutations.tsv >raw/clinical.tsv

out="my results"
cat >quick.yaml <<END
out: $out
shards: 2
samples: raw/the samples.tsv
studies:
  rinn: --trials 4 --bracket 2 --epochs 3
  cevae: --genes driver --runs 2 --epochs 3
  cae: -k 5 --epochs 20
  vnn: --epochs 3
  loa: --column 'planted' --approaches blocks
END
workflow() {
  snakemake --snakefile "$source_dir/tools/cluster/Snakefile" --cores 2 "$@" \
    --configfile "$source_dir/tools/cluster/config.yaml" quick.yaml || { grep -H error "$out"/logs/*; false; }
}

expect "(100%) done" workflow
for study in rinn cevae cae survival vnn loa; do grep -q '<svg' "$out/$study/report.html" || fail "$study's report"; done
passed "six reports from raw files"

oncoloom-prep sga -q --maf raw/mutations.maf.gz -o sga.tsv
oncoloom-prep deg -q --expression raw/expression.tsv.gz --samples "raw/the samples.tsv" |
  oncoloom-rinn search -q --sga sga.tsv --deg - --trials 4 --bracket 2 --epochs 3 | cmp - "$out/rinn.tsv"
oncoloom-cevae activity -q --expression raw/expression.tsv.gz --gene-sets raw/gene_sets.gmt |
  oncoloom-cevae estimate -q --mutations sga.tsv --outcome - --genes driver --runs 2 --epochs 3 |
  cmp - "$out/cevae.tsv"
oncoloom-cae select -q --matrix raw/expression.tsv.gz -k 5 --epochs 20 | cmp - "$out/cae.tsv"
oncoloom-vnn prune -q --ontology raw/ontology.tsv --genotypes raw/genotypes.tsv --fingerprints raw/fingerprints.tsv \
  --responses raw/responses.tsv --epochs 3 | cmp - "$out/vnn.tsv"
oncoloom-loa modules -q --genotypes raw/cohort.bed --genes raw/genes.bed --phenotypes raw/phenotypes.tsv \
  --column planted --approaches blocks | cmp - "$out/loa.tsv"
passed "each sharded table is a single run's, byte for byte"

expect "Nothing to be done" workflow
cp "$out/cae.tsv" before.tsv
touch raw/responses.tsv
sed -i '1s/\s/  /' raw/cohort.fam
sed -i 's/-k 5/-k 6/' quick.yaml
expect "(100%) done" workflow
[[ $(wc -l <"$out/survival.tsv") == 7 ]] || fail "survival did not follow the new panel"
cmp before.tsv "$out"/cae.old-*/panel.tsv
[[ $out/rinn.tsv -ot before.tsv ]] || fail "rinn ran again"
moved=$(cd "$out" && echo ./*.old-*)
[[ ${moved//.old-????/} == "./cae ./loa ./survival" ]] || fail "moved aside: $moved"
passed "a change reruns what it touches, and keeps the earlier run"
