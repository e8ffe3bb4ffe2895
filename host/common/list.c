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

static struct tl_numbered *slot_of(const tl_numbering *numbers, const void *thing)
{
    size_t at = (size_t)((uintptr_t)thing * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (numbers->capacity - 1);
    while (numbers->slots[at].thing && numbers->slots[at].thing != thing)
        at = (at + 1) & (numbers->capacity - 1);
    return &numbers->slots[at];
}

int32_t tl_find_number(const tl_numbering *numbers, const void *thing)
{
    return numbers->count && slot_of(numbers, thing)->thing ? slot_of(numbers, thing)->number : -1;
}

tl_status tl_give_number(tl_numbering *numbers, const void *thing, int32_t number)
{
    if (2 * numbers->count >= numbers->capacity) {
        tl_numbering larger = {.count = numbers->count,
                               .capacity = numbers->capacity ? 2 * numbers->capacity : 64};
        if (!(larger.slots = tl_zeroed(larger.capacity, sizeof *larger.slots)))
            return TL_ERROR_MEMORY;
        for (size_t i = 0; i < numbers->capacity; i++)
            if (numbers->slots[i].thing)
                *slot_of(&larger, numbers->slots[i].thing) = numbers->slots[i];
        free(numbers->slots);
        *numbers = larger;
    }
    *slot_of(numbers, thing) = (struct tl_numbered){thing, number};
    numbers->count++;
    return TL_OK;
}
