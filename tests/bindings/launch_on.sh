#!/usr/bin/env bash
# Usage: launch_on.sh PROGRAM [ARGUMENT...] BACKEND RANKS
# Runs a program with FLEETFFT_TEST_BACKEND set. For `cuda` with no GPU, it exits with the status of a skipped test.
set -euo pipefail

export FLEETFFT_TEST_BACKEND=${*: -2:1}
if [[ $FLEETFFT_TEST_BACKEND == host ]]; then
  export CUDA_VISIBLE_DEVICES=-1
elif ! nvidia-smi -L 2>/dev/null | grep '^GPU' >/dev/null; then
  exit 77
fi
exec "$(dirname "$0")/../launch.sh" "${*: -1}" "${@:1:$#-2}"
