/* What ghosts and periodic axes allow. A seam is where the two ends of a periodic axis meet. */
#ifndef TAILLOOP_HANDLES_EDGES_H
#define TAILLOOP_HANDLES_EDGES_H

#include "field.h"

/* The hull of a view's points, in its root's indices. */
tl_box tl_extent_of(const tl_field *view);
/* Whether a box in a root's indices includes ghosts of this axis, and it is periodic. */
bool tl_crosses_seam(const tl_field *root, const tl_box *box, int axis);

/* Of two roots that are to be swapped. */
tl_status tl_check_same_edges(const tl_field *first, const tl_field *second);
/* Refuses a view that includes periodic ghosts, which mean nothing between runs. */
tl_status tl_check_transferable(const tl_field *field);

#endif
