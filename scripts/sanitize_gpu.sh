#!/usr/bin/env bash
# Usage: scripts/sanitize_gpu.sh [API_TEST]
# Runs the smoke tests under compute-sanitizer's memcheck and racecheck, on one rank and on two. Needs a GPU, and the
# program that scripts/test.sh builds.
set -euo pipefail
program=$(realpath "${1:-$(dirname "$0")/../build/bin/api_test}")
cd "$(dirname "$0")/.."
PATH=$PATH:/usr/local/cuda/bin

for tool in memcheck racecheck; do
  for ranks in 1 2; do
    echo "== $tool on $ranks rank(s)"
    # The mpi transport runs the same kernels of ours as nccl, and none of NCCL's, whose spinning the tools slow down.
    tests/launch.sh "$ranks" compute-sanitizer --tool "$tool" --error-exitcode 1 --report-api-errors no \
      "$program" --gtest_filter='Smoke.*/cuda_mpi' --gtest_brief=1
  done
done
