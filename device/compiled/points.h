/* The words in which generated code calls the bodies of steps, for the CPU and the GPU alike. */
#ifndef TAILLOOP_COMPILED_POINTS_H
#define TAILLOOP_COMPILED_POINTS_H

#define TL_COMPILED_PLAN
#include <compiled/scope.h>
#include <tailloop/step.h>

#ifdef __cplusplus
/* A step may spell a field's type in any way, such as long long for int64_t. */
struct tl_any_pointer {
    const void *address;
    template <typename Element> __device__ __forceinline__ operator Element *() const
    {
        return (Element *)address;
    }
};
#define TL_ANY_POINTER(address) (tl_any_pointer{address})
#define TL_LITERAL(type) type
#define TL_TYPE_OF_BINDING(step, name) decltype(((struct tl_bindings_##step *)0)->name)
#define TL_AUTO auto
#else
#define TL_ANY_POINTER(address) ((void *)(address))
#define TL_LITERAL(type) (type)
#define TL_TYPE_OF_BINDING(step, name) __typeof__(((struct tl_bindings_##step *)0)->name)
#define TL_AUTO __auto_type
#endif

/* A large plan is compiled in several parts at once, each of which defines some of its functions. */
#ifdef TL_PARTS
#define TL_BUILDS(piece) ((piece) % TL_PARTS == TL_PART)
#else
#define TL_BUILDS(piece) 1
#endif

/* A field as a body takes it: in memory, by an element and the strides from there, or in a variable. */
#define TL_IN_MEMORY(element, x, y, z, component)     \
    TL_ANY_POINTER(&(element)), TL_LITERAL(tl_access) \
    {                                                 \
        x, y, z, component, NULL                      \
    }
#define TL_IN_REGISTER(variable) TL_IN_MEMORY(variable, 0, 0, 0, 0)

#define TL_BOX(x0, x1, y0, y1, z0, z1, colour) \
    TL_LITERAL(tl_box)                         \
    {                                          \
        {x0, y0, z0}, {x1, y1, z1}, colour     \
    }
#define TL_WITHIN(index, from, to) ((index) >= (from) && (index) < (to))

/* A value that is no plain number, from its bytes. */
#define TL_VALUE_FROM(variable, step, name, count, ...) \
    const union {                                       \
        uint64_t words[count];                          \
        TL_TYPE_OF_BINDING(step, name) value;           \
    } variable = {{__VA_ARGS__}}

TL_INLINE void *tl_buffer(const tl_scope *at, int32_t field)
{
    return at->program->tables.buffers[field];
}

TL_INLINE void *tl_swapped_buffer(const tl_scope *at, int32_t field)
{
    return tl_buffer(at, at->frame->slot[field]);
}

TL_INLINE tl_index tl_lower(tl_index a, tl_index b)
{
    return a < b ? a : b;
}

TL_INLINE tl_index tl_higher(tl_index a, tl_index b)
{
    return a > b ? a : b;
}

#endif
