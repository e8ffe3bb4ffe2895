/* k and the flux vector -k grad u at the points of a solution. */
#ifndef TAILLOOP_COMMAND_FLUX_H
#define TAILLOOP_COMMAND_FLUX_H

#include "files/writers.h"

#include <tailloop/solve.h>

enum { FLUX_ARRAYS = 2 };

typedef struct {
    const grid_output *u;
    tl_values k[3]; /* along each axis, in the precision of u */
    tl_boundary sides[6];
} flux_source;

/* Applies one entry of a problem's boundaries. Sides start zeroed, which is fixed. */
void flux_set_sides(flux_source *source, const tl_boundary *boundary);

/* The arrays point to `source`. k has three components if it differs between the axes, and else one. */
void flux_describe(const flux_source *source, derived_array arrays[FLUX_ARRAYS]);

#endif
