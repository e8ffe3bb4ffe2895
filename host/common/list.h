/* Growable arrays, and a table of numbers. A zeroed list is empty. */
#ifndef TAILLOOP_LIST_H
#define TAILLOOP_LIST_H

#include <tailloop/tailloop.h>

#define TL_LIST(type)            \
    struct {                     \
        type *items;             \
        int32_t count, capacity; \
    }

#define TL_ITEM_SIZE(list) sizeof(__typeof__(*(list).items))

/* Adds `more` zeroed items. Gives TL_OK or TL_ERROR_MEMORY, like the next one. */
#define TL_EXTEND(list, more) \
    tl_list_extend(&(list).items, &(list).count, &(list).capacity, more, TL_ITEM_SIZE(list))
#define TL_APPEND(list, ...) \
    (TL_EXTEND(list, 1) ? TL_ERROR_MEMORY : ((void)(TL_LAST(list) = (__VA_ARGS__)), TL_OK))
#define TL_LAST(list) ((list).items[(list).count - 1])

tl_status tl_list_extend(void *items, int32_t *count, int32_t *capacity, size_t more, size_t size);

/* A hash table from addresses to numbers. A zeroed one is empty. */
typedef struct tl_numbering {
    struct tl_numbered {
        const void *thing;
        int32_t number;
    } * slots;
    size_t count, capacity; /* a power of two */
} tl_numbering;

/* Gives -1 for a thing that has no number. */
int32_t tl_find_number(const tl_numbering *numbers, const void *thing);
tl_status tl_give_number(tl_numbering *numbers, const void *thing, int32_t number);

/* calloc that sets the error. */
void *tl_zeroed(size_t count, size_t size);

static inline int64_t tl_least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t tl_greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t tl_divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t tl_round_up(int64_t a, int64_t multiple)
{
    return tl_divide_up(a, multiple) * multiple;
}

#endif
