#!/usr/bin/env bash
# Usage: fuzz.sh BUILD SECONDS [LIBFUZZER FLAGS]
# Fuzzes every reader and model loader. The corpus and any crashing input stay in BUILD/fuzz.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$(realpath "$1")
mkdir -p "$build/fuzz"
cd "$build/fuzz"

"$here/unpack.sh" "$here/seeds.txt" corpus
{ echo archive && cat "$here/../fixtures/format-2/cae/run/model.safetensors"; } >corpus/archive
{ echo matrix && tail -n +2 corpus/line-2 | gzip -n; } >corpus/gzipped

# An input that asks for more than this must be refused by our own check, before libFuzzer's limit is met.
export SLURM_MEM_PER_NODE=1500
export TMPDIR=/dev/shm
"$build/tests/oncoloom-fuzz" corpus -max_total_time="$2" -max_len=4096 -timeout=10 -rss_limit_mb=3000 "${@:3}"
