/* Arithmetic that gives the same bits in C and in CUDA, and the operations of the reduction tree. */
#ifndef TAILLOOP_DETAIL_MATHS_H
#define TAILLOOP_DETAIL_MATHS_H

#include <math.h>
#include <string.h>
#include <tailloop/detail/each.h>
#include <tailloop/detail/layout.h>

/* The two selects differ only for zeros of opposite sign and for NaN. Joining their bits then gives -0 or a
 * NaN, with no branch, so the CPU compilers vectorise it. */
#define TL_DEFINE_MIN_MAX(real, bits, suffix)            \
    TL_INLINE real tl_min_##suffix(real a, real b)       \
    {                                                    \
        real one = a < b ? a : b, other = b < a ? b : a; \
        bits one_bits, other_bits;                       \
        memcpy(&one_bits, &one, sizeof one);             \
        memcpy(&other_bits, &other, sizeof other);       \
        one_bits |= other_bits;                          \
        memcpy(&one, &one_bits, sizeof one);             \
        return one;                                      \
    }                                                    \
    TL_INLINE real tl_max_##suffix(real a, real b)       \
    {                                                    \
        return -tl_min_##suffix(-a, -b);                 \
    }
TL_DEFINE_MIN_MAX(double, uint64_t, f64)
TL_DEFINE_MIN_MAX(float, uint32_t, f32)

#ifdef __cplusplus
template <typename Sum> struct tl_real_for {
    typedef double type;
};
template <> struct tl_real_for<float> {
    typedef float type;
};
#define TL_DEFINE_GENERIC(name)                                                                        \
    template <typename A, typename B, typename Real = typename tl_real_for<decltype(A() + B())>::type> \
    TL_INLINE Real name(A a, B b)                                                                      \
    {                                                                                                  \
        return sizeof(Real) == sizeof(float) ? (Real)name##_f32((float)a, (float)b)                    \
                                             : (Real)name##_f64((double)a, (double)b);                 \
    }
TL_DEFINE_GENERIC(tl_min)
TL_DEFINE_GENERIC(tl_max)
#define TL_GIVE_REAL(term, x) tl_add_to_term(term, (double)(x))
#else
#include <tailloop/detail/generic.h>
#endif

/* The identity of a sum is -0, as x + -0 is x for every x. */
TL_INLINE double tl_identity(tl_kind kind)
{
    return kind == TL_KIND_SUM ? -0.0 : kind == TL_KIND_MAX ? -HUGE_VAL : HUGE_VAL;
}

TL_INLINE double tl_combine(tl_kind kind, double a, double b)
{
    return kind == TL_KIND_SUM ? a + b : kind == TL_KIND_MAX ? tl_max_f64(a, b) : tl_min_f64(a, b);
}

#endif
