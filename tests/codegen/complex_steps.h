/* Products that a compiler is tempted to fuse, stored in each way that a step can. */
#include <tailloop/step.h>

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS TL_PLAIN_LOOP

TL_STEP(stencil, TL_READ(tl_complex, u, 1), TL_READ(tl_complex, rate, 0), TL_WRITE(tl_complex, next))
{
    TL_AT(next) = tl_cmul(TL_AT(rate), tl_cadd(TL_AT(u, 1), TL_AT(u, -1)));
}

TL_STEP(by_hand, TL_UPDATE(tl_complexf, u), TL_WRITE(tl_complexf, old), TL_READ(tl_complexf, v, 0))
{
    const tl_complexf a = TL_AT(u), b = TL_AT(v);
    TL_AT(u).re = a.re * b.re - a.im * b.im;
    TL_AT(u).im = a.re * b.im + a.im * b.re;
    TL_AT(old) = a;
}

TL_STEP(scattered, TL_SCATTER(tl_complex, u), TL_READ(tl_complex, v, 1))
{
    const tl_complex a = TL_AT(v), b = TL_AT(v, 0, 1);
    TL_ELEMENT(u, TL_X, TL_Y) = tl_cmplx(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

TL_STEP(in_array, TL_WRITE(double, u), TL_TABLE(tl_complex, v))
{
    tl_complex products[64];
    for (int i = 0; i < 64; i++)
        products[i] = tl_cmul(TL_ELEMENT(v, i, 0), TL_ELEMENT(v, i, 1));
    TL_AT(u) = tl_cnorm(products[TL_X % 64]);
}

TL_MODULE(products, stencil, by_hand, scattered, in_array);
