#ifndef PARTS_STEPS_H
#define PARTS_STEPS_H

#include <tailloop/step.h>

#define SCALE_STEP(unused, type)                                          \
    TL_STEP(TL_JOIN(scale_, type), TL_UPDATE(type, v), TL_SCALAR(factor)) \
    {                                                                     \
        TL_AT(v) *= (type)factor;                                         \
    }
SCALE_STEP(, float)
SCALE_STEP(, double)

TL_MODULE(parts, scale_float, scale_double);

#endif
