#ifndef TAILLOOP_PLANNER_HALO_H
#define TAILLOOP_PLANNER_HALO_H

#include "body.h"

/* The cheapest halo in which the body does several iterations, if that beats its launches as they are. */
tl_obstacle tl_find_deep_halo(const tl_schedule *schedule, const tl_body *body, tl_halo *best);
tl_status tl_adopt_halo(tl_schedule *schedule, const tl_op *op, const tl_halo *halo);

#endif
