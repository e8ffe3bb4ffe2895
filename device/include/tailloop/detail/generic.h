/* The overloads of C++, for C: maths.h includes this. <tgmath.h> would do, but it also defines I and complex.
 *
 * C drops the imaginary part of a _Complex that meets a real parameter, and says nothing. So each function
 * here has a version for those too. */
#ifndef TAILLOOP_DETAIL_GENERIC_H
#define TAILLOOP_DETAIL_GENERIC_H

/* clang-format off */
#define TL_BY_TYPE(x, if_float, otherwise, if_complex_float, if_complex) \
    _Generic((x), float: (if_float), default: (otherwise), float _Complex: (if_complex_float), \
             double _Complex: (if_complex), long double _Complex: (if_complex))
/* clang-format on */
/* A sum of these is float only if all its terms are. */
#define TL_ZERO_LIKE(x) TL_BY_TYPE(x, 0.0F, 0.0, (float _Complex)0, (double _Complex)0)

/* The warning comes with a call that is compiled, so not from the choices that _Generic passes over. */
#if __has_attribute(warning) && __has_attribute(noipa)
#define TL_WARNS(text) __attribute__((warning(text), noipa, unused))
#elif __has_attribute(warning)
#define TL_WARNS(text) __attribute__((warning(text), noinline, unused))
#else
#define TL_WARNS(text) __attribute__((unused))
#endif
#define TL_NEEDS_REALS \
    static TL_WARNS(   \
        "a real is needed here, so this is NaN unless the imaginary part is 0: use creal() or cabs()")

TL_INLINE double tl_real_or_nan(double _Complex z)
{
    return __builtin_cimag(z) == 0 ? __builtin_creal(z) : (double)NAN;
}

TL_NEEDS_REALS double tl_real_of_complex(double _Complex z)
{
    return tl_real_or_nan(z);
}

#define TL_DEFINE_FOR_REALS(name, function)                                                             \
    TL_NEEDS_REALS double name(double _Complex a, double _Complex b)                                    \
    {                                                                                                   \
        return __builtin_cimag(b) == 0 ? function(tl_real_or_nan(a), __builtin_creal(b)) : (double)NAN; \
    }
TL_DEFINE_FOR_REALS(tl_min_of_complex, tl_min_f64)
TL_DEFINE_FOR_REALS(tl_max_of_complex, tl_max_f64)
TL_DEFINE_FOR_REALS(tl_copysign_of_complex, __builtin_copysign)
#define tl_min(a, b) TL_BY_TYPE((a) + (b), tl_min_f32, tl_min_f64, tl_min_of_complex, tl_min_of_complex)(a, b)
#define tl_max(a, b) TL_BY_TYPE((a) + (b), tl_max_f32, tl_max_f64, tl_max_of_complex, tl_max_of_complex)(a, b)

#ifndef sqrt
/* The functions of <complex.h>, without its macros. Clang lets no _Generic choose a builtin. */
#define TL_DEFINE_WHOLE(name, real, f)                            \
    TL_INLINE real _Complex tl_complex_##name##f(real _Complex z) \
    {                                                             \
        return __builtin_c##name##f(z);                           \
    }
#define TL_DEFINE_BY_PARTS(name, real, f)                                                         \
    TL_INLINE real _Complex tl_complex_##name##f(real _Complex z)                                 \
    {                                                                                             \
        return __builtin_complex(name##f(__builtin_creal##f(z)), name##f(__builtin_cimag##f(z))); \
    }
#define TL_DEFINE_OTHERS(unused, real, f)                                                        \
    TL_INLINE real tl_complex_fabs##f(real _Complex z)                                           \
    {                                                                                            \
        return __builtin_cabs##f(z);                                                             \
    }                                                                                            \
    TL_INLINE real _Complex tl_complex_pow##f(real _Complex x, real _Complex y)                  \
    {                                                                                            \
        return __builtin_cpow##f(x, y);                                                          \
    }                                                                                            \
    TL_INLINE real _Complex tl_complex_fma##f(real _Complex x, real _Complex y, real _Complex z) \
    {                                                                                            \
        return x * y + z;                                                                        \
    }
#define TL_IN_BOTH_PRECISIONS(define, name) define(name, double, ) define(name, float, f)
TL_EACH(TL_IN_BOTH_PRECISIONS, TL_DEFINE_WHOLE, sqrt, exp, log, sin, cos, tan, sinh, cosh, tanh, asin, acos,
        atan, asinh, acosh, atanh)
TL_EACH(TL_IN_BOTH_PRECISIONS, TL_DEFINE_BY_PARTS, floor, ceil)
TL_IN_BOTH_PRECISIONS(TL_DEFINE_OTHERS, )

#define TL_FOLLOWING(x, name) TL_BY_TYPE(x, name##f, name, tl_complex_##name##f, tl_complex_##name)
#define sqrt(x) TL_FOLLOWING(x, sqrt)(x)
#define fabs(x) TL_FOLLOWING(x, fabs)(x)
#define floor(x) TL_FOLLOWING(x, floor)(x)
#define ceil(x) TL_FOLLOWING(x, ceil)(x)
#define exp(x) TL_FOLLOWING(x, exp)(x)
#define log(x) TL_FOLLOWING(x, log)(x)
#define sin(x) TL_FOLLOWING(x, sin)(x)
#define cos(x) TL_FOLLOWING(x, cos)(x)
#define tanh(x) TL_FOLLOWING(x, tanh)(x)
#define pow(x, y) TL_FOLLOWING(TL_ZERO_LIKE(x) + TL_ZERO_LIKE(y), pow)(x, y)
#define fma(x, y, z) TL_FOLLOWING(TL_ZERO_LIKE(x) + TL_ZERO_LIKE(y) + TL_ZERO_LIKE(z), fma)(x, y, z)
#define copysign(x, y)                                                                         \
    TL_BY_TYPE(TL_ZERO_LIKE(x) + TL_ZERO_LIKE(y), copysignf, copysign, tl_copysign_of_complex, \
               tl_copysign_of_complex)                                                         \
    (x, y)

/* These take any real as a double, as C does. */
#define TL_IN_DOUBLE(x, name) TL_BY_TYPE(x, name, name, tl_complex_##name##f, tl_complex_##name)
#define tan(x) TL_IN_DOUBLE(x, tan)(x)
#define sinh(x) TL_IN_DOUBLE(x, sinh)(x)
#define cosh(x) TL_IN_DOUBLE(x, cosh)(x)
#define asin(x) TL_IN_DOUBLE(x, asin)(x)
#define acos(x) TL_IN_DOUBLE(x, acos)(x)
#define atan(x) TL_IN_DOUBLE(x, atan)(x)
#define asinh(x) TL_IN_DOUBLE(x, asinh)(x)
#define acosh(x) TL_IN_DOUBLE(x, acosh)(x)
#define atanh(x) TL_IN_DOUBLE(x, atanh)(x)
#endif

/* gcc hides a warning that comes from a macro of a system header, as an installed one is. A line marker ends
 * that status, and only a system header may have one without a pedantic complaint. */
/* clang-format off */
#ifndef __clang__
#pragma GCC system_header
# 116 __FILE__
#endif
#define TL_GIVE_REAL(term, x) tl_add_to_term(term, \
    TL_BY_TYPE(x, tl_real_or_nan, tl_real_or_nan, tl_real_of_complex, tl_real_of_complex)((double _Complex)(x)))
/* clang-format on */

#endif
