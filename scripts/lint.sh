#!/usr/bin/env bash
# Usage: scripts/lint.sh [PATH...]
# Checks the given files and folders, or the whole tree, with clang-format, clang-tidy, shellcheck, ruff and mypy.
set -euo pipefail
source "$(dirname "$0")/common.sh"

need_for_build
need_for_tests
need clang-format-14 has_command clang-format-14
need clang-tidy-14 has_command clang-tidy-14
need shellcheck has_command shellcheck
install_missing
configure_with_tests >/dev/null

mapfile -t files < <(git ls-files --cached --others --exclude-standard -- "$@")
matching() { printf '%s\n' "${files[@]}" | { grep -E "$1" || true; }; }
each() { xargs --no-run-if-empty --delimiter='\n' "$@"; }
tidy() { each --max-procs="$(nproc)" -I{} clang-tidy-14 --quiet {} "$@" 2> >(grep -v ' generated\b' >&2); }

matching '\.sh$|^\.ci/run$' | each shellcheck --external-sources --source-path=SCRIPTDIR
matching '\.(c|h|cpp|hpp|cu|cuh)$' | each clang-format-14 --dry-run --Werror

if [[ -n $(matching '\.pyi?$') ]]; then
  python_environment lint
  venv=build/lint-venv
  matching '\.pyi?$' | each $venv/bin/ruff check --quiet
  matching '\.pyi?$' | each $venv/bin/ruff format --check --quiet
  matching '^(scripts|src|apps)/.*\.pyi?$' | each $venv/bin/mypy --no-error-summary
fi

# Headers are checked through the sources that include them. Without CUDA, the build leaves out those that need it.
obstacle=$(cuda_obstacle)
# The command's files are checked as they are compiled: as one, which goes first as it takes longest.
command=build/apps/CMakeFiles/fleetfft_command.dir/Unity/unity_0_cxx.cxx
matching '\.c(pp)?$' | while read -r file; do
  if grep -qF "/$file\"" $command; then
    echo "./$command"
  elif [[ -z $obstacle ]] || grep -qF "/$file\"" build/compile_commands.json; then
    echo "$file"
  fi
done | LC_ALL=C sort --unique | tidy -p build

# Clang 14 cannot read the Toolkit's headers, so GPU code is checked against declarations of what it uses.
gpu=(-std=c++20 -Iinclude -Isrc -Iapps -include scripts/cuda_for_lint.hpp)
matching '\.cu$' | tidy -- "${gpu[@]}" -x cuda --cuda-host-only -nocudainc -nocudalib
matching '^src/kernels/(gpu|l2_probe)\.cuh$' | tidy -- "${gpu[@]}" -x c++ --target=nvptx64-nvidia-cuda -D__CUDACC_RTC__
