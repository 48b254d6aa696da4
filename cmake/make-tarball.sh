#!/bin/sh
# Usage: make-tarball.sh WORK JOBS
# Builds the tools with conda-forge's compiler and libraries against glibc 2.28, and packs them into WORK.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(realpath -m "$1")
environment=$work/env

mkdir -p "$work"
wanted=$(cat "$root/environment.yml" && echo "  - sysroot_linux-64=2.28")
if [ ! -x "$environment/bin/cmake" ] || [ "$wanted" != "$(cat "$work/environment.yml")" ]; then
  rm -rf "$environment" "$work/build"
  echo "$wanted" >"$work/environment.yml"
  "$root/cmake/make-environment.sh" "$work/environment.yml" "$environment"
fi

PATH=$environment/bin:$PATH
export CMAKE_PREFIX_PATH="$environment" CC="$environment/bin/cc" CXX="$environment/bin/c++"
cmake -S "$root" -B "$work/build" -G Ninja --log-level=NOTICE -DONCOLOOM_HTSLIB=OFF -DONCOLOOM_BUNDLE="$environment"
cmake --build "$work/build" -j "$2" --target manuals
rm -f "$work"/oncoloom-*.tar.gz
cpack --config "$work/build/CPackConfig.cmake" -B "$work"
