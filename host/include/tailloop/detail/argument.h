/* How TL_ARG and its relatives describe a kernel argument to tl_loop_add_kernel(). */
#ifndef TAILLOOP_DETAIL_ARGUMENT_H
#define TAILLOOP_DETAIL_ARGUMENT_H

#include <tailloop/types.h>

typedef enum tl_argument_kind {
    TL_ARGUMENT_END = 0,
    TL_ARGUMENT_BYTES = 1,
    TL_ARGUMENT_INTEGER = 2,
    TL_ARGUMENT_REAL = 3,
    TL_ARGUMENT_FIELD = 4,
    TL_ARGUMENT_SCALAR = 5,
    TL_ARGUMENT_ITERATION = 6,
    TL_ARGUMENT_FLAG = 7
} tl_argument_kind;

typedef struct tl_argument {
    tl_argument_kind kind;
    size_t size;
    const void *value; /* the loop itself for an iteration number; else the address of the value or handle */
} tl_argument;

#ifdef __cplusplus
#include <type_traits>

template <typename T> inline tl_argument tl_argument_from(const T &value)
{
    static_assert(!std::is_array<T>::value, "TL_ARG takes a pointer, not an array");
    const tl_argument_kind kind = std::is_same<T, tl_field *>::value    ? TL_ARGUMENT_FIELD
                                  : std::is_same<T, tl_scalar *>::value ? TL_ARGUMENT_SCALAR
                                  : std::is_floating_point<T>::value    ? TL_ARGUMENT_REAL
                                  : std::is_integral<T>::value          ? TL_ARGUMENT_INTEGER
                                                                        : TL_ARGUMENT_BYTES;
    return tl_argument{kind, sizeof(T[1]), &value};
}

#define TL_ARGUMENT(kind, value) (tl_argument{kind, 0, value})
#define TL_ARGUMENT_FROM(x) tl_argument_from(x)
#else
/* The comma turns an array into a pointer, and an array of one can be initialised from a whole struct. */
#define TL_ARRAY_OF_ONE(x) __typeof__((void)0, x)[1]
/* clang-format off */
#define TL_ARGUMENT_KIND(x) _Generic(x, \
    tl_field *: TL_ARGUMENT_FIELD, tl_scalar *: TL_ARGUMENT_SCALAR, \
    float: TL_ARGUMENT_REAL, double: TL_ARGUMENT_REAL, \
    int: TL_ARGUMENT_INTEGER, long: TL_ARGUMENT_INTEGER, long long: TL_ARGUMENT_INTEGER, \
    unsigned: TL_ARGUMENT_INTEGER, unsigned long: TL_ARGUMENT_INTEGER, unsigned long long: TL_ARGUMENT_INTEGER, \
    default: TL_ARGUMENT_BYTES)
/* clang-format on */
#define TL_ARGUMENT(kind, value) ((tl_argument){kind, 0, value})
#define TL_ARGUMENT_FROM(x) \
    ((tl_argument){TL_ARGUMENT_KIND(x), sizeof(TL_ARRAY_OF_ONE(x)), (TL_ARRAY_OF_ONE(x)){x}})
#endif

#endif
