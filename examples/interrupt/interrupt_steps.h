#include <tailloop/step.h>

/* Coupled logistic maps. They are chaotic, so one lost or repeated iteration changes every later one. */
TL_STEP(stir, TL_READ(double, u, 1), TL_WRITE(double, next))
{
    const double mixed = 0.9 * TL_AT(u) + 0.05 * (TL_AT(u, -1) + TL_AT(u, 1));
    TL_AT(next) = 3.99 * mixed * (1 - mixed);
}

TL_MODULE(chaos, stir);
