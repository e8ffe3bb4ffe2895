/* What TL_STEP and TL_MODULE become for nvcc: one thread's loop around each body, and the module's kernels.
 */
#ifndef TAILLOOP_DETAIL_STEP_GPU_CUH
#define TAILLOOP_DETAIL_STEP_GPU_CUH

#include <tailloop/detail/module.cuh>
#include <type_traits>

/* A pointer that moves on from point to point costs an addition, where an index would cost 64-bit products.
 */
template <typename Element> struct tl_cursor {
    Element *at;
    tl_access access;
};

template <typename Element, typename Strip>
TL_INLINE tl_cursor<Element> tl_cursor_at(tl_kind kind, Element *field, const tl_operand *operand,
                                          const Strip *strip)
{
    return {field + (tl_follows_point(kind) ? strip->origin(operand) : 0), strip->access(kind, operand)};
}

/* A field at a thread's next few points. No compiler moves a load above a store that might touch the same
 * element, so a point would wait for memory before the next began. Here the bodies write to registers, which
 * are stored when all have run, and so the loads of all the points are in flight at once. The compiler drops
 * the load of a register that the body always overwrites. */
template <int points, tl_kind kind, typename Element> struct tl_held {
    static constexpr bool in_registers = points > 1 && (kind == TL_KIND_WRITE || kind == TL_KIND_UPDATE);
    tl_cursor<Element> &cursor;
    const int64_t jump;
    std::remove_const_t<Element> registers[points];

    __device__ __forceinline__ tl_held(tl_cursor<Element> &from, int32_t step)
        : cursor(from), jump(tl_follows_point(kind) ? from.access.x * step : 0)
    {
        if constexpr (in_registers) {
            TL_UNROLLED
            for (int n = 0; n < points; n++)
                registers[n] = *in_memory(n);
        }
    }

    __device__ __forceinline__ ~tl_held()
    {
        if constexpr (in_registers) {
            TL_UNROLLED
            for (int n = 0; n < points; n++)
                *in_memory(n) = registers[n];
        }
        cursor.at += points * jump;
    }

    __device__ __forceinline__ Element *in_memory(int n) const
    {
        return tl_in_global_memory(cursor.at) + n * jump;
    }

    __device__ __forceinline__ Element *point(int n, TL_UNUSED tl_point here)
    {
        if constexpr (TL_CHANGES_GRID(kind))
            return in_memory(0) + tl_origin(kind, &cursor.access, here);
        else
            return in_registers ? &registers[n] : in_memory(n);
    }

    __device__ __forceinline__ tl_access access() const
    {
        return in_registers ? tl_access{} : cursor.access;
    }
};

#define TL_LOAD_ACCESS(kind, type, name) \
    tl_cursor<type> tl_cursor_##name =   \
        tl_cursor_at(kind, tl_local_##name, &tl_at->operands[tl_index], tl_part);
#define TL_POINTER_HERE(kind, name) tl_held_##name.point(tl_k, tl_here)
#define TL_LOAD_LANES(kind, name) double tl_lane_##name = tl_identity(kind);

/* Locals for the next tl_points points. */
#define TL_HOLD_FIELD(kind, where, type, name, ...)                            \
    tl_held<tl_points, kind, type> tl_held_##name(tl_cursor_##name, tl_apart); \
    const tl_access tl_access_##name = tl_held_##name.access();
#define TL_HOLD_INPUT(...)
#define TL_HOLD_OUTPUT(...)
#define TL_HOLD_COUNTER(...)
#define TL_HOLD_REDUCTION(kind, name) double tl_terms_##name[tl_points];

#define TL_KEEP_TERM(kind, name) tl_terms_##name[tl_k] = tl_term_##name.value;
#define TL_ADD_TERM(kind, name) tl_lane_##name = tl_combine(kind, tl_lane_##name, tl_terms_##name[tl_k]);
#define TL_FOLD_TERMS(kind, name) tl_part->fold(kind, tl_lane_##name, tl_in_global_memory(tl_local_##name));

/* Goes on along the strip, so many points at a time. */
#define TL_RUN_POINTS(points, name, ...)                                                      \
    TL_ROLLED                                                                                 \
    for (const int32_t tl_apart = tl_part->step(points);                                      \
         tl_done + ((points)-1) * tl_apart < tl_part->length; tl_done += (points)*tl_apart) { \
        constexpr int tl_points = (points);                                                   \
        TL_FOR(TL_HOLD, __VA_ARGS__)                                                          \
        TL_UNROLLED                                                                           \
        for (int tl_k = 0; tl_k < tl_points; tl_k++) {                                        \
            const tl_point tl_here = tl_part->point(tl_done + tl_k * tl_apart);               \
            TL_RUN_POINT(name, __VA_ARGS__)                                                   \
            TL_FOR_REDUCTIONS(TL_KEEP_TERM, __VA_ARGS__)                                      \
        }                                                                                     \
        if (tl_at->live) {                                                                    \
            TL_UNROLLED                                                                       \
            for (int tl_k = 0; tl_k < tl_points; tl_k++) {                                    \
                TL_FOR_REDUCTIONS(TL_ADD_TERM, __VA_ARGS__)                                   \
            }                                                                                 \
        }                                                                                     \
    }

#define TL_TALLY_FIELD(...) +1
#define TL_TALLY_INPUT(...)
#define TL_TALLY_OUTPUT(...)
#define TL_TALLY_COUNTER(...)
#define TL_TALLY_REDUCTION(...)

/* A step with many fields has loads enough at each point, and no registers to spare. */
#define TL_RUNNERS(name, ...)                                                                                \
    struct tl_solo_##name {                                                                                  \
        static constexpr int declarations = TL_COUNT(__VA_ARGS__), fields = 0 TL_FOR(TL_TALLY, __VA_ARGS__); \
        static constexpr bool scalar = fields == 0 && !TL_REDUCES(__VA_ARGS__);                              \
        static constexpr int tl_at_once = fields == 0 || fields > 8 || (TL_FAST_LOOPS) == 0 ? 1              \
                                          : fields > 4                                      ? 2              \
                                                                                            : 4;                                                  \
        template <typename Strip>                                                                            \
        static __device__ __forceinline__ void run(const tl_site *tl_at, const Strip *tl_part)               \
        {                                                                                                    \
            int tl_index = -1;                                                                               \
            int32_t tl_done = 0;                                                                             \
            TL_FOR(TL_LOAD, __VA_ARGS__)                                                                     \
            if (tl_at_once > 1 && tl_part->at_once()) {                                                      \
                TL_RUN_POINTS(tl_at_once, name, __VA_ARGS__)                                                 \
            }                                                                                                \
            TL_RUN_POINTS(1, name, __VA_ARGS__)                                                              \
            if (tl_at->live) {                                                                               \
                TL_FOR_REDUCTIONS(TL_FOLD_TERMS, __VA_ARGS__)                                                \
            }                                                                                                \
        }                                                                                                    \
    };

/* A switch with all the bodies inlined takes the compiler minutes for a large module, and more registers than
 * any one of them. So only a small module's wide kernels do that, and all else calls one copy of each step.
 */
#define TL_MOST_INLINED_STEPS 8
enum tl_dispatch { TL_CALL_STEPS, TL_INLINE_STEPS, TL_SCALAR_STEPS };

template <typename Step> __device__ __noinline__ void tl_call_step(const tl_site site, const tl_strip strip)
{
    Step::run(&site, &strip);
}

template <tl_dispatch dispatch, typename Step>
TL_INLINE void tl_reach_step(TL_UNUSED const tl_site *site, TL_UNUSED const tl_strip *strip)
{
    if constexpr (dispatch == TL_CALL_STEPS)
        tl_call_step<Step>(*site, *strip);
    else if constexpr (dispatch == TL_INLINE_STEPS || Step::scalar)
        Step::run(site, strip);
}

#define TL_CASE_OF_STEP(module, step) \
    case tl_index_##step:             \
        return tl_reach_step<dispatch, tl_solo_##step>(site, strip);
#define TL_SOLO_KERNEL(module, step) tl_one_step<tl_solo_##step, tl_steps_##module<TL_SCALAR_STEPS>>
#define TL_SOLO_ON_HOST(module, step) TL_HOST_ADDRESS(TL_SOLO_KERNEL(module, step)),
#define TL_SOLO_ON_DEVICE(module, step) TL_LAUNCHABLE(TL_SOLO_KERNEL(module, step)),

#define TL_DEFINE_MODULE(name, ...)                                                                          \
    enum { TL_EACH(TL_NUMBER_STEP, name, __VA_ARGS__) };                                                     \
    template <tl_dispatch dispatch> struct tl_steps_##name {                                                 \
        static __device__ __forceinline__ void run(int index, const tl_site *site, const tl_strip *strip)    \
        {                                                                                                    \
            switch (index) {                                                                                 \
                TL_EACH(TL_CASE_OF_STEP, name, __VA_ARGS__)                                                  \
            }                                                                                                \
        }                                                                                                    \
    };                                                                                                       \
    TL_GPU_CODE(                                                                                             \
        tl_gpu_module_##name, tl_steps_##name<TL_CALL_STEPS>,                                                \
        tl_steps_##name<(TL_COUNT(__VA_ARGS__) <= TL_MOST_INLINED_STEPS ? TL_INLINE_STEPS : TL_CALL_STEPS)>, \
        tl_steps_##name<TL_SCALAR_STEPS>, TL_COUNT(__VA_ARGS__),                                             \
        TL_EACH(TL_SOLO_ON_HOST, name, __VA_ARGS__), TL_EACH(TL_SOLO_ON_DEVICE, name, __VA_ARGS__))

#endif
