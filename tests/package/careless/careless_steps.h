#ifndef CARELESS_STEPS_H
#define CARELESS_STEPS_H

#include <tailloop/step.h>

/* What adding `large` and taking it away again leaves of u / by. */
TL_STEP(round_trip, TL_READ(double, u, 0), TL_VALUE(double, by), TL_VALUE(double, large), TL_MAX(left))
{
    TL_REDUCE(left, (TL_AT(u) / by + large) - large);
}

TL_MODULE(careless, round_trip);

#endif
