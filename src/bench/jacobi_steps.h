#include <tailloop/step.h>

TL_STEP(bench_relax_2d, TL_READ(double, u, 1), TL_WRITE(double, next), TL_MAX(change))
{
    const double mean = 0.25 * (TL_AT(u, -1, 0) + TL_AT(u, 1, 0) + TL_AT(u, 0, -1) + TL_AT(u, 0, 1));
    TL_AT(next) = mean;
    TL_REDUCE(change, fabs(mean - TL_AT(u)));
}

TL_STEP(bench_relax_3d, TL_READ(double, u, 1), TL_WRITE(double, next), TL_MAX(change))
{
    const double mean = (1.0 / 6) * (TL_AT(u, -1, 0, 0) + TL_AT(u, 1, 0, 0) + TL_AT(u, 0, -1, 0) +
                                     TL_AT(u, 0, 1, 0) + TL_AT(u, 0, 0, -1) + TL_AT(u, 0, 0, 1));
    TL_AT(next) = mean;
    TL_REDUCE(change, fabs(mean - TL_AT(u)));
}

TL_MODULE(bench_jacobi, bench_relax_2d, bench_relax_3d);
