/* A solve as part of the caller's loop. */
#include "build.h"

#include <inttypes.h>

static void check_field(tl_solver *solver, const char *name, const tl_field *field)
{
    tl_field_info info = {.type = TL_F64};
    TRY(tl_field_describe(field, &info));
    const int64_t *points = solver->points;
    if (info.type != solver->options.precision || info.shape.x != points[0] || info.shape.y != points[1] ||
        info.shape.z != points[2] || info.shape.components != 1)
        REFUSE("%s must be a field of %" PRId64 "x%" PRId64 "x%" PRId64 " %s with one component", name,
               points[0], points[1], points[2], solver->options.precision == TL_F32 ? "floats" : "doubles");
}

/* A loop that stalls ends as if it had converged. Short of the caller's own tolerance that is a failure,
 * which this loop of no iterations reports by its name. */
static void add_stall_test(tl_solver *solver, tl_loop *loop)
{
    if (solver->default_tolerance || solver->options.allow_failure || solver->options.stop != TL_BY_RESIDUAL)
        return;
    tl_loop *test = MADE(tl_loop_nest(loop, "stagnated"));
    TRY(tl_loop_until(test, SCALAR(stalled),
                      (tl_stop){.max_iterations = TL_NO_ITERATIONS, .check_first = true}));
}

static tl_loop *add_solve(tl_solver *solver, tl_loop *loop, tl_field *f, tl_field *u)
{
    const tl_box whole = tl_solve_whole_box(solver);
    ADD(loop, copy, whole, .from = f, .out = solver->f_whole);
    ADD(loop, copy, whole, .from = u, .out = solver->u_whole);
    tl_solve_add_remove_means(solver, loop, solver->sources[1], true);
    tl_loop *inner = MADE(tl_loop_nest(loop, tl_method_name(solver->options.method)));
    tl_solve_describe(solver, inner, solver->options.allow_failure);
    ADD(loop, copy, whole, .from = solver->u_whole, .out = u);
    add_stall_test(solver, loop);
    return inner;
}

tl_loop *tl_solver_add_to_loop(tl_solver *solver, tl_loop *loop, tl_field *f, tl_field *u)
{
    if (tl_solve_enter(solver, __func__) != TL_OK)
        return NULL;
    if (solver->options.single_use)
        REFUSE("a solver for single use cannot go in a loop");
    if (solver->owns_context)
        REFUSE("to go in a loop, a solver must be created with that loop's context");
    if (solver->options.method == TL_METHOD_JACOBI && solver->floating.count > 0)
        REFUSE("jacobi cannot converge on a floating region with sources: use mgcg");
    check_field(solver, "f", f);
    check_field(solver, "u", u);
    tl_solve_make_source_array(solver);
    tl_loop *inner = NULL;
    if (!FAILED) {
        solver->f_is_array = 1;
        solver->has_rhs = true;
        inner = add_solve(solver, loop, f, u);
    }

    return tl_solve_leave(solver) == TL_OK ? inner : NULL;
}
