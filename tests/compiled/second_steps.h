#include <math.h>
#include <tailloop/step.h>

#define REAL float
#define GAIN SECOND_GAIN
#include "both.h"

/* Names that generated code has for its own. */
#define row 2
#define here(x) (x)

TL_STEP(second, TL_UPDATE(double, u), TL_PARAMETERS(double, angle))
{
    TL_AT(u) = row * here(shape((real)TL_AT(u))) + angle;
}

TL_STEP(wave, TL_WRITE(double, u), TL_VALUE(double, angle))
{
    TL_AT(u) = sin(angle);
}

TL_MODULE(second_module, second, wave);
