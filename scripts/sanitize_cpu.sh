#!/usr/bin/env bash
# Usage: scripts/sanitize_cpu.sh [CTEST OPTION...]
# Runs the tests on the CPU back end under AddressSanitizer, its leak check and UndefinedBehaviorSanitizer.
# This build takes serial HDF5, and scripts/test.sh the parallel one, so that together they cover both.
set -euo pipefail
source "$(dirname "$0")/common.sh"

need_for_build
need_for_tests
need libhdf5-dev has_header hdf5/serial/hdf5.h
install_missing
configure build-sanitize --preset sanitize -DFLEETFFT_CUDA=OFF -DFLEETFFT_PYTHON="$(python_with matplotlib,h5py,scipy)"
build build-sanitize

export LSAN_OPTIONS=suppressions=$PWD/scripts/open_mpi_leaks.supp:print_suppressions=0
# Up to GCC 13, the runtime now and then misjudges a thread's dynamic storage, and its leak check then crashes.
export ASAN_OPTIONS=suppressions=$PWD/scripts/hdf5_overreads.supp:intercept_tls_get_addr=0
export UBSAN_OPTIONS=print_stacktrace=1
run_tests build-sanitize --label-exclude gpu "$@"
