/* What TL_STEP and TL_MODULE become for nvcc: one thread's loop around each body, and the module's kernels.
 */
#ifndef TAILLOOP_DETAIL_STEP_GPU_CUH
#define TAILLOOP_DETAIL_STEP_GPU_CUH

#include <tailloop/detail/module.cuh>

/* A pointer that moves on from point to point costs an addition, where an index would cost 64-bit products.
 */
#define TL_LOAD_ACCESS(kind, type, name)                                                                  \
    const tl_access tl_access_##name = tl_make_access(&tl_at->operands[tl_index], 0, NULL);               \
    const int64_t tl_jump_##name = tl_follows_point(kind) ? tl_access_##name.x << tl_part->step_bits : 0; \
    type *tl_cursor_##name =                                                                              \
        tl_local_##name + tl_origin(kind, &tl_access_##name, tl_part->first) - tl_jump_##name;
#define TL_POINTER_HERE(kind, name) (tl_cursor_##name += tl_jump_##name)

#define TL_LOAD_LANES(kind, name) double tl_lane_##name = tl_identity(kind);
#define TL_KEEP_TERM(kind, name) tl_lane_##name = tl_combine(kind, tl_lane_##name, tl_term_##name.value);
#define TL_FOLD_TERMS(kind, name)                                         \
    tl_lane_##name = tl_fold_lanes(kind, tl_lane_##name, tl_part->lanes); \
    if (tl_part->partial >= 0)                                            \
        tl_local_##name[tl_part->partial] = tl_lane_##name;

#define TL_ROLLED _Pragma("unroll 1")

#define TL_RUNNERS(name, ...)                                                                          \
    struct tl_solo_##name {                                                                            \
        static constexpr bool alone = true;                                                            \
        static __device__ __forceinline__ void run(int, const tl_site *tl_at, const tl_strip *tl_part) \
        {                                                                                              \
            int tl_index = -1;                                                                         \
            TL_FOR(TL_LOAD, __VA_ARGS__)                                                               \
            TL_ROLLED                                                                                  \
            for (int32_t tl_n = 0; tl_n < tl_part->count; tl_n++) {                                    \
                tl_point tl_here = tl_part->first;                                                     \
                tl_here.x += tl_n << tl_part->step_bits;                                               \
                TL_RUN_POINT(name, __VA_ARGS__)                                                        \
                if (tl_at->live) {                                                                     \
                    TL_FOR_REDUCTIONS(TL_KEEP_TERM, __VA_ARGS__)                                       \
                }                                                                                      \
            }                                                                                          \
            if (tl_at->live) {                                                                         \
                TL_FOR_REDUCTIONS(TL_FOLD_TERMS, __VA_ARGS__)                                          \
            }                                                                                          \
        }                                                                                              \
    };

/* A switch with all the bodies inlined takes the compiler minutes for a large module, and more registers than
 * any one of them. So only a small module's fused kernel does that, and all else calls one copy of each step.
 */
#define TL_MOST_INLINED_STEPS 8

template <typename Step> __device__ __noinline__ void tl_call_step(const tl_site site, const tl_strip strip)
{
    Step::run(0, &site, &strip);
}

#define TL_CASE_OF_STEP(module, step)                       \
    case tl_index_##step:                                   \
        if constexpr (inlined)                              \
            return tl_solo_##step::run(index, site, strip); \
        else                                                \
            return tl_call_step<tl_solo_##step>(*site, *strip);
#define TL_SOLO_ON_HOST(module, step) TL_HOST_ADDRESS(tl_fused<tl_solo_##step>),
#define TL_SOLO_ON_DEVICE(module, step) TL_LAUNCHABLE(tl_fused<tl_solo_##step>),

#define TL_DEFINE_MODULE(name, ...)                                                                       \
    enum { TL_EACH(TL_NUMBER_STEP, name, __VA_ARGS__) };                                                  \
    template <bool inlined> struct tl_steps_##name {                                                      \
        static constexpr bool alone = false;                                                              \
        static __device__ __forceinline__ void run(int index, const tl_site *site, const tl_strip *strip) \
        {                                                                                                 \
            switch (index) {                                                                              \
                TL_EACH(TL_CASE_OF_STEP, name, __VA_ARGS__)                                               \
            }                                                                                             \
        }                                                                                                 \
    };                                                                                                    \
    TL_GPU_CODE(tl_gpu_module_##name, tl_steps_##name<false>,                                             \
                tl_steps_##name<(TL_COUNT(__VA_ARGS__) <= TL_MOST_INLINED_STEPS)>, TL_COUNT(__VA_ARGS__), \
                TL_EACH(TL_SOLO_ON_HOST, name, __VA_ARGS__), TL_EACH(TL_SOLO_ON_DEVICE, name, __VA_ARGS__))

#endif
