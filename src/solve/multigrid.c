/* One V-cycle of semicoarsening multigrid, from a zero guess. It is symmetric, so it can precondition CG. */
#include "coarsen.h"
#include "fields.h"
#include "preconditioner.h"
#include "sides.h"
#include "table.h"

#include <stdlib.h>

enum { RED = 0, BLACK = 1, SMALL_LEVEL = 4096 };

typedef struct multigrid {
    solve_preconditioner interface;
    solve_level levels[MOST_LEVELS];
} multigrid;

/* Halves the axis with the finest spacing for its k, where points are most strongly coupled. A level is
 * smoothed only once the spacing has grown, so an even grid is smoothed once for each halving of all its
 * axes. On a tie x goes last, as its transfers do not vectorise and the level is smallest then. Returns the
 * number of levels.
 */
static int plan_levels(const solve_system *system, solve_level *levels)
{
    double spacing[3] = {system->spacing[0], system->spacing[1], system->spacing[2]}, smoothed = 0;
    for (int axis = 1; axis < 3 && axis < system->a.grid.axes && system->mean_k[axis] > 0; axis++)
        spacing[axis] *= sqrt(system->mean_k[0] / system->mean_k[axis]);
    levels[0].a = system->a;
    for (solve_level *level = levels;; level++) {
        const int64_t *count = level->a.grid.count;
        level->axis = NO_AXIS;
        for (int axis = 0; axis < 3; axis++)
            if (count[axis] > 1 && (level->axis == NO_AXIS || spacing[axis] <= spacing[level->axis]))
                level->axis = axis;
        level->sweeps = 2;
        if (level->axis == NO_AXIS)
            return (int)(level - levels) + 1;
        if ((double)count[0] * (double)count[1] * (double)count[2] > SMALL_LEVEL)
            level->sweeps = spacing[level->axis] > 1.3 * smoothed;
        if (level->sweeps)
            smoothed = spacing[level->axis];
        spacing[level->axis] *= 2;
        level[1].a.grid = level->a.grid;
        level[1].a.grid.count[level->axis] = (count[level->axis] + 1) / 2;
    }
}

double tl_solve_multigrid_values(const solve_system *system)
{
    solve_level levels[MOST_LEVELS];
    const int operator_fields = system->variable ? system->a.grid.axes + 1 : 0;
    const int weights = !system->variable ? 0 : system->options.precision == TL_F32 ? 2 : 1;
    double values = 0;
    for (int i = 1, count = plan_levels(system, levels); i < count; i++)
        values += tl_solve_field_points(&levels[i].a.grid) *
                  ((levels[i].sweeps ? 3 + operator_fields : 1) + weights);
    return values;
}

/* z = r / diagonal, but 0 at the points of one parity */
static void add_scale(tl_loop *loop, const solve_system *system, const solve_level *level, tl_field *z,
                      int zero_parity)
{
    const solve_operator *a = &level->a;
    tl_loop_add_step(loop, system->steps->scale, tl_solve_inside(&a->grid),
                     &(scale_arguments){.faces = a->faces,
                                        .sink = a->sink,
                                        .grid = a->grid,
                                        .r = level->rhs,
                                        .z = z,
                                        .zero_parity = zero_parity});
}

static void add_half_sweep(tl_loop *loop, const solve_system *system, const solve_level *level, int parity,
                           tl_field *from, tl_field *to)
{
    const solve_operator *a = &level->a;
    tl_solve_add_wrap(loop, system, &a->grid, from);
    tl_loop_add_step(loop, system->steps->smooth, tl_solve_inside(&a->grid),
                     &(smooth_arguments){.faces = a->faces,
                                         .sink = a->sink,
                                         .grid = a->grid,
                                         .b = level->rhs,
                                         .v = from,
                                         .next = to,
                                         .parity = parity});
}

/* Red then black from a zero correction, which leaves the rest of the residual in the scratch field. */
static void add_smooth_down(tl_loop *loop, const solve_system *system, const solve_level *level)
{
    const solve_operator *a = &level->a;
    add_scale(loop, system, level, level->scratch, BLACK);
    for (int sweep = 0; sweep < level->sweeps; sweep++) {
        if (sweep > 0)
            add_half_sweep(loop, system, level, RED, level->correction, level->scratch);
        add_half_sweep(loop, system, level, BLACK, level->scratch, level->correction);
    }
    tl_solve_add_wrap(loop, system, &a->grid, level->correction);
    tl_loop_add_step(loop, system->steps->defect, tl_solve_inside(&a->grid),
                     &(defect_arguments){.faces = a->faces,
                                         .sink = a->sink,
                                         .grid = a->grid,
                                         .b = level->rhs,
                                         .v = level->correction,
                                         .r = level->scratch});
}

static void add_smooth_up(tl_loop *loop, const solve_system *system, const solve_level *level)
{
    for (int sweep = 0; sweep < level->sweeps; sweep++) {
        add_half_sweep(loop, system, level, BLACK, level->correction, level->scratch);
        add_half_sweep(loop, system, level, RED, level->scratch, level->correction);
    }
}

/* The next level's points and grid, counted from 0 along the halved axis as steps/transfer.h wants them. */
static tl_box transfer_box(const solve_level *level)
{
    tl_box box = tl_solve_inside(&level[1].a.grid);
    box.begin[level->axis]--;
    box.end[level->axis]--;
    return box;
}

static solve_grid transfer_grid(const solve_level *level)
{
    solve_grid grid = level[1].a.grid;
    grid.table[level->axis]++;
    return grid;
}

static void add_restrict(tl_loop *loop, const solve_system *system, const solve_level *level)
{
    const int axis = level->axis;
    tl_field *before = tl_solve_shifted(loop, level->scratch, axis, 0, 2);
    tl_field *even = tl_solve_shifted(loop, level->scratch, axis, 1, 2);
    tl_field *after = tl_solve_shifted(loop, level->scratch, axis, 2, 2);
    tl_field *coarse = tl_solve_shifted(loop, level[1].rhs, axis, 1, 1);
    tl_solve_add_wrap(loop, system, &level->a.grid, level->scratch);
    if (system->variable)
        tl_loop_add_step(
            loop, system->steps->restrict_variable, transfer_box(level),
            &(restrict_variable_arguments){.before = before,
                                           .even = even,
                                           .after = after,
                                           .coarse = coarse,
                                           .weights = tl_solve_shifted(loop, level->weights, axis, 1, 1),
                                           .weights_before = level->weights});
    else
        tl_loop_add_step(loop, system->steps->restrict_constant, transfer_box(level),
                         &(restrict_constant_arguments){.before = before,
                                                        .even = even,
                                                        .after = after,
                                                        .coarse = coarse,
                                                        .weights = level->weights,
                                                        .grid = transfer_grid(level)});
}

static void add_interpolate(tl_loop *loop, const solve_system *system, const solve_level *level)
{
    const int axis = level->axis;
    tl_field *even = tl_solve_shifted(loop, level->correction, axis, 1, 2);
    tl_field *after = tl_solve_shifted(loop, level->correction, axis, 2, 2);
    tl_field *coarse = tl_solve_shifted(loop, level[1].correction, axis, 1, 1);
    tl_field *next = tl_solve_shifted(loop, level[1].correction, axis, 2, 1);
    tl_solve_add_wrap(loop, system, &level[1].a.grid, level[1].correction);
    if (system->variable)
        tl_loop_add_step(
            loop, system->steps->interpolate_variable, transfer_box(level),
            &(interpolate_variable_arguments){.coarse = coarse,
                                              .next = next,
                                              .even = even,
                                              .after = after,
                                              .add = level->sweeps > 0,
                                              .weights = tl_solve_shifted(loop, level->weights, axis, 1, 1)});
    else
        tl_loop_add_step(loop, system->steps->interpolate_constant, transfer_box(level),
                         &(interpolate_constant_arguments){.coarse = coarse,
                                                           .next = next,
                                                           .even = even,
                                                           .after = after,
                                                           .add = level->sweeps > 0,
                                                           .weights = level->weights,
                                                           .grid = transfer_grid(level)});
}

static void add_cycle(tl_loop *loop, const solve_system *system, const solve_preconditioner *self)
{
    const solve_level *finest = ((const multigrid *)self)->levels, *level = finest;
    for (; level->axis != NO_AXIS; level++) {
        if (level->sweeps)
            add_smooth_down(loop, system, level);
        add_restrict(loop, system, level);
    }
    /* The last level is one point, which this solves. */
    add_scale(loop, system, level, level->correction, NO_PARITY);
    while (level != finest) {
        level--;
        add_interpolate(loop, system, level);
        /* Only the finest level has faces to held points, so only there would a correction at one do harm. */
        if (level == finest && system->has_held_points)
            tl_loop_add_step(loop, system->steps->mask, tl_solve_inside(&level->a.grid),
                             &(mask_arguments){.sink = level->a.sink, .v = level->correction});
        add_smooth_up(loop, system, level);
    }
}

static bool make_fields(solve_system *system, solve_level *level)
{
    level->rhs = level->correction = level->scratch = tl_solve_grid_field(system, &level->a.grid, 1);
    return level->rhs &&
           (!level->sweeps || ((level->correction = tl_solve_grid_field(system, &level->a.grid, 1)) &&
                               (level->scratch = tl_solve_grid_field(system, &level->a.grid, 1))));
}

solve_preconditioner *tl_solve_multigrid(solve_system *system)
{
    multigrid *self = tl_solve_allocate(1, sizeof *self);
    if (!self)
        return NULL;
    solve_level *levels = self->levels;
    const int count = plan_levels(system, levels);
    bool made =
        system->variable ? tl_solve_coarsen_fields(system, levels) : tl_solve_coarsen_tables(system, levels);
    for (int i = 0; made && i < count; i++)
        made = make_fields(system, &levels[i]);
    self->interface = (solve_preconditioner){
        .apply = add_cycle, .r = levels->rhs, .z = levels->correction, .spare = levels->scratch};
    if (!made)
        free(self);
    return made ? &self->interface : NULL;
}
