/* A line plot as a PNG file. Labels are ASCII. */
#ifndef TAILLOOP_FILES_PLOT_H
#define TAILLOOP_FILES_PLOT_H

#include "failure.h"

#include <stddef.h>

typedef struct {
    const char *label;
    bool logarithmic;
    bool whole;     /* ticks fall on whole numbers */
    bool from_zero; /* of a linear axis */
} plot_axis;

/* A point that the axes cannot show (not finite, or not positive on a logarithmic axis) leaves a gap. */
typedef struct {
    const char *name; /* for the legend; may be NULL */
    size_t count;
    const double *x;
    const double *y;
} plot_series;

typedef struct {
    const char *title;
    plot_axis x;
    plot_axis y;
    const plot_series *series;
    size_t series_count;
} line_plot;

bool plot_write(const char *path, const line_plot *plot);

#endif
