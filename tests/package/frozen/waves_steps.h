#include <tailloop/step.h>

TL_STEP(coarsen, TL_READ_FINE(tl_complex, fine, 0, 1), TL_WRITE(tl_complex, coarse), TL_VALUE(tl_complex, by))
{
    TL_AT(coarse) = tl_cmul(by, tl_cscale(tl_cadd(TL_AT(fine, 0), TL_AT(fine, 1)), 0.5));
}

TL_STEP(refine, TL_READ_COARSE(tl_complex, coarse, 0, 0), TL_WRITE(tl_complexf, fine), TL_MAX(largest))
{
    TL_AT(fine) = tl_conj(tl_cmplx((float)TL_AT(coarse).re, (float)TL_AT(coarse).im));
    TL_REDUCE(largest, tl_cabs(TL_AT(fine)));
}

TL_MODULE(waves, coarsen, refine);
