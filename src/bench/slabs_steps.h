#include <tailloop/step.h>

TL_STEP(bench_add_product, TL_UPDATE(double, sum), TL_READ(double, factor, 0), TL_READ(double, other, 0))
{
    TL_AT(sum) += TL_AT(factor) * TL_AT(other);
}

TL_STEP(bench_scale, TL_UPDATE(double, slab), TL_VALUE(double, factor))
{
    TL_AT(slab) *= factor;
}

TL_MODULE(bench_slabs, bench_add_product, bench_scale);
