/* The cpu engine's batch: groups that have been queued, and will cross the grid together in one sweep. */
#ifndef TAILLOOP_ENGINES_BATCH_H
#define TAILLOOP_ENGINES_BATCH_H

#include "compiled/scope.h"
#include "cpu_side.h"

#include <stdatomic.h>

enum { TL_BATCH_GROUPS = 128 };

/* A group in one iteration. Along each axis it stays `skew` points behind the edge of a tile, which is enough
 * for all that it depends on to be done. */
typedef struct tl_entry {
    _Alignas(64) int32_t group;
    int32_t depth; /* of its loop, if it repeats */
    int64_t skew[3];
    tl_frame frame;
} tl_entry;

typedef struct tl_cpu_task {
    tl_cpu_function *run;
    int unit_stride;
} tl_cpu_task;

/* How far the batch's reads [0] and writes [1] of one buffer reach behind and ahead of a tile's edge. */
typedef struct tl_front {
    uint64_t batch;
    int64_t behind[2][3], ahead[2][3];
} tl_front;

typedef struct tl_seam {
    _Alignas(64) atomic_uint arrivals;
} tl_seam;

typedef struct tl_batch {
    const tl_executable *executable;
    const tl_cpu_task *tasks;
    tl_group_function *const *compiled; /* which take their place, unless it is NULL */
    void *loaded;                       /* their shared object */
    tl_fold_function *fold;
    tl_front *fronts; /* for each space */
    tl_seam *seams;   /* for each thread */
    int threads;
    size_t slot_bytes, iteration_bytes; /* the parts of a frame that this program uses */

    uint64_t number;
    int32_t count, task_count, repeats;
    int64_t work, point_bytes;
    const tl_outline *largest;
    tl_box hull;
    int64_t skew[3]; /* the greatest */

    /* Set for the sweep. */
    int axis, parts;
    atomic_int next_part;
    int64_t tile[3]; /* 0 for no tiling */
    tl_entry entries[TL_BATCH_GROUPS];
} tl_batch;

/* False if the group cannot join, and the batch must be run first. An empty batch takes any. */
bool tl_batch_add(tl_batch *batch, int32_t group, int32_t depth, const tl_frame *frame);

/* The axis that is shared out among threads, and the number of threads that this much work is worth. */
int tl_split_axis(const tl_box *bounds, int threads);
int tl_parts_for(const tl_box *bounds, int axis, int threads, int64_t work);

/* Runs the batch, and empties it. */
void tl_sweep(tl_batch *batch);

/* These give the batch compiled code, if the executable's mode asks for it now. */
tl_status tl_compile_before_run(tl_executable *executable, tl_batch *batch);
void tl_compile_if_it_repays(tl_executable *executable, tl_batch *batch);

int tl_widest_vectors(void);
tl_fold_function *tl_fold_for(int vector_bits);

#endif
