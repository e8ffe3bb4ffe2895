/* Jacobi:  next = u + (f - A u) / diagonal. */
#include "build.h"

static void prepare(tl_solver *solver)
{
    solver->next = tl_solve_level_field(solver, &solver->levels->grid, 1);
}

/* Whether every free point has the same stencil. */
static bool is_uniform(const tl_solver *solver)
{
    const solve_grid *grid = &solver->levels->grid;
    for (int side = 0; side < 2 * grid->axes; side++)
        if (tl_solve_side_resistance(solver, (tl_side)side) >= 0 ||
            (grid->periodic[side / 2] && grid->count[side / 2] == 1))
            return false;
    return !solver->variable;
}

static void add_average(tl_solver *solver, tl_loop *loop)
{
    const solve_grid *grid = &solver->levels->grid;
    solve_weights weights = {.source = 0};
    double diagonal = grid->c;
    for (int axis = 0; axis < grid->axes; axis++) {
        weights.along[axis] = tl_solve_side_face(solver, (tl_side)(2 * axis), solver->most_k);
        diagonal += 2 * weights.along[axis];
    }
    for (int axis = 0; axis < grid->axes; axis++)
        weights.along[axis] /= diagonal;
    weights.source = 1 / diagonal;

    const tl_box inside = tl_solve_inside(grid);
    if (solver->f_is_array)
        ADD_ONE_OF(loop, average_source_2d,
                   grid->axes == 2 ? IN_PRECISION(average_source_2d) : IN_PRECISION(average_source_3d),
                   inside, .u = solver->u, .next = solver->next, .weights = weights, .f = solver->sources[1],
                   .change = SCALAR(change));
    else
        ADD_ONE_OF(loop, average_2d, grid->axes == 2 ? IN_PRECISION(average_2d) : IN_PRECISION(average_3d),
                   inside, .u = solver->u, .next = solver->next, .weights = weights, .f = &solver->f_number,
                   .change = SCALAR(change));
}

static void iterate(tl_solver *solver, tl_loop *entry, tl_loop *loop)
{
    const solve_level *level = solver->levels;
    /* On a floating region a checkerboard flips for ever. It has no sources, so its solution is its mean. */
    if (solver->tolerance > 0 && solver->options.stop != TL_BY_COUNT)
        tl_solve_add_flatten(solver, entry);
    ADD(entry, copy, tl_solve_with_ghosts(&level->grid), .from = solver->u, .out = solver->next);
    tl_solve_add_first_check(solver, entry);

    tl_solve_add_wrap(solver, loop, &level->grid, solver->u);
    if (is_uniform(solver))
        add_average(solver, loop);
    else
        ADD_STENCIL(loop, level, sweep, tl_solve_inside(&level->grid), SOURCES, .u = solver->u,
                    .next = solver->next, .step = 1, .inertia = 0, .change = SCALAR(change));
    TRY(tl_loop_swap(loop, solver->u, solver->next));
    tl_solve_add_checks(solver, loop);
}

const solve_method tl_solve_jacobi = {.work_fields = 1, .prepare = prepare, .iterate = iterate};
