/* Jacobi where every point has the same stencil: a weighted average, with no table and no division. */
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

#endif
