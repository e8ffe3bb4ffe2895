/* A floating region's solution is fixed only up to a constant, and exists only if its sources sum to zero. */
#include "build.h"

#include <stdlib.h>

#define BALANCE_TOLERANCE 1e-6

static void add_sums(tl_solver *solver, tl_loop *loop, tl_field *field, int is_array, bool with_inflow,
                     tl_field *sums)
{
    const solve_regions *floating = &solver->floating;
    ADD(loop, sum_runs, tl_box_1d(0, floating->run_count), .runs = floating->runs, .v = field,
        .v_is_array = is_array, .inflow = solver->table, .with_inflow = with_inflow,
        .grid = solver->levels->grid, .sums = floating->run_sums);
    ADD(loop, sum_ranges, tl_box_1d(0, floating->group_count), .first = floating->first_run,
        .parts = floating->run_sums, .sums = floating->group_sums);
    ADD(loop, sum_ranges, tl_box_1d(0, floating->count), .first = floating->first_group,
        .parts = floating->group_sums, .sums = sums);
}

static void add_shift(tl_solver *solver, tl_loop *loop, tl_field *field, bool restore)
{
    const solve_regions *floating = &solver->floating;
    ADD(loop, shift_runs, tl_box_1d(0, floating->run_count), .runs = floating->runs, .sums = floating->sums,
        .kept = floating->kept, .keep = 1, .restore = restore, .v = field);
}

void tl_solve_add_keep_means(tl_solver *solver, tl_loop *loop)
{
    if (solver->floating.count > 0)
        add_sums(solver, loop, solver->u, 1, false, solver->floating.kept);
}

void tl_solve_add_restore_means(tl_solver *solver, tl_loop *loop)
{
    if (solver->floating.count == 0)
        return;
    add_sums(solver, loop, solver->u, 1, false, solver->floating.sums);
    add_shift(solver, loop, solver->u, true);
    /* Otherwise pt would take the shift for a velocity. */
    if (solver->options.method == TL_METHOD_PT)
        add_shift(solver, loop, solver->next, true);
}

void tl_solve_add_flatten(tl_solver *solver, tl_loop *loop)
{
    const solve_regions *floating = &solver->floating;
    if (floating->count > 0)
        ADD(loop, shift_runs, tl_box_1d(0, floating->run_count), .runs = floating->runs,
            .sums = floating->kept, .kept = floating->kept, .keep = 0, .restore = 1, .v = solver->u);
}

void tl_solve_add_remove_means(tl_solver *solver, tl_loop *loop, tl_field *field, bool with_inflow)
{
    if (solver->floating.count == 0)
        return;
    add_sums(solver, loop, field, 1, with_inflow, solver->floating.sums);
    add_shift(solver, loop, field, false);
}

static solve_point_name name_region(tl_solver *solver, int64_t region)
{
    const int64_t count = solver->floating.run_count;
    int64_t *runs = tl_solve_allocate(solver, (size_t)count * RUN_COMPONENTS, sizeof *runs);
    TRY(tl_field_download(solver->floating.runs, runs, (size_t)count * RUN_COMPONENTS * sizeof *runs));
    int64_t point[3] = {0}, run = 0;
    while (runs && !FAILED && runs[RUN_REGION * count + run] != region)
        run++;
    for (int axis = 0; runs && axis < 3; axis++)
        point[axis] = runs[(RUN_X + axis) * count + run] - solver->offset[axis];
    free(runs);
    return tl_solve_name_point(solver, point);
}

/* Returns whether any region has a remainder to take out. */
static bool check_sums(tl_solver *solver, const double *sums)
{
    const int64_t count = solver->floating.count;
    const double volume = solver->spacing[0] * solver->spacing[1] * solver->spacing[2];
    bool remainder = false;
    for (int64_t region = 0; region < count && !FAILED; region++) {
        const double sum = sums[SUM_VALUES * count + region], size = sums[SUM_SIZES * count + region];
        remainder |= sum != 0;
        if (fabs(sum) > BALANCE_TOLERANCE * size)
            REFUSE("the problem has no solution: the region around %s floats (it has no held point, wall, "
                   "convective "
                   "side or c), and its sources sum to %g, not 0",
                   name_region(solver, region).text, sum * volume);
    }
    for (int64_t region = 0; region < count && !FAILED; region++)
        if (solver->options.method == TL_METHOD_JACOBI && sums[SUM_SIZES * count + region] > 0)
            REFUSE("jacobi cannot converge on the floating region around %s, which has sources: use mgcg",
                   name_region(solver, region).text);
    return remainder;
}

void tl_solve_balance_sources(tl_solver *solver)
{
    const size_t count = (size_t)solver->floating.count * SUM_COMPONENTS;
    if (count == 0)
        return;
    tl_loop *once = tl_solve_open(solver);
    add_sums(solver, once, solver->sources[solver->f_is_array], solver->f_is_array, true,
             solver->floating.sums);
    tl_solve_close(solver, once, NULL);
    double *sums = tl_solve_allocate(solver, count, sizeof *sums);
    TRY(tl_field_download(solver->floating.sums, sums, count * sizeof *sums));
    if (sums && !FAILED && check_sums(solver, sums)) {
        /* Each region has a remainder of its own, so a number no longer does. */
        if (!solver->f_is_array) {
            tl_solve_make_source_array(solver);
            TRY(tl_field_fill(solver->sources[1], solver->f_number));
            solver->f_is_array = 1;
        }
        once = tl_solve_open(solver);
        add_shift(solver, once, solver->sources[1], false);
        tl_solve_close(solver, once, NULL);
    }
    free(sums);
}
