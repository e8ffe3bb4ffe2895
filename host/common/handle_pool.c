#include "handle_pool.h"

#include "error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A page begins with the number of its handles, plus 1 while it is being filled. */
enum { MAPPING_BYTES = 1 << 20, HEADER_BYTES = sizeof(int64_t) };

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static int64_t *header_of(char *inside)
{
    return (int64_t *)(void *)(inside - (uintptr_t)inside % page_bytes());
}

static void leave_page(char *inside)
{
    if (--*header_of(inside) == 0)
        madvise(header_of(inside), page_bytes(), MADV_DONTNEED);
}

static tl_status turn_page(tl_handle_pool *pool)
{
    char *next = pool->page ? pool->page + page_bytes() : NULL;
    if (!next || next == TL_LAST(pool->mappings) + MAPPING_BYTES) {
        TL_TRY(TL_EXTEND(pool->mappings, 1));
        next = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (next == MAP_FAILED) {
            pool->mappings.count--;
            return TL_FAIL(TL_ERROR_MEMORY, "out of host memory for handles");
        }
        TL_LAST(pool->mappings) = next;
    }
    if (pool->page)
        leave_page(pool->page);
    pool->page = next;
    pool->used = HEADER_BYTES;
    *header_of(next) = 1;
    return TL_OK;
}

void *tl_take_handle(tl_handle_pool *pool, size_t bytes)
{
    if ((!pool->page || pool->used + bytes > page_bytes()) && turn_page(pool) != TL_OK)
        return NULL;
    ++*header_of(pool->page);
    pool->used += bytes;
    return pool->page + pool->used - bytes;
}

void tl_give_back_handle(void *handle, size_t bytes)
{
    memset(handle, 0, bytes);
    leave_page(handle);
}

void tl_free_handle_pool(tl_handle_pool *pool)
{
    for (int32_t i = 0; i < pool->mappings.count; i++)
        munmap(pool->mappings.items[i], MAPPING_BYTES);
    free(pool->mappings.items);
}
