/* An axis of a picture: where a value lies on it, and round values to label. */
#ifndef TAILLOOP_FILES_SCALE_H
#define TAILLOOP_FILES_SCALE_H

#include "format.h"

enum { MOST_TICKS = 24 };

typedef struct {
    double low;
    double high;
    bool logarithmic;
    int tick_count;
    double ticks[MOST_TICKS];
    int digits; /* enough to tell the ticks apart */
} scale;

/* Covers `low` to `high` with at most about `ticks` ticks, no closer than `least_step`. An empty or reversed
 * range is widened. */
scale scale_linear(double low, double high, int ticks, double least_step);
scale scale_logarithmic(double low, double high, int ticks);

/* 0 at the low end and 1 at the high end; not finite for a value that the scale cannot show. */
double scale_share(const scale *axis, double value);

short_text scale_label(const scale *axis, int tick);

#endif
