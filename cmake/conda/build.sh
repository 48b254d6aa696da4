#!/bin/bash
set -euo pipefail

# shellcheck disable=SC2086  # CMAKE_ARGS holds several words
cmake $CMAKE_ARGS -S . -B build -G Ninja -DCMAKE_INSTALL_PREFIX="$PREFIX" -DONCOLOOM_TESTS=OFF -DONCOLOOM_HTSLIB=ON
cmake --build build -j "$CPU_COUNT"
cmake --install build
