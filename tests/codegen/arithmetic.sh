#!/usr/bin/env bash
# arithmetic.sh PTX_FILE  checks that steps round as a CPU does. ptxas may fuse a plain mul and add, but never
# ones that name their rounding.
set -euo pipefail

for instruction in {mul,add,div,sqrt}.rn.{f32,f64}; do
    if ! grep -qw "$instruction" "$1"; then
        echo "$1 has no $instruction"
        exit 1
    fi
done
if grep -E '\b(fma|mad)\.[a-z.]*f(32|64)|\b(mul|add|sub)\.f(32|64)|\.ftz\b' "$1"; then
    echo "the instructions above may round differently from a CPU"
    exit 1
fi
