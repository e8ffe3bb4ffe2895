/* The macros behind TL_STEP that the CPU and the GPU share.
 *
 * A declaration such as TL_READ(...) is a tuple whose first member is its class: _FIELD, _INPUT, _OUTPUT,
 * _COUNTER or _REDUCTION. TL_FOR(ROLE, declarations...) expands ROLE_CLASS(rest of the tuple) for each, so
 * this file is a table of roles by classes. */
#ifndef TAILLOOP_DETAIL_STEP_ROLES_H
#define TAILLOOP_DETAIL_STEP_ROLES_H

#include <tailloop/detail/complex.h>
#include <tailloop/detail/each.h>

/* The GPU half of a build without CUDA is C, and holds no arithmetic. */
#if (defined(__FAST_MATH__) || __FINITE_MATH_ONLY__) && \
    (defined(TL_STEPS_CPU) || (defined(TL_STEPS_GPU) && defined(__cplusplus)))
#error "fast maths changes the bits of a step: compile steps files without it"
#endif

#define TL_FOR(role, ...) TL_EACH(TL_PLAY, role, __VA_ARGS__)
#define TL_PLAY(role, declaration) TL_PLAY_TUPLE(role, TL_UNPACK declaration)
#define TL_PLAY_TUPLE(...) TL_PLAY_CLASS(__VA_ARGS__)
#define TL_PLAY_CLASS(role, class, ...) role##class(__VA_ARGS__)

/* Pads a field's reach to three axes. `where` is near for TL_AT and any for TL_ELEMENT. */
#define TL_FIELD_IS(...) TL_FIELD_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0)
#define TL_FIELD_PADDED(kind, where, type, name, x0, x1, y0, y1, z0, z1, ...) \
    (_FIELD, kind, where, type, name, {{x0, x1}, {y0, y1}, {z0, z1}})

#define TL_UNUSED __attribute__((unused))

/* A member of the struct that TL_ADD_STEP fills. */
#define TL_BIND_FIELD(kind, where, type, name, ...) tl_field *name;
#define TL_BIND_INPUT(kind, binding, type, name) binding name;
#define TL_BIND_OUTPUT TL_BIND_INPUT
#define TL_BIND_COUNTER(name) tl_loop *name;
#define TL_BIND_REDUCTION(kind, name) tl_scalar *name;

/* Parameters of the body. */
#define TL_TAKE_FIELD(kind, where, type, name, ...) \
    , TL_UNUSED type *tl_##where##_##name, TL_UNUSED const tl_access tl_access_##name
#define TL_TAKE_INPUT(kind, binding, type, name) , TL_UNUSED const type name
#define TL_TAKE_OUTPUT(kind, binding, type, name) , TL_UNUSED type *const name
#define TL_TAKE_COUNTER(name) , TL_UNUSED const int64_t name
#define TL_TAKE_REDUCTION(kind, name) , TL_UNUSED tl_term *tl_term_##name

/* Locals that are set once, before the loop over points, from operand tl_index of the site tl_at. */
#define TL_LOAD_FIELD(kind, where, type, name, ...)                            \
    type *const tl_local_##name = (type *)tl_field_address(tl_at, ++tl_index); \
    TL_LOAD_ACCESS(kind, type, name)
#define TL_LOAD_INPUT(kind, binding, type, name) \
    const type tl_local_##name = *(const type *)tl_input_address(tl_at, ++tl_index, kind, TL_IS_SMALL(type));
#define TL_IS_SMALL(type) (sizeof(type) <= TL_SMALL_VALUE && __alignof__(type) <= __alignof__(int64_t))
#define TL_LOAD_OUTPUT(kind, binding, type, name) \
    type *const tl_local_##name = (type *)tl_at->operands[++tl_index].address;
#define TL_LOAD_COUNTER(name) const int64_t tl_local_##name = tl_iteration_number(tl_at, ++tl_index);
#define TL_LOAD_REDUCTION(kind, name)                                                     \
    double *const tl_local_##name = tl_at->partials + tl_at->operands[++tl_index].offset; \
    TL_LOAD_LANES(kind, name)

/* Arguments of the body at the point tl_here. */
#define TL_GIVE_FIELD(kind, where, type, name, ...) , TL_POINTER_HERE(kind, name), tl_access_##name
#define TL_GIVE_INPUT(kind, binding, type, name) , tl_local_##name
#define TL_GIVE_OUTPUT TL_GIVE_INPUT
#define TL_GIVE_COUNTER(name) , tl_local_##name
#define TL_GIVE_REDUCTION(kind, name) , &tl_term_##name

/* TL_FOR_REDUCTIONS(macro, declarations...) expands macro(kind, name) for the reductions alone. */
#define TL_FOR_REDUCTIONS(macro, ...) TL_EACH(TL_PICK, macro, __VA_ARGS__)
#define TL_PICK(macro, declaration) TL_PICK_TUPLE(macro, TL_UNPACK declaration)
#define TL_PICK_TUPLE(...) TL_PICK_CLASS(__VA_ARGS__)
#define TL_PICK_CLASS(macro, class, ...) TL_PICK##class(macro, __VA_ARGS__)
#define TL_PICK_FIELD(...)
#define TL_PICK_INPUT(...)
#define TL_PICK_OUTPUT(...)
#define TL_PICK_COUNTER(...)
#define TL_PICK_REDUCTION(macro, kind, name) macro(kind, name)

#define TL_OPEN_TERM(kind, name) tl_term tl_term_##name = {kind, 0, tl_identity(kind)};
#define TL_OR_TRUE(kind, name) || 1
#define TL_REDUCES(...) (0 TL_FOR_REDUCTIONS(TL_OR_TRUE, __VA_ARGS__))

/* Runs the body at tl_here, and leaves what it gave to each reduction in tl_term_NAME. */
#define TL_RUN_POINT(name, ...)                  \
    TL_FOR_REDUCTIONS(TL_OPEN_TERM, __VA_ARGS__) \
    tl_body_##name(tl_here TL_FOR(TL_GIVE, __VA_ARGS__));

#define TL_BODY(name, ...) \
    TL_INLINE void tl_body_##name(TL_UNUSED const tl_point tl_here TL_FOR(TL_TAKE, __VA_ARGS__))

/* The braces that follow TL_STEP become the body's definition. TL_RUNNERS is the loop around it. */
#define TL_DEFINE_STEP(name, ...)            \
    TL_EXTERN const tl_step tl_step_##name;  \
    TL_BINDINGS_AND_BODY(name, __VA_ARGS__); \
    TL_RUNNERS(name, __VA_ARGS__)            \
    TL_BODY(name, __VA_ARGS__)

/* The same with no loop and no description. */
#define TL_DEFINE_BODY(name, ...) TL_BINDINGS_AND_BODY(name, __VA_ARGS__)
#define TL_BINDINGS_AND_BODY(name, ...) \
    struct tl_bindings_##name {         \
        TL_FOR(TL_BIND, __VA_ARGS__)    \
    };                                  \
    TL_BODY(name, __VA_ARGS__)

#define TL_NUMBER_STEP(module, step) tl_index_##step,

#define TL_ACCESS(where, name, x, y, z, component, ...)                                                 \
    tl_##where##_##name[tl_offset(&tl_access_##name, tl_here, (int64_t)(x), (int64_t)(y), (int64_t)(z), \
                                  (int64_t)(component))]

/* What one point gives to a reduction. Once the body is inlined, only `value` is left of it. */
typedef struct tl_term {
    tl_kind kind;
    int given;
    double value;
} tl_term;

TL_INLINE void tl_add_to_term(tl_term *term, double value)
{
    term->value = term->given ? tl_combine(term->kind, term->value, value) : value;
    term->given = 1;
}

typedef struct tl_access {
    int64_t x, y, z, component; /* strides */
    const tl_watch *watch;      /* a constant NULL, except on the serial engine */
} tl_access;

TL_INLINE int64_t tl_offset(const tl_access *access, TL_UNUSED tl_point here, int64_t x, int64_t y, int64_t z,
                            int64_t component)
{
#ifdef TL_STEPS_CPU
    /* With no short circuit, the whole test of a fixed offset moves out of the loop over points. */
    const tl_watch *watch = access->watch;
    if (watch && (watch->always | (x < watch->low[0]) | (x > watch->high[0]) | (y < watch->low[1]) |
                  (y > watch->high[1]) | (z < watch->low[2]) | (z > watch->high[2]) |
                  (component < watch->low[3]) | (component > watch->high[3])))
        return watch->visit(watch->watcher, here, x, y, z, component);
#endif
    return x * access->x + y * access->y + z * access->z + component * access->component;
}

/* Whether a step to the next point is a step to the next element. */
TL_INLINE int tl_follows_point(tl_kind kind)
{
    return kind == TL_KIND_READ || kind == TL_KIND_WRITE || kind == TL_KIND_UPDATE;
}

TL_INLINE int64_t tl_origin(tl_kind kind, const tl_access *access, tl_point here)
{
    if (!tl_follows_point(kind) && !TL_CHANGES_GRID(kind))
        return 0;
    return tl_centre(kind, here.x) * access->x + tl_centre(kind, here.y) * access->y +
           tl_centre(kind, here.z) * access->z;
}

TL_INLINE tl_access tl_make_access(const tl_operand *operand, int unit_stride, const tl_watch *watch)
{
    const tl_access access = {unit_stride ? 1 : operand->stride[0], operand->stride[1], operand->stride[2],
                              operand->stride[3], watch};
    return access;
}

#ifdef TL_STEPS_CPU
#define TL_IS_RESOLVED(site) 0
#else
#define TL_IS_RESOLVED(site) ((site)->resolved)
#endif

TL_INLINE tl_word tl_word_of(const tl_site *site, int index)
{
    if (site->ordered)
        return site->ordered[index];
    return site->words[index];
}

TL_INLINE void *tl_field_address(const tl_site *site, int index)
{
    if (TL_IS_RESOLVED(site))
        return tl_word_of(site, index).field;
    const tl_operand *operand = &site->operands[index];
    int32_t buffer = operand->field;
    if (operand->swapped) {
        TL_ROLLED
        for (int32_t turn = 0; turn < site->turns; turn++)
            buffer = site->permutation[buffer];
        buffer = site->frame->slot[buffer];
    }
    return (char *)site->buffers[buffer] + operand->offset;
}

TL_INLINE const void *tl_input_address(const tl_site *site, int index, tl_kind kind, int small)
{
    const tl_operand *operand = &site->operands[index];
    if (kind == TL_KIND_VALUE && small)
        return operand->value;
    return kind == TL_KIND_SCALAR ? operand->address : (const void *)(site->constants + operand->offset);
}

TL_INLINE int64_t tl_iteration_number(const tl_site *site, int index)
{
    if (TL_IS_RESOLVED(site))
        return tl_word_of(site, index).iteration;
    const int64_t depth = site->operands[index].offset;
    return site->frame->iteration[depth] + (depth == site->depth ? site->repeat : 0);
}

/* Where the chunk that holds a point keeps its partial result. */
TL_INLINE int64_t tl_partial_index(const tl_box *box, int64_t x, int64_t y, int64_t z)
{
    const int64_t first = box->begin[0] / TL_CHUNK, chunks = (box->end[0] - 1) / TL_CHUNK - first + 1;
    const int64_t row = (z - box->begin[2]) * (box->end[1] - box->begin[1]) + (y - box->begin[1]);
    return row * chunks + x / TL_CHUNK - first;
}

/* 1 if point x of this row is not of the colour, and else 0. */
TL_INLINE int64_t tl_off_colour(tl_colour colour, int64_t x, int64_t y, int64_t z)
{
    return colour == TL_ALL_POINTS ? 0 : (x + y + z + (colour == TL_BLACK)) & 1;
}

#endif
