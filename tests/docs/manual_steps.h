#include <tailloop/step.h>

TL_STEP(halve, TL_SCALAR_UPDATE(value))
{
    *value *= 0.5;
}

TL_STEP(count, TL_SCALAR_UPDATE(total))
{
    *total += 1;
}

TL_STEP(stop_below, TL_SCALAR(value), TL_VALUE(double, limit), TL_STOP_FLAG(stop))
{
    *stop = value < limit;
}

TL_STEP(slope, TL_READ_RANGE(double, u, 0, 1), TL_WRITE(double, du))
{
    TL_AT(du) = TL_AT(u, 1) - TL_AT(u, -1);
}

TL_MODULE(manual, halve, count, stop_below, slope);
