/* Every engine gives the bits of serial, from one host launch, alone or inside the caller's loop. */
#include "cases.h"

#include <stdlib.h>

static void check_like_serial(tl_context *context, solve_case *test)
{
    test->options.context = context;
    const solution found = solve(test);
    test->options.context = NULL;
    test->options.engine = TL_ENGINE_SERIAL;
    const solution expected = solve(test);
    CHECK_EQUAL(found.result.reason, expected.result.reason);
    CHECK_EQUAL(found.result.iterations, expected.result.iterations);
    CHECK_SAME(found.result.value, expected.result.value);
    CHECK_SAME(found.balance.imbalance, expected.balance.imbalance);
    CHECK_SAME(largest_difference(test, found.u, expected.u), 0);
    if (ON_DEVICE_DRIVEN >> info_of(context).engine & 1)
        CHECK_EQUAL(found.result.host_launches, 1);
}

SCENARIO(small_problems_have_the_bits_of_serial, ON_GPU | ON_CPU)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        note("seed %d", (int)seed);
        solve_case *test = random_case(context, 10 * seed + 7);
        test->options.method = (tl_method)(seed % 5);
        test->options.precision = seed % 2 ? TL_F32 : TL_F64;
        test->options.max_iterations = 5;
        test->options.check_every = 2;
        check_like_serial(context, test);
    }
}

SCENARIO(a_floating_solve_over_many_blocks_has_the_bits_of_serial, ON_PLANNED)
{
    solve_case *test = new_case(context, 263, 37, 0, TL_PERIODIC);
    set_side(test, TL_Y0, TL_FLUX, 1);
    set_side(test, TL_Y1, TL_FLUX, -1);
    test->problem.k.array = random_blocks(test, 0);
    test->f.number = 0;
    test->options.tolerance = 0.2;
    check_like_serial(context, test);
}

SCENARIO(grids_that_are_swept_through_cache_have_the_bits_of_serial, ON_CPU)
{
    for (int i = 0; i < 4; i++) {
        note("case %d", i);
        solve_case *test =
            i % 2 ? new_case(context, 67, 53, 47, TL_WALL) : new_case(context, 523, 311, 0, TL_FIXED);
        test->problem.k.array = i < 2 ? NULL : random_blocks(test, 3);
        test->options.max_iterations = 2;
        check_like_serial(context, test);
    }
}

/* Implicit steps of the heat equation: (1 + A) u = the last u. */
SCENARIO(a_solve_in_a_time_loop_equals_one_run_for_each_step, ON_ALL)
{
    enum { STEPS = 2 };
    solve_case *test = new_case(context, 7, 5, 0, TL_WALL);
    test->problem.c.number = 1;
    test->options.tolerance = 1e-3;
    test->guess.array = random_array(test->count, 1);
    tl_solver *solver = tl_solver_create(&test->problem, &test->options);
    tl_field *u = field_from(context, (tl_shape){.x = 7, .y = 5}, test->guess.array);
    tl_loop *time = tl_loop_create(context, "time");
    tl_loop *inner = tl_solver_add_to_loop(solver, time, u, u);
    tl_loop_repeat(time, STEPS);
    const tl_result result = RUN(time);
    CHECK_STOPPED(result, TL_COMPLETED, STEPS);
    CHECK_EQUAL(RESULT_OF(inner).entries, STEPS);
    if (ON_DEVICE_DRIVEN >> info_of(context).engine & 1)
        CHECK_EQUAL(result.host_launches, 1);
    tl_loop_destroy(time);
    tl_solver_destroy(solver);

    for (int step = 0; step < STEPS; step++) {
        test->f = test->guess;
        test->guess.array = solve(test).u;
    }
    CHECK_FIELD(u, test->guess.array);
}

SCENARIO(a_solve_that_stagnates_stops_the_callers_loop, ON_CPU)
{
    solve_case *test = new_case(context, 30, 30, 0, TL_WALL);
    test->options.tolerance = 1e-20;
    tl_solver *solver = tl_solver_create(&test->problem, &test->options);
    tl_field *f = field_from(context, (tl_shape){.x = 30, .y = 30}, random_array(test->count, 1));
    tl_loop *time = tl_loop_create(context, "time");
    CHECK_REFUSED(status_of(tl_solver_add_to_loop(solver, time, f,
                                                  tl_field_create(context, TL_F64, (tl_shape){.x = 30}))),
                  TL_ERROR_ARGUMENT, "u must be", "30x30x1");
    CHECK_OK(status_of(tl_solver_add_to_loop(solver, time, f, tl_field_create_like(f))));
    tl_loop_repeat(time, 3);
    const tl_result result = RUN(time);
    CHECK_EQUAL(result.reason, TL_MAX_ITERATIONS);
    CHECK_TEXT(result.stopped_by, "stagnated");
    tl_loop_destroy(time);
    tl_solver_destroy(solver);
}

static tl_result run_in_time_loop(tl_context *context, const solve_case *test, double source)
{
    tl_solver *solver = tl_solver_create(&test->problem, &test->options);
    double *values = random_array(test->count, 1);
    values[test->count / 2] = source;
    tl_field *f = field_from(context, (tl_shape){.x = 30, .y = 30}, values);
    tl_loop *time = tl_loop_create(context, "time");
    tl_solver_add_to_loop(solver, time, f, tl_field_create_like(f));
    tl_loop_repeat(time, 3);
    const tl_result result = RUN(time);
    tl_loop_destroy(time);
    tl_solver_destroy(solver);
    return result;
}

SCENARIO(with_allow_cap_a_solve_may_fall_short_but_not_blow_up, ON_CPU)
{
    solve_case *test = new_case(context, 30, 30, 0, TL_WALL);
    test->options.tolerance = 1e-20;
    test->options.allow_cap = true;
    for (int64_t cap = 1; cap <= 1000; cap *= 1000) {
        note("cap %d", (int)cap);
        test->options.max_iterations = cap;
        const tl_result result = run_in_time_loop(context, test, 1);
        CHECK_STOPPED(result, TL_COMPLETED, 3);
        CHECK_EQUAL(result.failed_entries, 3);
    }
    CHECK_STOPPED(run_in_time_loop(context, test, NAN), TL_NON_FINITE, 0);
    test->options.allow_failure = true;
    const tl_result result = run_in_time_loop(context, test, NAN);
    CHECK_STOPPED(result, TL_COMPLETED, 3);
    CHECK_EQUAL(result.failed_entries, 3);
}

/* A caller from before allow_cap may have anything in the padding that ended its struct. */
SCENARIO(allow_cap_lies_beyond_an_older_callers_options, ON_CPU)
{
    solve_case *test = new_case(context, 5, 5, 0, TL_WALL);
    char *padding = (char *)&test->options.compile + sizeof test->options.compile;
    test->options.size = offsetof(tl_solve_options, compile) + sizeof(size_t);
    memset(padding, 1, sizeof test->options - (size_t)(padding - (char *)&test->options));
    tl_solver *solver = tl_solver_create(&test->problem, &test->options);
    tl_solve_options taken = {.size = sizeof taken};
    CHECK_OK(tl_solver_describe(solver, &taken));
    CHECK(!taken.allow_cap);
    tl_solver_destroy(solver);
}

SCENARIO(arrays_may_be_where_the_engine_runs, ON_CDP)
{
    solve_case *test = new_case(context, 7, 5, 0, TL_WALL);
    const tl_shape shape = {.x = 7, .y = 5};
    test->problem.k.array = random_array(test->count, 1);
    test->f.array = random_array(test->count, 2);
    test->options.method = TL_METHOD_CG;
    test->options.max_iterations = 3;
    const double *expected = solve(test).u;
    test->problem.k.array = tl_field_data(field_from(context, shape, test->problem.k.array));
    test->f.array = tl_field_data(field_from(context, shape, test->f.array));
    tl_field *u = tl_field_create(context, TL_F64, shape);
    tl_solver *solver = solver_for(test);
    CHECK_OK(tl_solver_run(solver, NULL));
    CHECK_OK(tl_solver_get_solution(solver, tl_field_data(u)));
    CHECK_FIELD(u, expected);
    tl_solver_destroy(solver);
}

SCENARIO(an_ordinary_cg_iteration_at_1024_squared_is_four_launches_with_its_check, ON_CDP)
{
    solve_case *test = new_case(context, 1024, 1024, 0, TL_FIXED);
    test->options.method = TL_METHOD_CG;
    tl_solver *solver = tl_solver_create(&test->problem, &test->options);
    CHECK_TEXT(tl_solver_explain(solver, TL_FORMAT_JSON), "\"ordinary_launches\": 4,");
    tl_solver_destroy(solver);
}

SCENARIO(an_mgcg_iteration_at_1024_squared_is_at_most_63_launches, ON_CDP)
{
    const solve_case *test = new_case(context, 1024, 1024, 0, TL_FIXED);
    tl_solver *solver = tl_solver_create(&test->problem, &test->options);
    const char *plan = tl_solver_explain(solver, TL_FORMAT_TEXT);
    if (CHECK_TEXT(plan, "\"mgcg\": "))
        CHECK_AT_MOST(strtol(strstr(plan, "\"mgcg\": ") + strlen("\"mgcg\": "), NULL, 10), 63);
    tl_solver_destroy(solver);
}
