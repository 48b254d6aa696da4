#!/usr/bin/env bash
# Usage: steps_test.sh BIN
# Small parts of two papers on real data: the page's figures, and what a later call does again.
set -euo pipefail
bin=$1
# shellcheck source=tests/reproduce/support.sh
. "$(dirname "$0")/support.sh"
need_data

mkdir data
cp -R "$ONCOLOOM_DATA/cevae" data
chmod -R u+w data
ln -s "$ONCOLOOM_DATA/loa" "$ONCOLOOM_DATA/vnn" data

reproduce() {
  make -s -C "$source" reproduce BIN="$bin" DATA="$PWD/data" OUT="$PWD/out" PAPERS='cevae loa' \
    CEVAE_COHORTS=lihc CEVAE_TABLES='--runs 0' CEVAE_SCAN='--runs 0 --candidates 12' \
    LOA_GENOTYPES=loa/chr22.bed LOA_GENE=COMT LOA_MODULES='--gene COMT,CYP2D6' "$@"
}

# Usage: runs STEPS [VARIABLE=VALUE...]
runs() {
  local found
  found=$(reproduce "${@:2}" | sed '$d' | sort | xargs)
  [[ $found == "$1" ]] || fail "expected to run \"$1\", but ran \"$found\""
}

page_has() { grep -qE -- "$1" out/index.html || fail "the page lacks $1"; }

# A call that is interrupted leaves no page, and the next goes on from the units that were kept.
cat >interrupt <<'END'
#!/bin/sh
"$@" --shard 1/2 && exit 143
END
refuses "ended with status 143" reproduce PAPERS=loa LAUNCH="sh $PWD/interrupt"
[[ ! -e out/index.html ]] || fail "an unfinished call left a page"
kept=$(find out/store/loa -path '*/units/*' -type f)
reproduce -j 3 >/dev/null
[[ -f $kept ]] || fail "the interrupted step's units were lost"

# TP53 on replication in liver cancer: published, no networks, the plain difference and the doubly robust estimate.
page_has 'LIHC<td>0.188 ± 0.007<td>NA ± NA<td>0\.140<td>0\.1[1-4]'
page_has 'BRCA<td>0.140 ± 0.004<td>not run'
page_has '<td>5,270<td>67 \(1.27%\)<td>4 \(5.97%\)<td>2<td>'
[[ $(wc -l <out/cevae/tables.tsv) == 21 ]] || fail "expected the 20 published cells of LIHC"
while read -r path; do
  [[ -f out/$path ]] || fail "a dead link to $path"
done < <(grep -oE '(href|src)="[^"#]+"' out/index.html | cut -d '"' -f 2)
cp out/index.html first.html

touch data/cevae/*
runs ""
runs "" THREADS=2
[[ $(reproduce -n) != *step.sh* ]] || fail "a second call has something to do"

runs "cevae/lihc_hits cevae/lihc_scan page/index" CEVAE_SCAN='--runs 0 --candidates 11'
[[ $(wc -l <out/cevae/lihc_scan.tsv) == 23 ]] || fail "the new flag had no effect"
runs ""
cmp out/index.html first.html

sed -i 's/^\(LIHC\tdna_replication\tTP53\t\)0.188/\10.999/' data/cevae/paper_tables.tsv
touch -t 200001010000 data/cevae/paper_tables.tsv
runs "cevae/lihc_effects cevae/lihc_genes cevae/tables page/index"
grep -q 0.999 out/cevae/tables.tsv || fail "an input with an old date was not read again"
