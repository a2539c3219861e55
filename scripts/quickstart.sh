#!/usr/bin/env bash
# Installs what is missing, builds build/bin/fleetfft, and takes a field to its spectrum and back on four ranks.
set -euo pipefail
source "$(dirname "$0")/common.sh"

need_for_build
install_missing
# A first run needs no test libraries; a folder that has the tests keeps them.
if [[ -e build/CMakeCache.txt ]]; then configure build; else configure build -DFLEETFFT_TESTS=OFF; fi
build build --target fleetfft_command

folder=build/quickstart
rm -rf "$folder"
mkdir "$folder"
mpirun=(mpirun --oversubscribe -np 4)
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

show build/bin/fleetfft generate random "$folder/field.h5:/u" --shape 128x96x160 --precision f64
show "${mpirun[@]}" build/bin/fleetfft forward "$folder/field.h5:/u" "$folder/spectrum.h5:/spectrum"
show build/bin/fleetfft info "$folder/spectrum.h5"
show "${mpirun[@]}" build/bin/fleetfft inverse "$folder/spectrum.h5:/spectrum" "$folder/back.h5:/u"
show build/bin/fleetfft compare "$folder/back.h5:/u" "$folder/field.h5:/u" --tolerance 4e-15
