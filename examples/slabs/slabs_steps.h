#ifndef SLABS_STEPS_H
#define SLABS_STEPS_H

#include <tailloop/step.h>

TL_STEP(add_product, TL_UPDATE(double, sum), TL_READ(double, left, 0), TL_READ(double, right, 0))
{
    TL_AT(sum) += TL_AT(left) * TL_AT(right);
}

TL_STEP(scale_slab, TL_UPDATE(double, field), TL_VALUE(double, factor))
{
    TL_AT(field) *= factor;
}

TL_MODULE(slabs, add_product, scale_slab);

#endif
