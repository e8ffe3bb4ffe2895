/* A step whose helpers stay functions of their own, on which ptxas might record the file's kernels. */
#define TL_FAST_LOOPS 0
#include <tailloop/step.h>

static TL_ON_DEVICE __attribute__((noinline, unused)) double bend(double x)
{
    return pow(sin(x), x);
}

TL_STEP(bent, TL_UPDATE(double, u))
{
    TL_AT(u) = bend(TL_AT(u));
}

TL_MODULE(helpers, bent);
