/* The accelerated pseudo-transient method: u follows a damped wave equation in pseudo-time to its steady
 * state.
 *
 *     next = u + step (f - A u) / diagonal + inertia (u - previous)
 *
 * With the scaled operator's eigenvalues between m and M, the step and inertia below damp all of them alike,
 * by (sqrt M - sqrt m) / (sqrt M + sqrt m) an iteration (Frankel, 1950). */
#include "build.h"

static void prepare(tl_solver *solver)
{
    solver->next = tl_solve_level_field(solver, &solver->levels->grid, 1);
}

static void iterate(tl_solver *solver, tl_loop *entry, tl_loop *loop)
{
    const solve_level *level = solver->levels;
    /* No eigenvalue exceeds 2. The margin keeps one at 2 from being a double root, which would first grow. */
    const double least = tl_solve_least_eigenvalue(solver), low = sqrt(least), high = sqrt(2 + least);
    const double step = 4 / ((high + low) * (high + low)), damping = (high - low) / (high + low);

    ADD(entry, copy, tl_solve_with_ghosts(&level->grid), .from = solver->u, .out = solver->next);
    tl_solve_add_first_check(solver, entry);

    tl_solve_add_wrap(solver, loop, &level->grid, solver->u);
    ADD_STENCIL(loop, level, sweep, tl_solve_inside(&level->grid), SOURCES, .u = solver->u,
                .next = solver->next, .step = step, .inertia = damping * damping, .change = SCALAR(change));
    TRY(tl_loop_swap(loop, solver->u, solver->next));
    tl_solve_add_checks(solver, loop);
}

const solve_method tl_solve_pt = {.work_fields = 1, .prepare = prepare, .iterate = iterate};
