#!/usr/bin/env bash
# Usage: install.sh BUILD
# Installs a build, moves it, uses it, and builds the program in docs/install.md against it.
build=$(realpath "$1")
# shellcheck source=tests/support/checks.sh
. "$(dirname "$0")/../support/checks.sh"

cmake --install "$build" --prefix first >/dev/null
mv first "moved prefix"
prefix="$scratch/moved prefix"
"$source_dir/tests/release/installed.sh" "$prefix"

mkdir example
block install cmake >example/CMakeLists.txt
block install cpp >example/train.cpp
expect "" cmake -S example -B example/build -G Ninja "-DCMAKE_PREFIX_PATH=$prefix"
expect "" cmake --build example/build
if grep -F "$source_dir/include" example/build/build.ninja; then fail "the package points into the checkout"; fi

PATH=$prefix/bin:$PATH
oncoloom-rinn simulate -q --dir data >/dev/null
example/build/train data/sga.tsv data/deg.tsv model.safetensors >scores.txt
# The simulation's noise allows an AUROC of about 0.8.
awk 'NR == 1 { exit !($1 == "rinn" && $2 > 0.7) }' scores.txt || fail "the program's scores: $(cat scores.txt)"
[[ $(oncoloom-rinn predict -q --model model.safetensors --sga data/sga.tsv | wc -l) == $(wc -l <data/sga.tsv) ]] ||
  fail "oncoloom-rinn cannot use the program's model"
passed "an outside program finds the package and trains a model"
