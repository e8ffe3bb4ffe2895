#!/usr/bin/env bash
# plate.sh COMMAND POINTS  solves the heated plate from a file on cdp, which must take one host launch and give the
# bytes of the cpu engine. At 1002 points that is the Pittsburgh Supercomputing Center's 3372 sweeps.
set -euo pipefail
command=$1 points=$2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
awk -v n="$points" 'BEGIN {
    for (y = 0; y < n; y++)
        for (x = 0; x < n; x++)
            printf "%.17g%s", y == n - 1 ? 0.1 * x : x == n - 1 ? 0.1 * y : 0, x == n - 1 ? "\n" : ","
}' >plate.csv

"$command" plan --size 4x4 --engine cdp >/dev/null || exit 77
for engine in cpu cdp; do
    "$command" solve --init plate.csv --method jacobi --stop change --tol 0.01 --engine $engine --out $engine.npy \
        --json | tee $engine.json
done
cmp cpu.npy cdp.npy
grep -Eq '"host_launches": 1\b' cdp.json
((points != 1002)) || grep -Eq '"iterations": 3372\b' cdp.json
