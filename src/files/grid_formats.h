/* The formats of write_grid.c that have files of their own. The content of each is a grid_output. */
#ifndef TAILLOOP_FILES_GRID_FORMATS_H
#define TAILLOOP_FILES_GRID_FORMATS_H

#include "output.h"
#include "writers.h"

output_writer write_vti;
double vti_bytes(const grid_output *output);

bool tiff_can_write(void);
output_writer write_tiff;
double tiff_bytes(const grid_output *output);

/* In floating point, since a size that was typed may wrap. */
static inline double grid_points(const array *grid)
{
    return (double)grid->size[0] * (double)grid->size[1] * (double)grid->size[2];
}

#endif
