#include <tailloop/step.h>
#include <tailloop/tailloop.h>

#ifndef FIRST_GAIN
#define FIRST_GAIN 1
#endif
#define REAL double
#define GAIN FIRST_GAIN
#include "both.h"

TL_STEP(first, TL_UPDATE(double, u), TL_VALUE(struct weights, weights))
{
    TL_AT(u) = weights.own * shape(TL_AT(u));
}

TL_MODULE(first_module, first);
