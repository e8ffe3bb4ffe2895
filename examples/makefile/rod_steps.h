#include <tailloop/step.h>

/* One Jacobi sweep for -u'' = heat. */
TL_STEP(sweep, TL_READ(double, u, 1), TL_WRITE(double, next), TL_VALUE(double, heat), TL_MAX(change))
{
    TL_AT(next, 0) = 0.5 * (TL_AT(u, -1) + TL_AT(u, 1) + heat);
    TL_REDUCE(change, fabs(TL_AT(next, 0) - TL_AT(u, 0)));
}

TL_MODULE(rod, sweep);
