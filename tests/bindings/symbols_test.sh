#!/usr/bin/env bash
# Usage: symbols_test.sh SHARED_LIBRARY INCLUDE_FOLDER
# The library has a soname, every function of the C header, and no symbol that the headers do not name.
set -euo pipefail

objdump -p "$1" | grep -E 'SONAME +libfleetfft\.so\.[0-9]'
exported=$(nm --dynamic --defined-only --demangle --format=just-symbols "$1" | grep -v '^__odr_asan')
declared=$(grep -oE '^[a-z].* \**fleetfft_[a-z_]+\(' "$2/fleetfft/fleetfft.h" | grep -oE 'fleetfft_[a-z_]+\($' | tr -d '(')
diff <(sort <<<"$declared") <(grep '^fleetfft_' <<<"$exported" | sort)

status=0
while read -r symbol; do
  [[ $symbol =~ fleetfft::([A-Za-z_:]+) && $symbol != *Implementation::* ]] &&
    grep -rqw -- "${BASH_REMATCH[1]##*::}" "$2" && continue
  echo "not public: $symbol"
  status=1
done < <(grep -v '^fleetfft_' <<<"$exported")
exit "$status"
