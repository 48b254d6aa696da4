#!/bin/sh
# Usage: make-environment.sh FILE PREFIX
# Creates a conda environment with whichever of micromamba, mamba and conda is installed.
set -eu

if command -v micromamba >/dev/null; then
  exec micromamba create --yes --file "$1" --prefix "$(realpath -m "$2")"
fi
for tool in mamba conda; do
  if command -v "$tool" >/dev/null; then
    exec "$tool" env create --yes --file "$1" --prefix "$(realpath -m "$2")"
  fi
done
echo "oncoloom: none of micromamba, mamba and conda is installed, so $1 cannot be used" >&2
exit 1
