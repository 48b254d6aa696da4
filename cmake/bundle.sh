#!/bin/sh
# Usage: bundle.sh ENVIRONMENT PREFIX TOOL...
# Copies the libraries that the tools in PREFIX/bin load from a conda environment into PREFIX/lib/oncoloom, with
# their licences, and makes the tools look only there and in the system.
set -eu
environment=$(realpath "$1")
prefix=$2
shift 2
libraries=$prefix/lib/oncoloom
licences=$prefix/share/doc/oncoloom/licences
# These leave no library, but their code is in the tools.
header_only="cli11 eigen fast_float libboost-headers nlohmann_json"

field() { sed -n "s/^ *\"$1\": \"\(.*\)\",*\$/\1/p" "$2" | head -n 1; }

# Its argument is a package's record in conda-meta.
credit() {
  package=$(field name "$1")
  licence=$(field license "$1")
  case $licence in
    *GCC-exception*) texts=$environment/share/licenses/gcc-libs ;;
    *GPL*) echo "oncoloom: $package is under the $licence, and may not be bundled" >&2 && exit 1 ;;
    *) texts=$(field extracted_package_dir "$1")/info/licenses ;;
  esac
  printf '%s\t%s\t%s\n' "$package" "$(field version "$1")" "$licence" >>"$licences/packages.tsv"
  mkdir -p "$licences/$package"
  cp -R "$texts/." "$licences/$package" || echo "oncoloom: conda's cache no longer has $package's licence" >&2
}

# The names of the libraries that a file loads, at first hand or not, and that the environment has.
needed() {
  for library in $("$environment/bin/patchelf" --print-needed "$1"); do
    if [ -f "$environment/lib/$library" ]; then
      echo "$library"
      needed "$environment/lib/$library"
    fi
  done
}

rm -rf "$libraries" "$licences"
mkdir -p "$libraries" "$licences"
printf 'package\tversion\tlicence\n' >"$licences/packages.tsv"
for name in $(for tool; do needed "$prefix/bin/$tool"; done | sort -u); do
  "$environment/bin/x86_64-conda-linux-gnu-strip" --strip-debug -o "$libraries/$name" "$environment/lib/$name"
  file=$(basename "$(realpath "$environment/lib/$name")")
  credit "$(grep -l -F "\"lib/$file\"" "$environment"/conda-meta/*.json)"
done
for name in $header_only; do credit "$(ls "$environment/conda-meta/$name"-[0-9]*.json)"; done
# GCC's runtime packages hold only the exception to this licence.
gpl=/usr/share/common-licenses/GPL-3
if [ -f $gpl ]; then cp $gpl "$licences/libgcc"; fi

# RPATH, unlike RUNPATH, comes before the LD_LIBRARY_PATH that a cluster's modules set.
for tool; do
  "$environment/bin/patchelf" --force-rpath --set-rpath "\$ORIGIN/../lib/oncoloom" "$prefix/bin/$tool"
done
