/* Turns the labels of a scan into conductivities, as --k-map asks. */
#ifndef TAILLOOP_FILES_LEVELS_H
#define TAILLOOP_FILES_LEVELS_H

#include "array.h"
#include "notices.h"

enum { MOST_LEVELS = 1024 };

/* A colour is the level 0xRRGGBB. */
typedef struct {
    double low, high, k;
} level;

/* The later entry wins, and the rest become 0. Warns of entries that match nothing, and of colours left out.
 */
void levels_apply(const level *levels, size_t count, bool are_colours, array *grid, notice_list *notices);

#endif
