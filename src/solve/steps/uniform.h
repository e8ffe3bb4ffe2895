/* Where every point has the same stencil, the operator needs no table, and Jacobi is a weighted average. */
#ifndef SOLVE_STEPS_UNIFORM_H
#define SOLVE_STEPS_UNIFORM_H

#include "grid.h"

/* Each conductance over the diagonal, and 1 over it. */
typedef struct solve_weights {
    double along[3], source;
} solve_weights;

#define AVERAGE_2D                                           \
    ((real)weights.along[0] * (TL_AT(u, -1) + TL_AT(u, 1)) + \
     (real)weights.along[1] * (TL_AT(u, 0, -1) + TL_AT(u, 0, 1)))
#define AVERAGE_3D (AVERAGE_2D + (real)weights.along[2] * (TL_AT(u, 0, 0, -1) + TL_AT(u, 0, 0, 1)))

#define AVERAGE_STEP(name, average, ...)                                                              \
    TL_STEP(NAMED(name), TL_READ(real, u, 1), TL_WRITE(real, next), TL_VALUE(solve_weights, weights), \
            __VA_ARGS__)                                                                              \
    {                                                                                                 \
        const real value = average;                                                                   \
        TL_AT(next) = value;                                                                          \
        TL_REDUCE(change, fabs(value - TL_AT(u)));                                                    \
    }

AVERAGE_STEP(average_2d, AVERAGE_2D + (real)(weights.source * f), TL_PARAMETERS(double, f), TL_MAX(change))
AVERAGE_STEP(average_3d, AVERAGE_3D + (real)(weights.source * f), TL_PARAMETERS(double, f), TL_MAX(change))
AVERAGE_STEP(average_source_2d, AVERAGE_2D + (real)weights.source * TL_AT(f), TL_READ(real, f, 0),
             TL_MAX(change))
AVERAGE_STEP(average_source_3d, AVERAGE_3D + (real)weights.source * TL_AT(f), TL_READ(real, f, 0),
             TL_MAX(change))

/* q = A p, and p . q. Here the weights are the conductances themselves, and the diagonal. */
#define APPLY_STEP(name, pull)                                                                     \
    TL_STEP(NAMED(name), TL_READ(real, u, 1), TL_WRITE(real, q), TL_VALUE(solve_weights, weights), \
            TL_SCALAR(unit), TL_SUM(pq))                                                           \
    {                                                                                              \
        const real product = (real)weights.source * TL_AT(u) - pull;                               \
        TL_AT(q) = product;                                                                        \
        TL_REDUCE(pq, PRODUCT(TL_AT(u), product));                                                 \
    }

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS TL_REDUCING_LOOP
APPLY_STEP(apply_uniform_2d, AVERAGE_2D)
APPLY_STEP(apply_uniform_3d, AVERAGE_3D)
#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS (TL_PLAIN_LOOP | TL_REDUCING_LOOP)

#endif
