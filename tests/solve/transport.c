/* Percolation, effective conductivities, isolated regions, and a k for each axis. */
#include "cases.h"

static solve_case *driven_along(tl_context *context, int axis, tl_boundary_kind kind)
{
    solve_case *test = new_case(context, 12, 10, 8, TL_INSULATED);
    set_side(test, (tl_side)(2 * axis), kind, 7);
    set_side(test, (tl_side)(2 * axis + 1), kind, 4);
    test->f.number = 0;
    test->problem.spacing[1] = 0.5;
    test->problem.spacing[2] = 3;
    return test;
}

static tl_transport transport_of(const solve_case *test, solution *found)
{
    tl_transport transport = {.size = sizeof transport};
    tl_solver *solver = solver_for(test);
    *found = run_solver(test, solver);
    CHECK_EQUAL(found->result.reason, TL_SOLVE_CONVERGED);
    CHECK_OK(tl_solver_transport(solver, &transport));
    tl_solver_destroy(solver);
    return transport;
}

SCENARIO(each_axis_has_its_own_k, ON_CPU)
{
    for (int axis = 0; axis < 6; axis++) {
        note("axis %d", axis);
        solve_case *test = driven_along(context, axis % 3, axis < 3 ? TL_WALL : TL_FIXED_AT);
        const tl_values ky = {.array = constant_array(test->count, 500)}, kz = {.number = 0.25};
        const double expected[] = {2, 500, 0.25};
        solution found;
        test->problem.k.number = 2;
        test->problem.k_along[1] = &ky;
        test->problem.k_along[2] = &kz;
        const tl_transport transport = transport_of(test, &found);
        CHECK(transport.axis == axis % 3 && transport.percolates && transport.conducting_fraction == 1);
        CHECK_BELOW(fabs(transport.effective_k / expected[axis % 3] - 1), 1e-6);
        CHECK_BELOW(fabs(transport.tortuosity - 1), 1e-6);
        CHECK_AT_MOST(found.result.iterations, 15);
    }
}

/* A channel along x, of which `gap` points are missing, and a pore that touches side x0 alone. */
static double *channel(const solve_case *test, int64_t gap)
{
    double *k = constant_array(test->count, 0);
    for (int64_t x = 0; x < 12; x++)
        k[x + 12 * INT64_C(33)] = x >= 5 && x < 5 + gap ? 0 : 6;
    k[12 * INT64_C(57)] = 6;
    return k;
}

SCENARIO(a_sample_percolates_only_if_a_path_joins_its_sides, ON_CPU | ON_CDP)
{
    for (int64_t gap = 0; gap < 2; gap++) {
        solve_case *test = driven_along(context, 0, TL_WALL);
        solution found;
        test->problem.k.array = channel(test, gap);
        const tl_transport transport = transport_of(test, &found);
        CHECK_EQUAL(transport.percolates, !gap);
        CHECK_SAME(transport.conducting_fraction, (13 - (double)gap) / 960);
        CHECK_BELOW(fabs(transport.effective_k - (gap ? 0 : 6.0 / 80)), gap ? 1e-300 : 1e-8);
        CHECK(gap ? isinf(transport.tortuosity) : fabs(transport.tortuosity - 13.0 / 12) < 1e-6);
        CHECK(!gap || (found.balance.flux[TL_X0] == 0 && found.balance.flux[TL_X1] == 0 &&
                       found.balance.imbalance == 0));
    }
}

SCENARIO(there_is_no_transport_where_anything_else_drives_the_flow, ON_CPU)
{
    for (int other = 0; other < 4; other++) {
        solve_case *test = driven_along(context, 0, TL_WALL);
        solution found;
        test->f.number = other == 0;
        test->problem.c.number = other == 1;
        if (other >= 2)
            set_side(test, other == 2 ? TL_Y1 : TL_X1, other == 2 ? TL_WALL : TL_FLUX, 1);
        CHECK_EQUAL(transport_of(test, &found).axis, -1);
    }
}

SCENARIO(isolated_regions_can_be_dropped, ON_CPU | ON_CDP)
{
    FOR_EACH_METHOD(method)
    {
        note("%s", tl_method_name(method));
        solve_case *test = driven_along(context, 0, TL_WALL);
        set_side(test, TL_X0, TL_FLUX, 2);
        test->options.method = method;
        test->guess.number = -5;
        test->problem.k.array = channel(test, 0);
        CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "floats", "--drop-isolated");
        test->problem.drop_isolated = true;
        const solution found = solve(test);
        CHECK_SAME(found.balance.flux[TL_X0], 2 * 0.5 * 3);
        CHECK_BELOW(fabs(found.balance.flux[TL_X1] + 3), 1e-5);
        CHECK_SAME(found.u[12 * INT64_C(57)], -5);
    }
}

SCENARIO(what_these_options_cannot_mean_is_refused, ON_CPU)
{
    solve_case *test = new_case(context, 5, 4, 0, TL_INSULATED);
    const tl_values zero = {0}, negative = {.number = -1};
    test->problem.drop_isolated = true;
    CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "leaves no point");
    test->problem.k_along[1] = &zero;
    CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "20 point(s)", "x and y");
    test->problem.k_along[1] = &negative;
    CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "ky is -1");
    test->problem.k_along[2] = &zero;
    CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "no k along z");
}
