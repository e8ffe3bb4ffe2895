/* hypre's PCG with PFMG, on a square or cube with spacing 1, f = 1 and its outermost layer held at 0. */
#ifndef HYPRE_BENCH_PEER_H
#define HYPRE_BENCH_PEER_H

#include <stdbool.h>

#define TOLERANCE 1e-8

typedef struct workload {
    int axes, side;
    const double *k; /* NULL for 1 everywhere */
} workload;

typedef struct outcome {
    double seconds; /* set-up and solve */
    int iterations;
    double sum; /* of the solution, to compare the two by */
    bool converged;
} outcome;

enum { PEER_SETTINGS = 4 };
const char *peer_setting_name(int setting);

/* Every rank calls this. Assembling the matrix is not timed. */
outcome peer_solve(const workload *work, int setting);

#endif
