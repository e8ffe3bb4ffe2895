#include <tailloop/step.h>

TL_STEP(in_double, TL_READ(double, a, 0), TL_READ(double, b, 0), TL_UPDATE(double, c))
{
    TL_AT(c, 0) = sqrt(TL_AT(a, 0) * TL_AT(b, 0) + TL_AT(c, 0)) / TL_AT(a, 0);
}

TL_STEP(in_float, TL_READ(float, a, 0), TL_READ(float, b, 0), TL_UPDATE(float, c))
{
    TL_AT(c, 0) = sqrt(TL_AT(a, 0) * TL_AT(b, 0) + TL_AT(c, 0)) / TL_AT(a, 0);
}

TL_MODULE(arithmetic, in_double, in_float);
