#!/usr/bin/env bash
# Usage: example_test.sh CPP_EXAMPLE EXAMPLE [ARGUMENT...] BACKEND RANKS
# An example must run on that back end and those ranks, and print the numbers of the C++ one, which are the exact ones.
set -euo pipefail

launch=$(dirname "$0")/launch_on.sh
backend=${*: -2:1} ranks=${*: -1}
expected=$("$launch" "$1" "$backend" "$ranks")
printed=$("$launch" "${@:2}")
printf 'C++:\n%s\n%s:\n%s\n' "$expected" "${*: -3:1}" "$printed"

grep -q "^on $backend .* grid ${ranks}x1," <<<"$printed"
numbers() { awk '$1 == "mode" || $1 == "mean(u*f)" { $1 = ""; printf "%s", $0 }' <<<"$1"; }
awk 'function far(a, b) { return !((a - b) ^ 2 < 1e-26) }
     { exit NF != 6 || far($1, cos(0.5) / 2) || far($2, sin(0.5) / 2) || far($3, -1 / 28) ||
            far($4, $1) || far($5, $2) || far($6, $3) }' <<<"$(numbers "$expected") $(numbers "$printed")"
