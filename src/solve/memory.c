/* What a solver's fields will take, known before any is made. */
#include "build.h"

#include <inttypes.h>
#include <stdio.h>

static double points_of(const solve_level *level)
{
    const tl_shape shape = tl_solve_shape(&level->grid, 1);
    return (double)shape.x * (double)shape.y * (double)shape.z;
}

static double values_needed(const tl_solver *solver, bool f_is_array)
{
    const int operator_fields = solver->variable ? solver->levels->grid.axes + 1 : 0;
    /* While the operator is made from k and c, they take the place of the work fields. */
    const int passing = solver->variable && solver->method->work_fields < 2 ? 2 : solver->method->work_fields;
    const int weights = solver->options.precision == TL_F32 ? 2 : 1;
    double values = points_of(solver->levels) * (1 + passing + f_is_array + operator_fields);
    for (int i = 1; i < solver->level_count; i++) {
        const solve_level *level = &solver->levels[i];
        values +=
            points_of(level) * ((level->sweeps ? 3 + operator_fields : 1) + (solver->variable ? weights : 0));
    }
    return values;
}

void tl_solve_check_memory(tl_solver *solver, bool f_is_array)
{
    if (FAILED)
        return;
    const bool single = solver->options.precision == TL_F32;
    const double bytes = values_needed(solver, f_is_array) * (single ? 4 : 8), gibibyte = 1 << 30;
    if (bytes <= solver->free_memory)
        return;
    char depth[32] = "";
    if (solver->levels->grid.axes == 3)
        (void)snprintf(depth, sizeof depth, "x%" PRId64, solver->points[2]);
    tl_solve_fail(solver, TL_ERROR_MEMORY,
                  "not enough memory: a %" PRId64 "x%" PRId64
                  "%s grid needs %.1f GiB with %s in %s, and %.1f GiB are free",
                  solver->points[0], solver->points[1], depth, bytes / gibibyte,
                  tl_method_name(solver->options.method), single ? "f32" : "f64",
                  solver->free_memory / gibibyte);
}
