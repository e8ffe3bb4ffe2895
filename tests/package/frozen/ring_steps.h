#include <tailloop/step.h>

TL_STEP(advect, TL_READ_RANGE(double, u, -1, 0), TL_WRITE(double, next))
{
    TL_AT(next) = TL_AT(u, -1);
}

TL_MODULE(ring, advect);
