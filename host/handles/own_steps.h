/* The library's own steps: the copies that fill periodic ghosts, and the folds of a reduction along an axis.
 */
#ifndef TAILLOOP_HANDLES_OWN_STEPS_H
#define TAILLOOP_HANDLES_OWN_STEPS_H

#ifndef TL_COMPILED_PLAN
#define TL_AVX2_ONLY
#define TL_FAST_LOOPS 0
#endif
#include <tailloop/step.h>

#define TL_COPY_STEP(name, type)                                                             \
    TL_STEP(name, TL_READ(type, from, 0), TL_WRITE(type, to), TL_VALUE(int64_t, components)) \
    {                                                                                        \
        for (int64_t component = 0; component < components; component++)                     \
            TL_AT(to, 0, 0, 0, component) = TL_AT(from, 0, 0, 0, component);                 \
    }

/* Ahead of time, one copy serves all types of a size. In a compiled plan it shares a function with other
 * steps, where a field must have one type. */
#ifdef TL_COMPILED_PLAN
#define TL_COPY_STEP_OF_TYPE(name, number, c_type) TL_COPY_STEP(tl_copy_##name, c_type)
TL_TYPES(TL_COPY_STEP_OF_TYPE)
TL_COMPLEX_TYPES(TL_COPY_STEP_OF_TYPE)
#else
TL_COPY_STEP(tl_copy_1, uint8_t)
TL_COPY_STEP(tl_copy_2, uint16_t)
TL_COPY_STEP(tl_copy_4, uint32_t)
TL_COPY_STEP(tl_copy_8, uint64_t)
TL_COPY_STEP(tl_copy_16, tl_complex)
TL_COPY_STEP(tl_copy_4_twice, tl_complexf) /* which may be aligned to 4 bytes only */
#endif

/* Along the axis, into[j] = from[j] + from[j + apart] + from[j + 2 apart] + ..., of `count` points in all. */
#define TL_FOLD_STEP(name, type)                                                                    \
    TL_STEP(name, TL_TABLE(type, from), TL_WRITE(double, into), TL_VALUE(int32_t, kind),            \
            TL_VALUE(int32_t, axis), TL_VALUE(int64_t, count), TL_VALUE(int64_t, apart),            \
            TL_VALUE(int64_t, components))                                                          \
    {                                                                                               \
        const int64_t left = count - (axis == 0 ? TL_X : axis == 1 ? TL_Y : TL_Z);                  \
        for (int64_t component = 0; component < components; component++) {                          \
            double total = TL_ELEMENT(from, TL_X, TL_Y, TL_Z, component);                           \
            for (int64_t i = apart; i < left; i += apart)                                           \
                total = tl_combine((tl_kind)kind, total,                                            \
                                   TL_ELEMENT(from, TL_X + (axis == 0) * i, TL_Y + (axis == 1) * i, \
                                              TL_Z + (axis == 2) * i, component));                  \
            TL_AT(into, 0, 0, 0, component) = total;                                                \
        }                                                                                           \
    }
TL_FOLD_STEP(tl_fold_f64, double)
TL_FOLD_STEP(tl_fold_f32, float)

TL_MODULE(tl_own, tl_copy_1, tl_copy_2, tl_copy_4, tl_copy_8, tl_copy_16, tl_copy_4_twice, tl_fold_f64,
          tl_fold_f32);

#endif
