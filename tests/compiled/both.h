/* Included by two steps files, which mean different things by its names. */
#pragma once

typedef REAL real;
struct weights {
    real own;
};
enum { POWER = sizeof(real) == sizeof(float) ? 2 : 3 };
TL_CONSTANT real offsets[2] = {GAIN, 1};

TL_FUNCTION real shape(real x)
{
    return POWER == 2 ? x * x + offsets[0] : x * x * x - offsets[0];
}
