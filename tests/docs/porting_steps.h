#include <tailloop/step.h>

TL_STEP(sweep, TL_READ(double, u, 1), TL_WRITE(double, next), TL_MAX(change))
{
    TL_AT(next) = 0.25 * (TL_AT(u, 1, 0) + TL_AT(u, -1, 0) + TL_AT(u, 0, 1) + TL_AT(u, 0, -1));
    TL_REDUCE(change, fabs(TL_AT(next) - TL_AT(u)));
}

TL_MODULE(ported, sweep);
