/* One V-cycle of semicoarsening multigrid, from a zero guess. It is symmetric, so it can precondition CG. */
#include "build.h"

#include <stdlib.h>

enum { RED = 0, BLACK = 1, SMALL_LEVEL = 4096, MOST_LEVELS = 3 * 31 + 1 };

/* Halves the axis with the finest spacing, where points are most strongly coupled. A level is smoothed only
 * once the spacing has grown, so an even grid is smoothed once for each halving of all its axes. On a tie x
 * goes last, as its transfers do not vectorise and the level is smallest then. */
void tl_solve_plan_levels(tl_solver *solver)
{
    solve_level *levels = tl_solve_allocate(solver, MOST_LEVELS, sizeof *levels);
    if (!levels)
        return;
    levels[0] = solver->levels[0];
    free(solver->levels);
    solver->levels = levels;

    double spacing[3] = {solver->spacing[0], solver->spacing[1], solver->spacing[2]}, smoothed = 0;
    for (solve_level *level = levels;; level++) {
        const int64_t *count = level->grid.count;
        level->axis = NO_AXIS;
        for (int axis = 0; axis < 3; axis++)
            if (count[axis] > 1 && (level->axis == NO_AXIS || spacing[axis] <= spacing[level->axis]))
                level->axis = axis;
        level->sweeps = 2;
        if (level->axis == NO_AXIS)
            return;
        if ((double)count[0] * (double)count[1] * (double)count[2] > SMALL_LEVEL)
            level->sweeps = spacing[level->axis] > 1.3 * smoothed;
        if (level->sweeps)
            smoothed = spacing[level->axis];
        spacing[level->axis] *= 2;
        level[1].grid = level->grid;
        level[1].grid.count[level->axis] = (count[level->axis] + 1) / 2;
        solver->level_count++;
    }
}

void tl_solve_prepare_levels(tl_solver *solver)
{
    if (solver->variable)
        tl_solve_coarsen_fields(solver);
    else
        tl_solve_coarsen_tables(solver);
    for (int i = 0; i < solver->level_count; i++) {
        solve_level *level = &solver->levels[i];
        level->rhs = level->correction = level->scratch = tl_solve_level_field(solver, &level->grid, 1);
        if (level->sweeps) {
            level->correction = tl_solve_level_field(solver, &level->grid, 1);
            level->scratch = tl_solve_level_field(solver, &level->grid, 1);
        }
    }
}

static void add_half_sweep(tl_solver *solver, tl_loop *loop, const solve_level *level, int parity,
                           tl_field *from, tl_field *to)
{
    tl_solve_add_wrap(solver, loop, &level->grid, from);
    ADD_STENCIL(loop, level, smooth, tl_solve_inside(&level->grid), .b = level->rhs, .v = from, .next = to,
                .parity = parity);
}

/* Red then black from a zero correction, which leaves the rest of the residual in the scratch field. */
static void add_smooth_down(tl_solver *solver, tl_loop *loop, const solve_level *level)
{
    const tl_box inside = tl_solve_inside(&level->grid);
    ADD_STENCIL(loop, level, scale, inside, .r = level->rhs, .z = level->scratch, .zero_parity = BLACK);
    for (int sweep = 0; sweep < level->sweeps; sweep++) {
        if (sweep > 0)
            add_half_sweep(solver, loop, level, RED, level->correction, level->scratch);
        add_half_sweep(solver, loop, level, BLACK, level->scratch, level->correction);
    }
    tl_solve_add_wrap(solver, loop, &level->grid, level->correction);
    ADD_STENCIL(loop, level, defect, inside, .b = level->rhs, .v = level->correction, .r = level->scratch);
}

static void add_smooth_up(tl_solver *solver, tl_loop *loop, const solve_level *level)
{
    /* Only the finest level has faces to held points, so only there would a correction at one do harm. */
    if (level == solver->levels && solver->has_held_points)
        ADD(loop, mask, tl_solve_inside(&level->grid), .sink = level->sink, .v = level->correction);
    for (int sweep = 0; sweep < level->sweeps; sweep++) {
        add_half_sweep(solver, loop, level, BLACK, level->correction, level->scratch);
        add_half_sweep(solver, loop, level, RED, level->scratch, level->correction);
    }
}

/* The next level's points and grid, counted from 0 along the halved axis as steps/transfer.h wants them. */
static tl_box transfer_box(const solve_level *level)
{
    tl_box box = tl_solve_inside(&level[1].grid);
    box.begin[level->axis]--;
    box.end[level->axis]--;
    return box;
}

static solve_grid transfer_grid(const solve_level *level)
{
    solve_grid grid = level[1].grid;
    grid.table[level->axis]++;
    return grid;
}

#define FINE(field, origin) tl_solve_shifted(solver, level->field, level->axis, origin, 2)
#define COARSE(field, origin) tl_solve_shifted(solver, field, level->axis, origin, 1)

static void add_restrict(tl_solver *solver, tl_loop *loop, const solve_level *level)
{
    tl_solve_add_wrap(solver, loop, &level->grid, level->scratch);
    tl_field *before = FINE(scratch, 0), *even = FINE(scratch, 1), *after = FINE(scratch, 2);
    tl_field *coarse = COARSE(level[1].rhs, 1);
    if (solver->variable)
        ADD(loop, restrict_variable, transfer_box(level), .before = before, .even = even, .after = after,
            .coarse = coarse, .weights = COARSE(level->weights, 1), .weights_before = level->weights);
    else
        ADD(loop, restrict_constant, transfer_box(level), .before = before, .even = even, .after = after,
            .coarse = coarse, .weights = level->weights, .grid = transfer_grid(level));
}

static void add_interpolate(tl_solver *solver, tl_loop *loop, const solve_level *level)
{
    tl_solve_add_wrap(solver, loop, &level[1].grid, level[1].correction);
    tl_field *even = FINE(correction, 1), *after = FINE(correction, 2);
    tl_field *coarse = COARSE(level[1].correction, 1), *next = COARSE(level[1].correction, 2);
    if (solver->variable)
        ADD(loop, interpolate_variable, transfer_box(level), .coarse = coarse, .next = next, .even = even,
            .after = after, .add = level->sweeps > 0, .weights = COARSE(level->weights, 1));
    else
        ADD(loop, interpolate_constant, transfer_box(level), .coarse = coarse, .next = next, .even = even,
            .after = after, .add = level->sweeps > 0, .weights = level->weights,
            .grid = transfer_grid(level));
}

void tl_solve_add_cycle(tl_solver *solver, tl_loop *loop)
{
    const solve_level *level = solver->levels;
    for (; level->axis != NO_AXIS; level++) {
        if (level->sweeps)
            add_smooth_down(solver, loop, level);
        add_restrict(solver, loop, level);
    }
    /* The last level is one point, which this solves. */
    ADD_STENCIL(loop, level, scale, tl_solve_inside(&level->grid), .r = level->rhs, .z = level->correction,
                .zero_parity = NO_PARITY);
    while (level != solver->levels) {
        level--;
        add_interpolate(solver, loop, level);
        add_smooth_up(solver, loop, level);
    }
}
