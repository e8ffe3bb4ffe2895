/* What TL_STEP and TL_MODULE become for a host compiler: with TL_STEPS_CPU, the loops around each body and
 * the steps' descriptions; with TL_STEPS_GPU, a module with no GPU code; with neither, only declarations. */
#ifndef TAILLOOP_DETAIL_STEP_CPU_H
#define TAILLOOP_DETAIL_STEP_CPU_H

#include <tailloop/detail/step_roles.h>

#define TL_DEFINE_MODULE(name, ...)                   \
    TL_EXTERN const tl_gpu_code tl_gpu_module_##name; \
    TL_CPU_MODULE(name, __VA_ARGS__)                  \
    TL_EMPTY_GPU_MODULE(name)                         \
    struct tl_bindings_of_##name

#ifdef TL_STEPS_GPU
#define TL_EMPTY_GPU_MODULE(name) const tl_gpu_code tl_gpu_module_##name = {0, NULL, NULL};
#else
#define TL_EMPTY_GPU_MODULE(name)
#endif

#ifndef TL_STEPS_CPU
#define TL_RUNNERS(name, ...)
#define TL_CPU_MODULE(name, ...)
#else

#ifdef __cplusplus
#error "compile the CPU half of a steps file as C"
#endif

/* No point touches what another writes, which the compilers cannot see for themselves. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#pragma STDC FP_CONTRACT OFF
#define TL_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define TL_INDEPENDENT _Pragma("GCC ivdep")
#endif

/* An entry of the step's table of declarations. */
/* clang-format off */
#define TL_TYPE_OF(type) _Generic(*(type *)0, double: TL_F64, float: TL_F32, \
    tl_complex: TL_C128, tl_complexf: TL_C64, \
    default: TL_I8 + 2 * ((sizeof(type) > 1) + (sizeof(type) > 2) + (sizeof(type) > 4)) + TL_IS_UNSIGNED(type))
/* Every choice of a _Generic must compile, so an int stands in for what cannot be compared. */
#define TL_ORDERED(type) __typeof__(_Generic(*(type *)0, tl_complex: 0, tl_complexf: 0, \
    double _Complex: 0, float _Complex: 0, default: *(type *)0))
#define TL_IS_UNSIGNED(type) ((TL_ORDERED(type))-1 > (TL_ORDERED(type))0)
#define TL_VET_FIELD(kind, where, type, name, ...) \
    _Static_assert(_Generic(*(type *)0, double _Complex: 0, float _Complex: 0, default: 1), \
                   "CUDA has no _Complex: declare " #name " as tl_complex or tl_complexf, which wrap the same memory");
#define TL_DESCRIBE_FIELD(kind, where, type, name, ...) \
    {#name, kind, TL_TYPE_OF(type), sizeof(type), offsetof(tl_bindings, name), __VA_ARGS__, 0},
#define TL_IF_POINTS_TO(name, number, type) type *: (number),
#define TL_DESCRIBE_INPUT(kind, binding, type, name) \
    {#name, kind, 0, sizeof(type), offsetof(tl_bindings, name), {{0}}, \
     _Generic((type *)0, TL_TYPES(TL_IF_POINTS_TO) TL_COMPLEX_TYPES(TL_IF_POINTS_TO) \
              long long *: TL_I64, default: 0)},
/* clang-format on */
#define TL_VET_INPUT(...)
#define TL_VET_OUTPUT(...)
#define TL_VET_COUNTER(...)
#define TL_VET_REDUCTION(...)
#define TL_DESCRIBE_OUTPUT TL_DESCRIBE_INPUT
#define TL_DESCRIBE_COUNTER(name) TL_DESCRIBE_INPUT(TL_KIND_ITERATION, , int64_t, name)
#define TL_DESCRIBE_REDUCTION(kind, name) TL_DESCRIBE_INPUT(kind, , double, name)

#define TL_ADDRESS_HERE(kind, name) (tl_local_##name + tl_origin(kind, &tl_access_##name, tl_here))
#define TL_IS_HELD(kind, name) (TL_IS_PAIR(tl_local_##name) && (kind) != TL_KIND_SCATTER && tl_unit)
#define TL_POINTER_HERE(kind, name) (TL_IS_HELD(kind, name) ? &tl_cell_##name : TL_ADDRESS_HERE(kind, name))
#define TL_LOAD_ACCESS(kind, type, name)                                                      \
    const tl_watch tl_watch_##name = tl_checked ? tl_part->watches[tl_index] : (tl_watch){0}; \
    const tl_access tl_access_##name =                                                        \
        tl_make_access(&tl_at->operands[tl_index], tl_unit, tl_checked ? &tl_watch_##name : NULL);

/* Before and after the body, for a complex field that it writes: see pairs.h. */
#define TL_HOLD_FIELD(kind, where, type, name, ...) \
    type tl_cell_##name = TL_IS_HELD(kind, name) ? *TL_ADDRESS_HERE(kind, name) : (type){0};
#define TL_HOLD_INPUT(...)
#define TL_HOLD_OUTPUT(...)
#define TL_HOLD_COUNTER(...)
#define TL_HOLD_REDUCTION(...)
#define TL_STORE_FIELD(kind, where, type, name, ...)                 \
    if (TL_IS_HELD(kind, name))                                      \
        TL_STORE_PAIR(*TL_ADDRESS_HERE(kind, name), tl_cell_##name); \
    else if (TL_IS_PAIR(tl_local_##name))                            \
        TL_STAY_SCALAR();
#define TL_STORE_INPUT(...)
#define TL_STORE_OUTPUT(...)
#define TL_STORE_COUNTER(...)
#define TL_STORE_REDUCTION(...)
#define TL_SEEK_PAIR_FIELD(kind, where, type, name, ...) || TL_IS_PAIR((type *)0)
#define TL_SEEK_PAIR_INPUT(...)
#define TL_SEEK_PAIR_OUTPUT(...)
#define TL_SEEK_PAIR_COUNTER(...)
#define TL_SEEK_PAIR_REDUCTION(...)

/* The loop over a chunk only stores its terms, so it vectorises as any other; the library folds them. */
#define TL_LOAD_LANES(kind, name) _Alignas(64) double tl_terms_##name[TL_CHUNK];
#define TL_KEEP_TERM(kind, name) tl_terms_##name[tl_n] = tl_term_##name.value;
#define TL_FOLD_TERMS(kind, name)                                               \
    tl_local_##name[tl_partial_index(&tl_at->task->box, tl_from, tl_y, tl_z)] = \
        tl_part->fold(kind, tl_terms_##name, (tl_first >> tl_coloured) % TL_LANES, tl_count);

/* A row is run chunk by chunk where it reduces. A long plain one is cut once, where its vectors become
 * aligned. */
TL_INLINE int64_t tl_end_of_run(int64_t from, int64_t end, int live, int vector)
{
    if (live)
        return (from | (TL_CHUNK - 1)) < end ? (from | (TL_CHUNK - 1)) + 1 : end;
    return vector && (from & (vector - 1)) && end - from > 192 ? (from | (vector - 1)) + 1 : end;
}

#define TL_BAND 16

/* The last four parameters are constants wherever speed matters, so each call is a loop of its own. tl_unit
 * is the doubles in a vector if all strides along x are 1, and else 0. Plain rows go in bands, so that what a
 * vector loop must work out about a run is worked out once for all its rows. */
#define TL_ROWS(name, ...)                                                                              \
    TL_INLINE void tl_rows_##name(const tl_site *tl_at, const tl_region *tl_part, int tl_unit,          \
                                  int tl_coloured, int tl_live, TL_UNUSED int tl_checked)               \
    {                                                                                                   \
        int tl_index = -1;                                                                              \
        TL_FOR(TL_LOAD, __VA_ARGS__)                                                                    \
        const tl_region tl_r = *tl_part;                                                                \
        const tl_colour tl_hue = tl_coloured ? tl_at->task->box.colour : TL_ALL_POINTS;                 \
        const int tl_plain = tl_coloured || tl_live ? 0 : tl_unit;                                      \
        for (int64_t tl_z = tl_r.begin[2]; tl_z < tl_r.end[2]; tl_z++)                                  \
            for (int64_t tl_top = tl_r.begin[1], tl_bottom; tl_top < tl_r.end[1]; tl_top = tl_bottom) { \
                tl_bottom = !tl_plain                        ? tl_top + 1                               \
                            : tl_top + TL_BAND < tl_r.end[1] ? tl_top + TL_BAND                         \
                                                             : tl_r.end[1];                             \
                for (int64_t tl_from = tl_r.begin[0], tl_to; tl_from < tl_r.end[0]; tl_from = tl_to) {  \
                    tl_to = tl_end_of_run(tl_from, tl_r.end[0], tl_live, tl_plain);                     \
                    const int64_t tl_first = tl_from + tl_off_colour(tl_hue, tl_from, tl_top, tl_z);    \
                    const int64_t tl_count = (tl_to - tl_first + tl_coloured) >> tl_coloured;           \
                    for (int64_t tl_y = tl_top; tl_y < tl_bottom; tl_y++) {                             \
                        TL_RUN(name, __VA_ARGS__)                                                       \
                    }                                                                                   \
                }                                                                                       \
            }                                                                                           \
    }

#define TL_RUN(name, ...)                                                           \
    TL_INDEPENDENT                                                                  \
    for (int64_t tl_n = 0; tl_n < tl_count; tl_n++) {                               \
        const tl_point tl_here = {tl_first + tl_n * (1 + tl_coloured), tl_y, tl_z}; \
        TL_FOR(TL_HOLD, __VA_ARGS__)                                                \
        TL_RUN_POINT(name, __VA_ARGS__)                                             \
        TL_FOR(TL_STORE, __VA_ARGS__)                                               \
        if (tl_live) {                                                              \
            TL_FOR_REDUCTIONS(TL_KEEP_TERM, __VA_ARGS__)                            \
        }                                                                           \
    }                                                                               \
    if (tl_live) {                                                                  \
        TL_FOR_REDUCTIONS(TL_FOLD_TERMS, __VA_ARGS__)                               \
    }

/* One function for an instruction set. Strided views take the general loop, and so do complex elements that
 * no variable can stand for. */
#define TL_VERSION(name, version, reduces, vector, attribute)                                           \
    attribute static void tl_##version##_##name(const tl_site *site, const tl_region *region)           \
    {                                                                                                   \
        const int coloured = site->task->box.colour != TL_ALL_POINTS, live = (reduces) && site->live;   \
        const int tl_fast = region->unit_stride && (!tl_writes_pairs_##name || site->task->separate);   \
        if (((TL_FAST_LOOPS)&TL_PLAIN_LOOP) && tl_fast && !coloured && !live)                           \
            tl_rows_##name(site, region, vector, 0, 0, 0);                                              \
        else if (((TL_FAST_LOOPS)&TL_REDUCING_LOOP) && tl_fast && !coloured && live)                    \
            tl_rows_##name(site, region, vector, 0, 1, 0);                                              \
        else if (((TL_FAST_LOOPS)&TL_COLOURED_LOOP) && tl_fast && coloured && !live)                    \
            tl_rows_##name(site, region, vector, 1, 0, 0);                                              \
        else if (((TL_FAST_LOOPS)&TL_REDUCING_LOOP) && ((TL_FAST_LOOPS)&TL_COLOURED_LOOP) && tl_fast && \
                 live)                                                                                  \
            tl_rows_##name(site, region, vector, 1, 1, 0);                                              \
        else                                                                                            \
            tl_general_##name(site, region);                                                            \
    }

#if !defined(__x86_64__) || defined(TL_STEPS_GIVEN_AS_TEXT)
#define TL_VERSIONS(name, reduces) TL_VERSION(name, portable, reduces, 2, )
#define TL_VERSION_TABLE(name) tl_portable_##name, tl_portable_##name, tl_portable_##name
#elif defined(TL_AVX2_ONLY) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TL_VERSIONS(name, reduces) TL_VERSION(name, avx2, reduces, 4, TL_FOR_AVX2)
#define TL_VERSION_TABLE(name) tl_general_##name, tl_avx2_##name, tl_avx2_##name
#else
#define TL_VERSIONS(name, reduces)                  \
    TL_VERSION(name, portable, reduces, 2, )        \
    TL_VERSION(name, avx2, reduces, 4, TL_FOR_AVX2) \
    TL_VERSION(name, avx512, reduces, 8, TL_FOR_AVX512)
#define TL_VERSION_TABLE(name) tl_portable_##name, tl_avx2_##name, tl_avx512_##name
#endif

#define TL_RUNNERS(name, ...)                                                                             \
    enum { tl_writes_pairs_##name = 0 TL_FOR(TL_SEEK_PAIR, __VA_ARGS__) };                                \
    TL_ROWS(name, __VA_ARGS__)                                                                            \
    static void tl_checked_##name(const tl_site *site, const tl_region *region)                           \
    {                                                                                                     \
        tl_rows_##name(site, region, 0, site->task->box.colour != TL_ALL_POINTS, 1, 1);                   \
    }                                                                                                     \
    __attribute__((noinline)) static void tl_general_##name(const tl_site *site, const tl_region *region) \
    {                                                                                                     \
        tl_rows_##name(site, region, 0, site->task->box.colour != TL_ALL_POINTS,                          \
                       TL_REDUCES(__VA_ARGS__) && site->live, 0);                                         \
    }                                                                                                     \
    TL_VERSIONS(name, TL_REDUCES(__VA_ARGS__))                                                            \
    static const tl_declaration *tl_declarations_##name(void)                                             \
    {                                                                                                     \
        TL_FOR(TL_VET, __VA_ARGS__)                                                                       \
        typedef struct tl_bindings_##name tl_bindings;                                                    \
        static const tl_declaration declarations[] = {TL_FOR(TL_DESCRIBE, __VA_ARGS__)};                  \
        return declarations;                                                                              \
    }                                                                                                     \
    enum { tl_declaration_count_##name = TL_COUNT(__VA_ARGS__) };

#define TL_DESCRIBE_STEP(module, step)                           \
    const tl_step tl_step_##step = {#step,                       \
                                    &tl_module_##module,         \
                                    tl_index_##step,             \
                                    tl_declaration_count_##step, \
                                    tl_declarations_##step,      \
                                    {tl_checked_##step, TL_VERSION_TABLE(step)}};

/* EmbedText.cmake defines this, and so does tl_steps_create(), which finds its steps by name. */
#ifndef TL_STEPS_TEXT
#define TL_STEPS_TEXT NULL
#endif
#ifdef TL_STEPS_GIVEN_AS_TEXT
#define TL_GIVEN_AS_TEXT 1
#define TL_OFFER_STEP(module, step) \
    __attribute__((visibility("default"))) const tl_step *const tl_offered_##step = &tl_step_##step;
#else
#define TL_GIVEN_AS_TEXT 0
#define TL_OFFER_STEP(module, step)
#endif

#define TL_CPU_MODULE(name, ...)                                                            \
    enum { TL_EACH(TL_NUMBER_STEP, name, __VA_ARGS__) };                                    \
    static const tl_module tl_module_##name = {#name, &tl_gpu_module_##name, TL_STEPS_TEXT, \
                                               TL_GIVEN_AS_TEXT};                           \
    TL_EACH(TL_DESCRIBE_STEP, name, __VA_ARGS__)                                            \
    TL_EACH(TL_OFFER_STEP, name, __VA_ARGS__)

#endif
#endif
