#!/usr/bin/env bash
# Usage: scripts/sanitize_gpu.sh [API_TEST]
# Runs the smoke tests under compute-sanitizer's memcheck and racecheck, on one rank and on two, and with peer
# stores under memcheck. Needs a GPU, and the program that scripts/test.sh builds.
set -euo pipefail
program=$(realpath "${1:-$(dirname "$0")/../build/bin/api_test}")
cd "$(dirname "$0")/.."
PATH=$PATH:/usr/local/cuda/bin

logs=$(mktemp -d)
trap 'rm -r "$logs"' EXIT

# The runs go at once, as each spends most of its time on the host.
declare -A runs
start() {
  local tool=$1 ranks=$2 transport=$3
  local run="$tool on $ranks rank(s) with $transport"
  tests/launch.sh "$ranks" compute-sanitizer --tool "$tool" --error-exitcode 1 --report-api-errors no \
    "$program" --gtest_filter="Smoke.*/cuda_$transport" --gtest_brief=1 >"$logs/$run" 2>&1 &
  runs[$run]=$!
}

# The mpi transport runs the same kernels of ours as nccl, and none of NCCL's, whose spinning the tools slow down.
for tool in memcheck racecheck; do
  for ranks in 1 2; do start "$tool" "$ranks" mpi; done
done
start memcheck 2 peer

status=0
for run in "${!runs[@]}"; do
  verdict=passed
  wait "${runs[$run]}" || verdict=FAILED status=1
  echo "== $run: $verdict"
  cat "$logs/$run"
done
exit "$status"
