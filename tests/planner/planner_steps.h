#ifndef PLANNER_STEPS_H
#define PLANNER_STEPS_H

#include <tailloop/step.h>

TL_STEP(add_product, TL_UPDATE(double, sum), TL_READ(double, a, 0), TL_READ(double, b, 0))
{
    TL_AT(sum) += TL_AT(a) * TL_AT(b);
}

TL_STEP(scale, TL_UPDATE(double, u), TL_VALUE(double, factor))
{
    TL_AT(u) *= factor;
}

TL_MODULE(slabs, add_product, scale);

#endif
