#include <tailloop/step.h>

TL_STEP(measure, TL_READ(double, y, 0), TL_SUM(yy))
{
    TL_REDUCE(yy, TL_AT(y) * TL_AT(y));
}

TL_STEP(normalise, TL_UPDATE(double, x), TL_READ(double, y, 0), TL_SCALAR(yy), TL_MAX(change))
{
    const double next = TL_AT(y) / sqrt(yy);
    TL_REDUCE(change, fabs(next - TL_AT(x)));
    TL_AT(x) = next;
}

TL_MODULE(power, measure, normalise);
