"""Times Devito on the Jacobi workload of `tailloop bench`, in turns with that command.

    pip install devito
    python src/bench/devito_peer.py build/bin/tailloop 8192x8192 384x384x384

Devito gets OpenMP, its own tuning of block sizes, and no convergence check to make.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
from devito import Eq, Grid, Operator, TimeFunction, configuration

ROUNDS = 3


def tailloop_rows(command: str, size: str) -> dict[str, dict[str, float]]:
    words = [command, "bench", "jacobi", "--only", "cpu", "--size", size, "--runs", "1", "--json"]
    report = json.loads(subprocess.run(words, check=True, capture_output=True, text=True).stdout)
    return {row["variant"]: row for row in report["rows"]}


def devito_timer(size: str, sweeps: int) -> Callable[[], float]:
    """Builds, checks and tunes the operator. The result times a run, in microseconds a sweep."""
    shape = tuple(int(points) for points in reversed(size.split("x")))
    grid = Grid(shape=shape, dtype=np.float64)
    u = TimeFunction(name="u", grid=grid, space_order=1)
    neighbours = [u.subs(axis, axis + way * axis.spacing) for axis in grid.dimensions for way in (-1, 1)]
    operator = Operator(Eq(u.forward, sum(neighbours) * (1 / len(neighbours)), subdomain=grid.interior))
    start = np.random.default_rng(1).random(shape)

    u.data[:] = start
    operator.apply(time_M=0)
    corner = start[(slice(0, 3),) * len(shape)]
    around = [np.roll(corner, way, axis)[(1,) * len(shape)] for axis in range(len(shape)) for way in (-1, 1)]
    if abs(u.data[(1,) * (len(shape) + 1)] - np.mean(around)) > 1e-12:
        sys.exit("Devito's sweep is not Jacobi's")
    tuned = operator.arguments(time_M=sweeps - 1, autotune=("aggressive", "preemptive"))
    blocks = {name: value for name, value in tuned.items() if name.endswith("_size") and "blk" in name}

    def run() -> float:
        u.data[:] = start
        began = time.perf_counter()
        summary = operator.apply(time_M=sweeps - 1, **blocks)
        seconds = min(time.perf_counter() - began, sum(entry.time for entry in summary.values()))
        return float(1e6 * seconds / sweeps)

    return run


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    configuration["language"] = "openmp"
    configuration["log-level"] = "ERROR"
    print(f"{'size':<12} {'Devito, us':>12} {'tailloop, us':>12} {'speed-up':>8}")
    for size in sys.argv[2:]:
        ours, theirs = [], []
        timer = None
        for _ in range(ROUNDS):
            row = tailloop_rows(sys.argv[1], size)["cpu"]
            timer = timer or devito_timer(size, int(row["iterations"]))
            ours.append(row["us_per_iteration"])
            theirs.append(timer())
        mine, peer = statistics.median(ours), statistics.median(theirs)
        print(f"{size:<12} {peer:>12.1f} {mine:>12.1f} {peer / mine:>7.2f}x", flush=True)


if __name__ == "__main__":
    main()
