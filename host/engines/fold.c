/* One chunk of the reduction tree, in vector code. Compiled with the flags of a step. */
#include "backlog.h"

#include <tailloop/detail/maths.h>

/* A maximum is folded as the minimum of the negated terms, which saves two negations a term. */
TL_INLINE void take_round(tl_kind kind, double *restrict lanes, const double *restrict terms)
{
    for (int lane = 0; lane < TL_LANES; lane++)
        lanes[lane] = kind == TL_KIND_MAX ? tl_min(lanes[lane], -terms[lane])
                                          : tl_combine(kind, lanes[lane], terms[lane]);
}

/* A part of a round counts as a whole one with the identity in the other lanes, which changes no bit. */
TL_INLINE void take_part(tl_kind kind, double *lanes, const double *terms, int64_t from, int64_t to)
{
    double round[TL_LANES];
    for (int lane = 0; lane < TL_LANES; lane++)
        round[lane] = tl_identity(kind);
    memcpy(round + from, terms, (size_t)(to - from) * sizeof *terms);
    take_round(kind, lanes, round);
}

TL_INLINE void halve(tl_kind kind, double *lanes, int half)
{
    for (int lane = 0; lane < half; lane++)
        lanes[lane] = tl_combine(kind, lanes[lane], lanes[lane + half]);
}

TL_INLINE double fold_as(tl_kind kind, const double *terms, int64_t first_lane, int64_t count)
{
    const tl_kind folded_as = kind == TL_KIND_MAX ? TL_KIND_MIN : kind;
    double lanes[TL_LANES];
    int64_t done = 0;
    for (int lane = 0; lane < TL_LANES; lane++)
        lanes[lane] = tl_identity(folded_as);
    if (first_lane > 0) {
        done = tl_least(TL_LANES - first_lane, count);
        take_part(kind, lanes, terms, first_lane, first_lane + done);
    }
    for (; done + TL_LANES <= count; done += TL_LANES)
        take_round(kind, lanes, terms + done);
    if (done < count)
        take_part(kind, lanes, terms + done, 0, count - done);
    halve(folded_as, lanes, 16);
    halve(folded_as, lanes, 8);
    halve(folded_as, lanes, 4);
    halve(folded_as, lanes, 2);
    halve(folded_as, lanes, 1);
    return kind == TL_KIND_MAX ? -lanes[0] : lanes[0];
}

#define FOLD(name, attribute)                                                                          \
    attribute static double name(tl_kind kind, const double *terms, int64_t first_lane, int64_t count) \
    {                                                                                                  \
        return kind == TL_KIND_SUM   ? fold_as(TL_KIND_SUM, terms, first_lane, count)                  \
               : kind == TL_KIND_MAX ? fold_as(TL_KIND_MAX, terms, first_lane, count)                  \
                                     : fold_as(TL_KIND_MIN, terms, first_lane, count);                 \
    }

FOLD(fold_portable, )
#ifdef __x86_64__
FOLD(fold_avx2, TL_FOR_AVX2)
FOLD(fold_avx512, TL_FOR_AVX512)
#endif

int tl_widest_vectors(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
        return 512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return 256;
#endif
    return 128;
}

tl_fold_function *tl_fold_for(int vector_bits)
{
#ifdef __x86_64__
    if (vector_bits > 128)
        return vector_bits == 512 ? fold_avx512 : fold_avx2;
#endif
    (void)vector_bits;
    return fold_portable;
}
