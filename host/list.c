/* Growable arrays. */
#include "list.h"

#include <stdlib.h>
#include <string.h>

static tl_status out_of_memory(size_t bytes)
{
    return tl_fail(TL_ERROR_MEMORY, "out of host memory: could not allocate %zu bytes", bytes);
}

void *tl_zeroed(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        out_of_memory(count * size);
    return memory;
}

/* `items` is the address of a pointer of any type, hence the copies. */
tl_status tl_list_extend(void *items, int32_t *count, int32_t *capacity, size_t more, size_t size)
{
    char *memory;
    memcpy(&memory, items, sizeof memory);
    const size_t needed = (size_t)*count + more;
    if (more > INT32_MAX || needed > INT32_MAX)
        return tl_fail(TL_ERROR_MEMORY, "the loop is too large: one of its tables passes 2^31 entries");
    if (!memory || needed > (size_t)*capacity) {
        const size_t grown = needed < INT32_MAX / 2 - 4 ? 2 * needed + 4 : INT32_MAX;
        memory = realloc(memory, grown * size);
        if (!memory)
            return out_of_memory(grown * size);
        memcpy(items, &memory, sizeof memory);
        *capacity = (int32_t)grown;
    }
    memset(memory + (size_t)*count * size, 0, more * size);
    *count = (int32_t)needed;
    return TL_OK;
}
