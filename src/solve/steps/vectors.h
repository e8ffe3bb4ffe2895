/* Steps that stay at their own point. */
#ifndef SOLVE_STEPS_VECTORS_H
#define SOLVE_STEPS_VECTORS_H

#include "grid.h"

TL_STEP(NAMED(copy), TL_READ(real, from, 0), TL_WRITE(real, out), TL_VALUE(int, component))
{
    TL_AT(out, 0, 0, 0, component) = TL_AT(from, 0, 0, 0, component);
}

TL_STEP(NAMED(fill), TL_WRITE(real, out), TL_VALUE(double, value))
{
    TL_AT(out) = (real)value;
}

TL_STEP(NAMED(mask), TL_READ(real, sink, 0), TL_UPDATE(real, v))
{
    const real value = TL_AT(v);
    TL_AT(v) = TL_AT(sink) >= 0 ? value : 0;
}

TL_STEP(NAMED(gather_source), TL_VALUE(solve_grid, grid), SOURCE_TERMS, TL_WRITE(real, b))
{
    TL_AT(b) = SOURCE;
}

TL_STEP(NAMED(dot), TL_READ(real, a, 0), TL_READ(real, b, 0), TL_SCALAR(unit), TL_SUM(sum))
{
    TL_REDUCE(sum, PRODUCT(TL_AT(a), TL_AT(b)));
}

/* p = z + beta p. A restart forgets p even if an earlier solve left NaN there. */
TL_STEP(NAMED(direct), TL_READ(real, z, 0), TL_UPDATE(real, p), TL_SCALAR(beta))
{
    const real kept = (real)beta * TL_AT(p);
    TL_AT(p) = TL_AT(z) + (beta == 0 ? 0 : kept);
}

/* u += alpha p,  r -= alpha q,  and r . r */
TL_STEP(NAMED(advance), TL_READ(real, p, 0), TL_READ(real, q, 0), TL_UPDATE(real, u), TL_UPDATE(real, r),
        TL_SCALAR(alpha), TL_SCALAR(unit), TL_SUM(rr))
{
    const real residual = TL_AT(r) - (real)alpha * TL_AT(q);
    TL_AT(u) += (real)alpha * TL_AT(p);
    TL_AT(r) = residual;
    TL_REDUCE(rr, PRODUCT(residual, residual));
}

/* The largest change that `advance` makes. */
TL_STEP(NAMED(stride), TL_READ(real, p, 0), TL_SCALAR(alpha), TL_MAX(change))
{
    TL_REDUCE(change, fabs((real)alpha * TL_AT(p)));
}

#endif
