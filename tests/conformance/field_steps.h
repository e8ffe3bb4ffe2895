/* Steps on complex fields, and between grids. */
#ifndef CONFORMANCE_FIELD_STEPS_H
#define CONFORMANCE_FIELD_STEPS_H

#define TL_AVX2_ONLY
#include <tailloop/step.h>

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS TL_PLAIN_LOOP

TL_STEP(disperse, TL_READ(tl_complex, u, 1), TL_WRITE(tl_complex, next), TL_VALUE(tl_complex, rate),
        TL_MAX(largest))
{
    const tl_complex around = tl_cadd(TL_AT(u, 1, 0), TL_AT(u, 0, -1));
    TL_AT(next) = tl_csub(TL_AT(u), tl_cmul(rate, around));
    TL_REDUCE(largest, tl_cabs(TL_AT(next)));
}

TL_STEP(rotate, TL_READ(tl_complexf, from, 0), TL_WRITE(tl_complexf, to), TL_VALUE(tl_complexf, by))
{
    const tl_complexf z = TL_AT(from);
    TL_AT(to).re = z.re * by.re - z.im * by.im;
    TL_AT(to).im = z.im * by.re + z.re * by.im;
}

/* Each function that is built from exact operations, in both precisions. */
enum { FUNCTIONS = 7 };
#define EVALUATE(a, b)                                                                             \
    {                                                                                              \
        tl_cadd(a, b), tl_csub(a, b), tl_cmul(a, b), tl_cdiv(a, b), tl_cscale(tl_conj(a), (b).re), \
            tl_csqrt(a), tl_cmplx(tl_cnorm(a), tl_cabs(b))                                         \
    }

TL_STEP(restrict_cells, TL_READ_FINE(double, fine, 0, 1), TL_WRITE(double, coarse))
{
    TL_AT(coarse) = 0.25 * (TL_AT(fine, 0, 0) + TL_AT(fine, 1, 0) + TL_AT(fine, 0, 1) + TL_AT(fine, 1, 1));
}

TL_STEP(prolong_vertices, TL_READ_COARSE(double, coarse, 0, 1), TL_UPDATE(double, fine))
{
    const int64_t dx = TL_X & 1, dy = TL_Y & 1;
    TL_AT(fine) +=
        0.25 * (TL_AT(coarse) + TL_AT(coarse, dx, 0) + TL_AT(coarse, 0, dy) + TL_AT(coarse, dx, dy));
}

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS 0

TL_STEP(evaluate, TL_READ(tl_complex, u, 1), TL_READ(tl_complexf, v, 1), TL_WRITE(tl_complex, wide),
        TL_WRITE(tl_complexf, narrow))
{
    const tl_complex of_u[FUNCTIONS] = EVALUATE(TL_AT(u), TL_AT(u, 1));
    const tl_complexf of_v[FUNCTIONS] = EVALUATE(TL_AT(v), TL_AT(v, 1));
    for (int i = 0; i < FUNCTIONS; i++) {
        TL_AT(wide, 0, 0, 0, i) = of_u[i];
        TL_AT(narrow, 0, 0, 0, i) = of_v[i];
    }
}

/* The weights of the offsets -1, 0 and 1 along an axis, at an even and at an odd index. */
typedef struct weights {
    double at[2][3];
    int deep; /* 1 in three dimensions */
} weights;

#define WEIGHTED_SUM(sum, field, rule)                                                                 \
    double sum = 0;                                                                                    \
    for (int dz = -(rule).deep; dz <= (rule).deep; dz++)                                               \
        for (int dy = -1; dy <= 1; dy++)                                                               \
            for (int dx = -1; dx <= 1; dx++)                                                           \
    (sum) += (rule).at[TL_X & 1][dx + 1] * (rule).at[TL_Y & 1][dy + 1] * (rule).at[TL_Z & 1][dz + 1] * \
             TL_AT(field, dx, dy, dz)

TL_STEP(from_fine, TL_READ_FINE(double, from, -1, 1), TL_WRITE(double, to), TL_VALUE(weights, rule))
{
    WEIGHTED_SUM(sum, from, rule);
    TL_AT(to) = sum;
}

TL_STEP(from_coarse, TL_READ_COARSE(double, from, -1, 1), TL_WRITE(double, to), TL_VALUE(weights, rule))
{
    WEIGHTED_SUM(sum, from, rule);
    TL_AT(to) = sum;
}

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS (TL_PLAIN_LOOP | TL_REDUCING_LOOP | TL_COLOURED_LOOP)

TL_MODULE(fields, disperse, rotate, evaluate, restrict_cells, prolong_vertices, from_fine, from_coarse);

#endif
