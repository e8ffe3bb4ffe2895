/* Arithmetic on tl_complex and tl_complexf, which step.h lists. It is spelt out in real operations, so that C
 * and CUDA round alike, and it selects where it might branch, so that it vectorises. */
#ifndef TAILLOOP_DETAIL_COMPLEX_H
#define TAILLOOP_DETAIL_COMPLEX_H

#include <tailloop/detail/maths.h>
#include <tailloop/detail/pairs.h>

/* `f` ends the names of C's functions for the type. Squares of numbers between 1 / `large` and `large`
 * neither overflow nor underflow, and the power of two `shift` brings all others into that range. */
#define TL_DEFINE_COMPLEX(type, real, suffix, f, large, shift)                            \
    TL_INLINE type tl_cmplx_##suffix(real re, real im)                                    \
    {                                                                                     \
        const type z = {re, im};                                                          \
        return z;                                                                         \
    }                                                                                     \
    TL_INLINE type tl_cadd_##suffix(type a, type b)                                       \
    {                                                                                     \
        return tl_cmplx_##suffix(a.re + b.re, a.im + b.im);                               \
    }                                                                                     \
    TL_INLINE type tl_csub_##suffix(type a, type b)                                       \
    {                                                                                     \
        return tl_cmplx_##suffix(a.re - b.re, a.im - b.im);                               \
    }                                                                                     \
    TL_INLINE type tl_cmul_##suffix(type a, type b)                                       \
    {                                                                                     \
        return tl_cmplx_##suffix(TL_APART(a.re * b.re) - TL_APART(a.im * b.im),           \
                                 TL_APART(a.re * b.im) + TL_APART(a.im * b.re));          \
    }                                                                                     \
    /* Smith's rule, which squares nothing. */                                            \
    TL_INLINE type tl_cdiv_##suffix(type a, type b)                                       \
    {                                                                                     \
        const int flat = fabs##f(b.re) >= fabs##f(b.im);                                  \
        const real greater = flat ? b.re : b.im, lesser = flat ? b.im : b.re;             \
        const real along = flat ? a.re : a.im, across = flat ? a.im : a.re;               \
        const real ratio = lesser / greater, divisor = greater + lesser * ratio;          \
        const real im = flat ? across - along * ratio : along * ratio - across;           \
        return tl_cmplx_##suffix((along + across * ratio) / divisor, im / divisor);       \
    }                                                                                     \
    TL_INLINE type tl_cscale_##suffix(type z, real factor)                                \
    {                                                                                     \
        return tl_cmplx_##suffix(z.re * factor, z.im * factor);                           \
    }                                                                                     \
    TL_INLINE type tl_conj_##suffix(type z)                                               \
    {                                                                                     \
        return tl_cmplx_##suffix(z.re, -z.im);                                            \
    }                                                                                     \
    TL_INLINE real tl_cnorm_##suffix(type z)                                              \
    {                                                                                     \
        return z.re * z.re + z.im * z.im;                                                 \
    }                                                                                     \
    TL_INLINE real tl_cabs_##suffix(type z)                                               \
    {                                                                                     \
        const real size = fabs##f(z.re) + fabs##f(z.im);                                  \
        const real in = size > (large) ? 1 / (shift) : size < 1 / (large) ? (shift) : 1;  \
        const real out = size > (large) ? (shift) : size < 1 / (large) ? 1 / (shift) : 1; \
        return sqrt##f(tl_cnorm_##suffix(tl_cscale_##suffix(z, in))) * out;               \
    }                                                                                     \
    /* The lesser part comes from the greater, as a difference would cancel. */           \
    TL_INLINE type tl_csqrt_##suffix(type z)                                              \
    {                                                                                     \
        const real greater = sqrt##f(fabs##f(z.re) / 2 + tl_cabs_##suffix(z) / 2);        \
        const real lesser = fabs##f(z.im) / (greater == 0 ? 1 : 2 * greater);             \
        return tl_cmplx_##suffix(z.re < 0 ? lesser : greater,                             \
                                 copysign##f(z.re < 0 ? greater : lesser, z.im));         \
    }                                                                                     \
    TL_INLINE type tl_cpolar_##suffix(real radius, real angle)                            \
    {                                                                                     \
        return tl_cmplx_##suffix(radius * cos##f(angle), radius * sin##f(angle));         \
    }                                                                                     \
    TL_INLINE real tl_carg_##suffix(type z)                                               \
    {                                                                                     \
        return atan2##f(z.im, z.re);                                                      \
    }                                                                                     \
    TL_INLINE type tl_cexp_##suffix(type z)                                               \
    {                                                                                     \
        return tl_cpolar_##suffix(exp##f(z.re), z.im);                                    \
    }                                                                                     \
    TL_INLINE type tl_clog_##suffix(type z)                                               \
    {                                                                                     \
        return tl_cmplx_##suffix(log##f(tl_cabs_##suffix(z)), tl_carg_##suffix(z));       \
    }
/* The shifts are 2^600 and 2^90. C++ before 2017 has no hexadecimal reals. */
TL_DEFINE_COMPLEX(tl_complex, double, f64, , 1e140, 4.149515568880993e180)
TL_DEFINE_COMPLEX(tl_complexf, float, f32, f, 1e15F, 1.23794004e27F)

#ifdef __cplusplus
#define TL_OVERLOAD(name, type, suffix)                                                    \
    template <typename... Others>                                                          \
    TL_INLINE auto name(type z, Others... others)->decltype(name##_##suffix(z, others...)) \
    {                                                                                      \
        return name##_##suffix(z, others...);                                              \
    }
#define TL_OVERLOAD_BOTH(unused, name) TL_OVERLOAD(name, tl_complex, f64) TL_OVERLOAD(name, tl_complexf, f32)
TL_EACH(TL_OVERLOAD_BOTH, , tl_cadd, tl_csub, tl_cmul, tl_cdiv, tl_cscale, tl_conj, tl_cnorm, tl_cabs,
        tl_csqrt, tl_carg, tl_cexp, tl_clog)

#define TL_FROM_REALS(name)                                                                            \
    TL_INLINE tl_complex name##_as(double, double a, double b)                                         \
    {                                                                                                  \
        return name##_f64(a, b);                                                                       \
    }                                                                                                  \
    TL_INLINE tl_complexf name##_as(float, float a, float b)                                           \
    {                                                                                                  \
        return name##_f32(a, b);                                                                       \
    }                                                                                                  \
    template <typename A, typename B, typename Real = typename tl_real_for<decltype(A() + B())>::type> \
    TL_INLINE auto name(A a, B b)->decltype(name##_as(Real(), 0, 0))                                   \
    {                                                                                                  \
        return name##_as(Real(), (Real)a, (Real)b);                                                    \
    }
TL_FROM_REALS(tl_cmplx)
TL_FROM_REALS(tl_cpolar)
#else
/* A _Complex matches no type here, so it cannot pass for a real. */
#define TL_BY_REALS(sum, name) _Generic(TL_ZERO_LIKE(sum), float : name##_f32, double : name##_f64)
#define TL_BY_PRECISION(z, name) _Generic((z), tl_complex : name##_f64, tl_complexf : name##_f32)
#define tl_cadd(a, b) TL_BY_PRECISION(a, tl_cadd)(a, b)
#define tl_csub(a, b) TL_BY_PRECISION(a, tl_csub)(a, b)
#define tl_cmul(a, b) TL_BY_PRECISION(a, tl_cmul)(a, b)
#define tl_cdiv(a, b) TL_BY_PRECISION(a, tl_cdiv)(a, b)
#define tl_cscale(z, factor) TL_BY_PRECISION(z, tl_cscale)(z, ((void)TL_BY_REALS(factor, tl_cmplx), factor))
#define tl_conj(z) TL_BY_PRECISION(z, tl_conj)(z)
#define tl_cnorm(z) TL_BY_PRECISION(z, tl_cnorm)(z)
#define tl_cabs(z) TL_BY_PRECISION(z, tl_cabs)(z)
#define tl_csqrt(z) TL_BY_PRECISION(z, tl_csqrt)(z)
#define tl_carg(z) TL_BY_PRECISION(z, tl_carg)(z)
#define tl_cexp(z) TL_BY_PRECISION(z, tl_cexp)(z)
#define tl_clog(z) TL_BY_PRECISION(z, tl_clog)(z)
#define tl_cmplx(re, im) TL_BY_REALS((re) + (im), tl_cmplx)(re, im)
#define tl_cpolar(radius, angle) TL_BY_REALS((radius) + (angle), tl_cpolar)(radius, angle)
#endif

#endif
