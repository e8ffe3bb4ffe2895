/* Periodic faces in tiles with halos.
 *
 * Along a ring of length N a window holds element i at every index i + k N, and each point runs at all those
 * indices too. That is the same computation, but a view from the far end can count as one from below 0, so
 * that a copy between the faces reaches only a few points. */
#ifndef TAILLOOP_PLANNER_RINGS_H
#define TAILLOOP_PLANNER_RINGS_H

#include "access.h"

enum { TL_HALO_TOUCHES = 256 };

typedef struct tl_halo_touch {
    int32_t group, task, field;
    tl_touch touch;
} tl_halo_touch;

/* How a halo's tasks, in their order, touch the fields that it writes. */
typedef struct tl_halo_touches {
    const tl_schedule *schedule;
    tl_halo *halo;
    int32_t count;
    tl_halo_touch items[TL_HALO_TOUCHES];
} tl_halo_touches;

/* Makes the axis a ring if it needs to be one and can, and then moves the touches of far views. */
void tl_close_ring(tl_halo_touches *all, int axis);
/* Replaces the growth and the groups' margins along a ring with the smaller ones that the core needs. Some
 * points of those areas then compute from values that are not right, and nothing reads their results. */
void tl_tighten_ring(const tl_halo_touches *all, int axis);

#endif
