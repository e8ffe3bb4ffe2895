/* A copy of a loop of steps, on scratch copies of its fields and scalars. */
#ifndef TAILLOOP_HANDLES_REPLICA_H
#define TAILLOOP_HANDLES_REPLICA_H

#include "loop.h"

typedef struct tl_twins {
    void *original, *copy;
} tl_twins;

typedef struct tl_replica {
    tl_loop *loop;
    TL_LIST(tl_twins) fields, loops;
    tl_numbering numbers;
} tl_replica;

/* The replica starts zeroed, and is the caller's to free, also after a failure. */
tl_status tl_make_replica(tl_loop *loop, tl_replica *replica);
/* Gives the copies the values that the originals have. */
tl_status tl_refill_replica(const tl_replica *replica);
void tl_free_replica(tl_replica *replica);

#endif
