/* The caller's problem and options: what can be checked without reading an array, and the defaults. */
#include "build.h"

#include <inttypes.h>

#define MOST_POINTS_ON_AN_AXIS 2000000000

static bool is_held(const tl_boundary *boundary)
{
    return boundary->kind == TL_FIXED || boundary->kind == TL_FIXED_AT;
}

static void set_side(tl_solver *solver, tl_side side, const tl_boundary *boundary)
{
    solver->sides[side] = *boundary;
    int kept = 0;
    for (int i = 0; i < 6; i++)
        if (solver->side_order[i] != side)
            solver->side_order[kept++] = solver->side_order[i];
    solver->side_order[kept] = side;
}

static void take_boundary(tl_solver *solver, const tl_boundary *boundary, int axes)
{
    const char *name = tl_side_name(boundary->side);
    const tl_boundary_kind kind = boundary->kind;
    if (!name || (unsigned)kind > TL_PERIODIC) {
        REFUSE("a boundary has the unknown side %d or kind %d", (int)boundary->side, (int)kind);
        return;
    }
    if (boundary->side != TL_ALL_SIDES && (int)boundary->side >= 2 * axes)
        REFUSE("a 2D grid has no side %s", name);
    const double largest = solver->options.precision == TL_F32 ? FLT_MAX : DBL_MAX;
    if (kind != TL_FIXED && kind != TL_INSULATED && kind != TL_PERIODIC &&
        !(fabs(boundary->value) <= largest))
        REFUSE("the value on side %s is %g: it must be finite in the solver's precision", name,
               boundary->value);
    if (kind == TL_CONVECTIVE && !(boundary->transfer >= 0 && isfinite(boundary->transfer)))
        REFUSE("the transfer coefficient on side %s is %g: it must be finite and not negative", name,
               boundary->transfer);
    for (int side = 0; side < 2 * axes; side++)
        if (boundary->side == TL_ALL_SIDES || side == (int)boundary->side ||
            (kind == TL_PERIODIC && side / 2 == (int)boundary->side / 2))
            set_side(solver, (tl_side)side, boundary);
}

static void take_axis(tl_solver *solver, const tl_problem *problem, int axis)
{
    solve_grid *grid = &solver->levels->grid;
    const int64_t points = problem->points[axis];
    const double spacing = problem->spacing[axis];
    const tl_boundary *low = &solver->sides[2 * (size_t)axis], *high = low + 1;
    const char name = "xyz"[axis];
    if (points < 1 || points > MOST_POINTS_ON_AN_AXIS)
        REFUSE("the grid has %" PRId64 " points along %c: it needs 1 to %d", points, name,
               MOST_POINTS_ON_AN_AXIS);
    if (!(spacing > 0 && isfinite(spacing)))
        REFUSE("the spacing along %c is %g: it must be positive and finite", name, spacing);
    if ((low->kind == TL_PERIODIC) != (high->kind == TL_PERIODIC))
        REFUSE("only one of the sides %c0 and %c1 is periodic: it must be both or neither", name, name);
    if (FAILED)
        return;
    solver->points[axis] = points;
    solver->spacing[axis] = spacing;
    solver->offset[axis] = !is_held(low);
    grid->count[axis] = points - is_held(low) - is_held(high);
    grid->periodic[axis] = low->kind == TL_PERIODIC;
    if (grid->count[axis] < 1)
        REFUSE("the grid has no free point: the fixed sides hold all %" PRId64 " along %c", points, name);
}

void tl_solve_take_problem(tl_solver *solver, const tl_problem *problem)
{
    const int axes = problem->points[2] == 0 ? 2 : 3;
    solver->levels->grid = (solve_grid){.count = {1, 1, 1}, .axes = axes, .c = problem->c.number};
    solver->points[2] = 1;
    solver->spacing[2] = 1;
    for (int side = 0; side < 6; side++)
        solver->side_order[side] = (tl_side)side;
    if (problem->boundary_count > 0 && !problem->boundaries)
        REFUSE("the problem has %zu boundaries, but their list is NULL", problem->boundary_count);
    for (size_t i = 0; i < problem->boundary_count && !FAILED; i++)
        take_boundary(solver, &problem->boundaries[i], axes);
    for (int axis = 0; axis < axes; axis++)
        take_axis(solver, problem, axis);

    if (!problem->k.array)
        tl_solve_check_number(solver, "k", problem->k.number, 0);
    if (!problem->c.array)
        tl_solve_check_number(solver, "c", problem->c.number, 0);
    solver->variable = problem->k.array || problem->c.array || problem->fixed;
    solver->has_held_points = problem->fixed != NULL;
    solver->most_k = problem->k.number;
    solver->least_c = problem->c.number;

    const double longest =
        fmax((double)solver->points[0], fmax((double)solver->points[1], (double)solver->points[2]));
    tl_solve_options *options = &solver->options;
    if (options->max_iterations == 0) {
        const double per_length = options->method == TL_METHOD_JACOBI ? 20 * longest : 200;
        options->max_iterations =
            1000 + (options->method == TL_METHOD_MGCG ? 0 : (int64_t)fmin(per_length * longest, 1e18));
    }
    solver->max_iterations = options->max_iterations == TL_NO_ITERATIONS ? 0 : options->max_iterations;
}

static void check_options(tl_solver *solver, const tl_solve_options *options)
{
    if (!tl_method_name(options->method))
        REFUSE("the method %d is unknown", (int)options->method);
    if (options->precision && options->precision != TL_F64 && options->precision != TL_F32)
        REFUSE("the precision must be TL_F64 or TL_F32, not type %d", (int)options->precision);
    if (!(options->omega >= 0 && options->omega < 2))
        REFUSE("omega is %g: it must lie between 0 and 2", options->omega);
    if ((unsigned)options->stop > TL_BY_COUNT)
        REFUSE("the stop criterion %d is unknown", (int)options->stop);
    if (options->tolerance != TL_ZERO_TOLERANCE && !(options->tolerance >= 0 && isfinite(options->tolerance)))
        REFUSE("the tolerance is %g: it must be finite and not negative", options->tolerance);
    if (options->stop == TL_BY_CHANGE && options->tolerance == 0)
        REFUSE("stopping by change needs a tolerance, in the units of u");
    if (options->max_iterations < TL_NO_ITERATIONS || options->check_every < 0)
        REFUSE("max_iterations and check_every must not be negative");
    if (!(options->time_limit >= 0))
        REFUSE("the time limit is %g: it must not be negative", options->time_limit);
}

void tl_solve_take_options(tl_solver *solver, const tl_solve_options *options)
{
    static const solve_method *const methods[] = {
        [TL_METHOD_MGCG] = &tl_solve_mgcg,     [TL_METHOD_CG] = &tl_solve_cg,
        [TL_METHOD_PT] = &tl_solve_pt,         [TL_METHOD_SOR] = &tl_solve_sor,
        [TL_METHOD_JACOBI] = &tl_solve_jacobi,
    };
    tl_solve_options *ours = &solver->options;
    if (options)
        tl_solve_read_struct(solver, "tl_solve_options", ours, sizeof *ours, options);
    check_options(solver, ours);
    if (FAILED)
        return;
    solver->method = methods[ours->method];
    if (!ours->precision)
        ours->precision = TL_F64;
    solver->default_tolerance = ours->tolerance == 0;
    if (solver->default_tolerance)
        ours->tolerance = ours->precision == TL_F32 ? 1e-4 : 1e-8;
    solver->tolerance = ours->tolerance == TL_ZERO_TOLERANCE ? 0 : ours->tolerance;
    /* A sweep's residual is a pass of its own; CG has one at hand, and a change comes with the sweep. */
    const bool cheap_check =
        ours->method == TL_METHOD_MGCG || ours->method == TL_METHOD_CG || ours->stop == TL_BY_CHANGE;
    if (ours->check_every == 0)
        ours->check_every = cheap_check ? 1 : 32;
}

double tl_solve_side_resistance(const tl_solver *solver, tl_side side)
{
    const tl_boundary *boundary = &solver->sides[side];
    if (is_held(boundary) || boundary->kind == TL_PERIODIC)
        return -1;
    if (boundary->kind == TL_WALL)
        return 0;
    return boundary->kind == TL_CONVECTIVE && boundary->transfer > 0 ? 1 / boundary->transfer : HUGE_VAL;
}

double tl_solve_side_face(const tl_solver *solver, tl_side side, double k)
{
    const int axis = (int)side / 2;
    const solve_grid *grid = &solver->levels->grid;
    if (k == 0 || (grid->periodic[axis] && grid->count[axis] == 1))
        return 0;
    const double h = solver->spacing[axis], resistance = tl_solve_side_resistance(solver, side);
    return resistance < 0 ? k / (h * h) : 1 / (h * (h / (2 * k) + resistance));
}

double tl_solve_side_inflow(const tl_solver *solver, tl_side side)
{
    return solver->sides[side].kind == TL_FLUX ? solver->sides[side].value / solver->spacing[side / 2] : 0;
}
