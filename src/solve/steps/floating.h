/* Sums over each floating region, and shifts of each by a constant. A region is a list of short runs along x.
 * Runs are summed into groups and groups into regions, so no point's loop is long and the order is fixed. */
#ifndef SOLVE_STEPS_FLOATING_H
#define SOLVE_STEPS_FLOATING_H

#include "grid.h"

enum { RUN_X, RUN_Y, RUN_Z, RUN_LENGTH, RUN_REGION, RUN_COMPONENTS };
enum { SUM_VALUES, SUM_SIZES, SUM_POINTS, SUM_COMPONENTS };

#define RUN(component) TL_AT(runs, 0, 0, 0, component)

TL_STEP(NAMED(sum_runs), TL_READ(int64_t, runs, 0), TL_TABLE(real, v), TL_VALUE(int, v_is_array),
        TL_TABLE(real, inflow), TL_VALUE(int, with_inflow), TL_VALUE(solve_grid, grid),
        TL_WRITE(double, sums))
{
    const int64_t first = RUN(RUN_X), end = first + RUN(RUN_LENGTH), y = RUN(RUN_Y), z = RUN(RUN_Z);
    const double across = (double)TL_ELEMENT(inflow, grid.table[1] + y, 0, 0, INFLOW) +
                          TL_ELEMENT(inflow, grid.table[2] + z, 0, 0, INFLOW);
    double sum = 0, size = 0;
    for (int64_t x = first; x < end; x++) {
        const double value = TL_ELEMENT(v, x, y * v_is_array, z * v_is_array);
        const double entering = with_inflow ? across + TL_ELEMENT(inflow, x, 0, 0, INFLOW) : 0;
        sum += value + entering;
        size += fabs(value) + fabs(entering);
    }
    TL_AT(sums, 0, 0, 0, SUM_VALUES) = sum;
    TL_AT(sums, 0, 0, 0, SUM_SIZES) = size;
    TL_AT(sums, 0, 0, 0, SUM_POINTS) = (double)(end - first);
}

TL_STEP(NAMED(sum_ranges), TL_READ_RANGE(int64_t, first, 0, 1), TL_TABLE(double, parts),
        TL_WRITE(double, sums))
{
    for (int component = 0; component < SUM_COMPONENTS; component++) {
        double sum = 0;
        for (int64_t part = TL_AT(first); part < TL_AT(first, 1); part++)
            sum += TL_ELEMENT(parts, part, 0, 0, component);
        TL_AT(sums, 0, 0, 0, component) = sum;
    }
}

/* v = keep (v - its region's mean) + restore (the mean that was kept), where both factors are 0 or 1. */
TL_STEP(NAMED(shift_runs), TL_READ(int64_t, runs, 0), TL_TABLE(double, sums), TL_TABLE(double, kept),
        TL_VALUE(int, keep), TL_VALUE(int, restore), TL_SCATTER(real, v))
{
    const int64_t first = RUN(RUN_X), end = first + RUN(RUN_LENGTH), y = RUN(RUN_Y), z = RUN(RUN_Z);
    const int64_t region = RUN(RUN_REGION);
    const double wanted = restore ? TL_ELEMENT(kept, region, 0, 0, SUM_VALUES) : 0;
    const double present = keep ? TL_ELEMENT(sums, region, 0, 0, SUM_VALUES) : 0;
    const real shift = (real)((wanted - present) / TL_ELEMENT(sums, region, 0, 0, SUM_POINTS));
    for (int64_t x = first; x < end; x++)
        TL_ELEMENT(v, x, y, z) = (keep ? TL_ELEMENT(v, x, y, z) : 0) + shift;
}

#endif
