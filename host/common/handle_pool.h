/* Memory for handles. An address is never used twice, and reads as zeros once it is given back, so a
 * destroyed handle is an error, not a crash. A page whose handles have all gone takes no memory. A zeroed
 * pool is empty. */
#ifndef TAILLOOP_COMMON_HANDLE_POOL_H
#define TAILLOOP_COMMON_HANDLE_POOL_H

#include "list.h"

typedef struct tl_handle_pool {
    TL_LIST(char *) mappings;
    char *page; /* where the next handle goes, `used` bytes in */
    size_t used;
} tl_handle_pool;

/* Zeroed, or NULL with the error set. */
void *tl_take_handle(tl_handle_pool *pool, size_t bytes);
void tl_give_back_handle(void *handle, size_t bytes);
void tl_free_handle_pool(tl_handle_pool *pool);

#endif
