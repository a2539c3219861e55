#!/usr/bin/env bash
# Usage: kernel_cache_test.sh COMMAND...
# The command must pass whatever state the kernel cache is in. Each run is a new process, so none has kernels in memory.
set -euo pipefail

XDG_CACHE_HOME=$(mktemp -d)
export XDG_CACHE_HOME
trap 'chmod -R u+w "$XDG_CACHE_HOME"; rm -r "$XDG_CACHE_HOME"' EXIT
cache=$XDG_CACHE_HOME/fleetfft

echo "== cold"
"$@"
if [[ -z $(find "$cache" -type f) ]]; then
  echo "no kernel was saved in $cache" >&2
  exit 1
fi

echo "== truncated and read-only"
find "$cache" -type f -exec truncate --size=-100 {} +
chmod -R a-w "$cache"
"$@"

# Root writes to read-only folders, but cannot make one beneath a file.
echo "== impossible to write"
touch "$XDG_CACHE_HOME/file"
XDG_CACHE_HOME=$XDG_CACHE_HOME/file "$@"
