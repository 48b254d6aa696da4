#!/usr/bin/env bash
# Usage: check.sh BUILD
# Runs the tests that need a GPU, and then those of the kernels and networks under each of compute-sanitizer's tools.
set -euo pipefail
tests=$1/tests/oncoloom-tests
export ONCOLOOM_REQUIRE_GPU=1

"$tests" --gtest_brief=1 --gtest_filter='*Gpu*'
for tool in memcheck initcheck synccheck racecheck; do
  compute-sanitizer --tool $tool --error-exitcode 1 "$tests" --gtest_brief=1 --gtest_filter='GpuKernels.*:GpuNetworks.*'
done
