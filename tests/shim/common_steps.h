/* Steps that several suites use. */
#ifndef SHIM_COMMON_STEPS_H
#define SHIM_COMMON_STEPS_H

#include <tailloop/step.h>

TL_STEP(affine, TL_UPDATE(double, u), TL_VALUE(double, factor), TL_VALUE(double, amount))
{
    TL_AT(u) = factor * TL_AT(u) + amount;
}

TL_STEP(divide, TL_UPDATE(double, u), TL_SCALAR(by))
{
    TL_AT(u) /= by;
}

TL_STEP(copy, TL_READ(double, from, 0), TL_WRITE(double, to), TL_VALUE(double, amount))
{
    TL_AT(to) = TL_AT(from) + amount;
}

TL_STEP(relax, TL_READ(double, u, 1), TL_WRITE(double, next), TL_MAX(change))
{
    const double mean = 0.25 * (TL_AT(u, 1, 0) + TL_AT(u, -1, 0) + TL_AT(u, 0, 1) + TL_AT(u, 0, -1));
    TL_AT(next) = mean;
    TL_REDUCE(change, fabs(mean - TL_AT(u)));
}

TL_STEP(reduce, TL_READ(double, u, 0), TL_SUM(sum), TL_MAX(most), TL_MIN(least))
{
    TL_REDUCE(sum, TL_AT(u));
    TL_REDUCE(most, TL_AT(u));
    TL_REDUCE(least, TL_AT(u));
}

/* A hash that any change in the order or number of its arguments alters. */
TL_FUNCTION double stamped(double before, int tag, int64_t iteration)
{
    return (double)(((int64_t)before * 31 + tag + iteration * 101) % 1000003);
}

TL_STEP(stamp, TL_UPDATE(double, u), TL_VALUE(int, tag), TL_ITERATION(n))
{
    TL_AT(u) = stamped(TL_AT(u), tag, n);
}

TL_STEP(increase, TL_SCALAR_UPDATE(value), TL_VALUE(double, amount))
{
    *value += amount;
}

TL_STEP(stop_at, TL_SCALAR(value), TL_VALUE(double, limit), TL_STOP_FLAG(flag))
{
    if (value == limit)
        *flag = -7;
}

TL_MODULE(common, affine, divide, copy, relax, reduce, stamp, increase, stop_at);

TL_STEP(foreign_affine, TL_UPDATE(double, u), TL_VALUE(double, factor), TL_VALUE(double, amount))
{
    TL_AT(u) = factor * TL_AT(u) + amount;
}

TL_MODULE(foreign, foreign_affine);

#endif
