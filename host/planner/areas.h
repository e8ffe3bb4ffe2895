#ifndef TAILLOOP_PLANNER_AREAS_H
#define TAILLOOP_PLANNER_AREAS_H

#include "body.h"

/* Finds the margins of a halo whose groups and depth are set, and leaves in each area's size its ratio to the
 * others. `body` is NULL if the launch is not to repeat. With `in_rings`, each axis on which a group
 * touches both ends of its fields becomes a ring. */
tl_obstacle tl_find_areas(const tl_schedule *schedule, const tl_body *body, bool in_rings, tl_halo *halo);

#endif
