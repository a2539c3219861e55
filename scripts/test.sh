#!/usr/bin/env bash
# Usage: scripts/test.sh [CTEST OPTION...]
# Installs what is missing, builds into build/, and runs the tests. Those labelled `gpu` are skipped without a GPU.
set -euo pipefail
source "$(dirname "$0")/common.sh"

need_for_build
need_for_tests
install_missing
configure_with_tests
build build
run_tests build "$@"
