/* Why and when a solve stops, and what it reports. */
#include "cases.h"

SCENARIO(the_cap_is_exact_and_the_value_is_the_last_iterates, ON_CPU)
{
    solve_case *test = new_case(context, 40, 37, 0, TL_FIXED);
    test->options.max_iterations = 3;
    test->options.check_every = 2;
    test->options.history = 10;
    FOR_EACH_METHOD(method)
    {
        note("%s", tl_method_name(method));
        test->options.method = method;
        tl_solver *solver = solver_for(test);
        const solution found = run_solver(test, solver);
        CHECK_EQUAL(found.result.reason, TL_SOLVE_MAX_ITERATIONS);
        CHECK_EQUAL(found.result.iterations, 3);
        CHECK_BELOW(fabs(found.result.value / residual_of(test, found.u) - 1), 1e-6);
        size_t count = 0;
        const tl_sample *history = tl_solver_history(solver, &count);
        if (CHECK_EQUAL(count, 3))
            CHECK(history[0].iteration == 0 && history[1].iteration == 2 &&
                  history[2].value == found.result.value);
        tl_solver_destroy(solver);
    }
}

SCENARIO(a_solver_is_reused_and_a_guess_that_passes_takes_no_iterations, ON_CPU)
{
    FOR_EACH_METHOD(method)
    {
        note("%s", tl_method_name(method));
        solve_case *test = new_case(context, 13, 11, 0, TL_FIXED);
        test->options.method = method;
        tl_solver *solver = solver_for(test);
        CHECK(run_solver(test, solver).result.iterations > 0);
        CHECK_EQUAL(run_solver(test, solver).result.iterations, 0);
        const tl_values sources[] = {{.array = random_array(test->count, 1)}, {.number = -2}};
        for (size_t i = 0; i < COUNT_OF(sources); i++) {
            test->f = sources[i];
            CHECK_OK(tl_solver_set_rhs(solver, test->f));
            CHECK_OK(tl_solver_set_guess(solver, test->guess));
            CHECK_SAME(largest_difference(test, run_solver(test, solver).u, solve(test).u), 0);
        }
        tl_solver_destroy(solver);
    }
}

SCENARIO(kelvin_stops_where_celsius_does, ON_CPU)
{
    tl_solve_result results[2];
    for (int kelvin = 0; kelvin < 2; kelvin++) {
        solve_case *test = new_case(context, 30, 20, 0, TL_INSULATED);
        set_side(test, TL_X0, TL_WALL, 273.15 * kelvin);
        set_side(test, TL_Y1, TL_CONVECTIVE, 273.15 * kelvin + 1);
        test->guess.number = 273.15 * kelvin;
        test->f.number = 0;
        test->options.method = TL_METHOD_SOR;
        test->options.check_every = 1;
        test->options.tolerance = 1e-6;
        results[kelvin] = solve(test).result;
    }
    CHECK_EQUAL(results[1].iterations, results[0].iterations);
    CHECK_BELOW(fabs(results[1].value / results[0].value - 1), 1e-3);
}

SCENARIO(a_constant_solution_is_measured_against_the_first_residual, ON_CPU)
{
    solve_case *test = new_case(context, 20, 20, 0, TL_INSULATED);
    set_side(test, TL_X0, TL_WALL, 0.3);
    test->f.number = 0;
    const solution found = solve(test);
    CHECK_EQUAL(found.result.reason, TL_SOLVE_CONVERGED);
    CHECK_BELOW(largest_difference(test, found.u, constant_array(test->count, 0.3)), 1e-7);
    test->guess.number = 0.3;
    CHECK_EQUAL(solve(test).result.iterations, 0);
}

SCENARIO(rounding_ends_a_solve_that_cannot_pass, ON_CPU)
{
    solve_case *test = new_case(context, 300, 2, 0, TL_INSULATED);
    set_side(test, TL_X0, TL_WALL, 0);
    test->f.number = 0.1;
    test->options.precision = TL_F32;
    test->options.max_iterations = 100000000;
    FOR_EACH_METHOD(method)
    {
        note("%s", tl_method_name(method));
        test->options.method = method;
        test->options.tolerance = 0;
        const solution found = solve(test);
        CHECK_EQUAL(found.result.reason, TL_SOLVE_PRECISION_LIMIT);
        CHECK(found.result.value > 1e-4 && found.result.value < 1);
        test->options.tolerance = 1e-4;
        if (method != TL_METHOD_JACOBI)
            CHECK_EQUAL(solve(test).result.reason, TL_SOLVE_STAGNATED);
    }
}

SCENARIO(a_tolerance_of_zero_runs_jacobi_and_sor_to_the_cap, ON_CPU)
{
    solve_case *test = new_case(context, 12, 11, 0, TL_FIXED);
    test->options.tolerance = TL_ZERO_TOLERANCE;
    test->options.max_iterations = 5000;
    FOR_EACH_METHOD(method)
    {
        note("%s", tl_method_name(method));
        test->options.method = method;
        CHECK_EQUAL(solve(test).result.reason,
                    method >= TL_METHOD_SOR ? TL_SOLVE_MAX_ITERATIONS : TL_SOLVE_STAGNATED);
    }
}

SCENARIO(change_is_the_largest_step_of_the_last_iteration, ON_CPU)
{
    solve_case *test = new_case(context, 21, 18, 0, TL_WALL);
    FOR_EACH_METHOD(method)
    {
        note("%s", tl_method_name(method));
        test->options = (tl_solve_options){.size = sizeof test->options,
                                           .context = context,
                                           .method = method,
                                           .stop = TL_BY_CHANGE,
                                           .tolerance = 1e-3};
        const solution last = solve(test);
        CHECK_EQUAL(last.result.reason, TL_SOLVE_CONVERGED);
        test->options.stop = TL_BY_COUNT;
        test->options.max_iterations = last.result.iterations - 1;
        const solution before = solve(test);
        CHECK_EQUAL(before.result.reason, TL_SOLVE_COMPLETED);
        CHECK_BELOW(fabs(largest_difference(test, last.u, before.u) - last.result.value), 1e-13);
    }
}

SCENARIO(a_cancel_or_a_time_limit_leaves_an_iterate_to_go_on_from, ON_CPU)
{
    solve_case *test = new_case(context, 30, 30, 0, TL_FIXED);
    tl_solver *solver = solver_for(test);
    tl_solver_cancel(solver);
    CHECK_EQUAL(run_solver(test, solver).result.reason, TL_SOLVE_CANCELLED);
    CHECK_EQUAL(run_solver(test, solver).result.reason, TL_SOLVE_CONVERGED);
    tl_solver_destroy(solver);

    test->options.method = TL_METHOD_JACOBI;
    test->options.stop = TL_BY_COUNT;
    test->options.max_iterations = ENDLESS;
    test->options.time_limit = 0.001;
    const solution found = solve(test);
    CHECK_EQUAL(found.result.reason, TL_SOLVE_TIMED_OUT);
    CHECK_BELOW(fabs(found.result.value - residual_of(test, found.u)), 1e-10);
}

SCENARIO(bad_input_is_refused_by_name, ON_CPU | ON_CDP)
{
    solve_case *test = new_case(context, 6, 5, 4, TL_FIXED);
    double *values = constant_array(test->count, 1);
    values[2 + 6 * (3 + 5 * 1)] = -4;
    test->problem.k.array = values;
    CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "k is -4", "x=2, y=3, z=1");
    test->problem.k.array = NULL;
    values[0] = NAN;
    test->guess.array = values;
    CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "guess", "x=0, y=0, z=0");
    test->problem.spacing[1] = 0;
    CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "spacing along y");
    test->problem.size = 8;
    CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "size member");

    test = new_case(context, 6, 5, 0, TL_FIXED);
    set_side(test, TL_X0, TL_PERIODIC, 0);
    CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "x0", "periodic");
    test->problem.boundary_count = 5;
    CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "no side z0");
    CHECK_REFUSED(try_to_solve(new_case(context, 2, 9, 0, TL_FIXED)), TL_ERROR_ARGUMENT, "no free point");
    CHECK_REFUSED(try_to_solve(new_case(context, 100000, 100000, 9999, TL_FIXED)), TL_ERROR_MEMORY, "needs",
                  "GiB");
    CHECK_REFUSED(tl_solver_run(NULL, NULL), TL_ERROR_ARGUMENT, "NULL");
}

SCENARIO(a_refused_rhs_must_be_replaced_and_single_use_runs_once, ON_CPU)
{
    solve_case *test = new_case(context, 9, 9, 0, TL_FIXED);
    test->options.single_use = true;
    tl_solver *solver = solver_for(test);
    CHECK_REFUSED(tl_solver_set_rhs(solver, (tl_values){.number = INFINITY}), TL_ERROR_ARGUMENT,
                  "right-hand side");
    CHECK_REFUSED(tl_solver_run(solver, NULL), TL_ERROR_STATE, "right-hand side");
    test->f.array = random_array(test->count, 1);
    CHECK_OK(tl_solver_set_rhs(solver, test->f));
    const solution found = run_solver(test, solver);
    CHECK_BELOW(residual_of(test, found.u), 1e-8);
    CHECK_BELOW(found.balance.imbalance, 1e-8);
    CHECK_REFUSED(tl_solver_run(solver, NULL), TL_ERROR_STATE, "single use");
    tl_solver_destroy(solver);
}
