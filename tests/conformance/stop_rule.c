/* The stop rule at its edges. */
#include "conformance_steps.h"
#include "fixtures.h"

struct script {
    double values[12]; /* what the loop computes in each iteration */
    double before;     /* what the tested scalar holds at the start */
    double reference;  /* 0 for none */
    tl_stop stop;
};

typedef struct ending {
    tl_reason reason;
    int64_t iterations, checks;
    double value;
} ending;

/* Twice, since a second run must remember nothing of the first. */
static void check_script(tl_context *context, struct script script, ending expected)
{
    FOR_EACH_SIZE(size)
    {
        tl_field *visits = tl_field_create(context, TL_F64, (tl_shape){.x = size});
        tl_field *values = field_from(context, (tl_shape){.x = COUNT_OF(script.values)}, script.values);
        tl_scalar *value = tl_scalar_create(context, 0);
        tl_loop *loop = tl_loop_create(context, "script");
        script.stop.reference = script.reference != 0 ? tl_scalar_create(context, script.reference) : NULL;
        TL_ADD_STEP(loop, replay, tl_box_of(visits, 0), .script = values, .n = loop, .visits = visits,
                    .value = value);
        tl_loop_until(loop, value, script.stop);
        for (int64_t run = 1; run <= 2; run++) {
            tl_scalar_set(value, script.before);
            const tl_result result = RUN(loop);
            CHECK_STOPPED(result, expected.reason, expected.iterations);
            CHECK_EQUAL(result.checks, expected.checks);
            CHECK_SAME(result.value, expected.value);
            CHECK_TEXT(result.stopped_by, "script");
            CHECK_SAME(value_of(value), expected.iterations ? expected.value : script.before);
            CHECK_FIELD(visits, constant_array(size, (double)(run * expected.iterations)));
        }
    }
}

SCENARIO(a_value_equal_to_the_tolerance_has_converged, ON_ALL)
{
    check_script(context, (struct script){{4, 3, 2, 1}, .stop = {.atol = 2}},
                 (ending){TL_CONVERGED, 3, 3, 2});
}

SCENARIO(converging_on_the_last_allowed_iteration_is_converging, ON_ALL)
{
    check_script(context,
                 (struct script){{5, 4, 3, 2, 1}, .stop = {.atol = 1, .max_iterations = 5, .check_every = 3}},
                 (ending){TL_CONVERGED, 5, 2, 1});
}

SCENARIO(a_cap_that_is_no_multiple_of_check_every_is_exact, ON_ALL)
{
    check_script(context,
                 (struct script){{9, 8, 7, 6, 5, 4, 3}, .stop = {.max_iterations = 7, .check_every = 3}},
                 (ending){TL_MAX_ITERATIONS, 7, 3, 3});
}

SCENARIO(a_cap_that_falls_on_a_check_is_checked_once, ON_ALL)
{
    check_script(context,
                 (struct script){{9, 8, 7, 6, 5, 4}, .stop = {.max_iterations = 6, .check_every = 3}},
                 (ending){TL_MAX_ITERATIONS, 6, 2, 4});
}

SCENARIO(the_largest_cap_and_interval_do_not_overflow, ON_ALL)
{
    check_script(context, (struct script){{2, 1}, .stop = {.max_iterations = 2, .check_every = INT64_MAX}},
                 (ending){TL_MAX_ITERATIONS, 2, 1, 1});
    check_script(context, (struct script){{2, 0}, .stop = {.max_iterations = INT64_MAX}},
                 (ending){TL_CONVERGED, 2, 2, 0});
}

SCENARIO(values_between_checks_are_not_tested, ON_ALL)
{
    check_script(context, (struct script){{0, NAN, 5, INFINITY, 0, 1}, .stop = {.atol = 1, .check_every = 3}},
                 (ending){TL_CONVERGED, 6, 2, 1});
}

SCENARIO(no_iterations_runs_and_tests_nothing, ON_ALL)
{
    check_script(context, (struct script){.stop = {.max_iterations = TL_NO_ITERATIONS}},
                 (ending){TL_MAX_ITERATIONS, 0, 0, NAN});
}

SCENARIO(a_first_check_can_stop_the_loop_before_it_iterates, ON_ALL)
{
    check_script(context, (struct script){{7}, .before = 1, .stop = {.atol = 1, .check_first = true}},
                 (ending){TL_CONVERGED, 0, 1, 1});
    check_script(
        context,
        (struct script){.before = 2, .stop = {.max_iterations = TL_NO_ITERATIONS, .check_first = true}},
        (ending){TL_MAX_ITERATIONS, 0, 1, 2});
}

SCENARIO(the_reference_is_the_first_value_tested, ON_ALL)
{
    check_script(context, (struct script){{64, 8, 4, 3, 2, 2}, .stop = {.rtol = 0.25, .check_every = 2}},
                 (ending){TL_CONVERGED, 6, 3, 2});
    check_script(context, (struct script){{9, 8}, .before = 32, .stop = {.rtol = 0.25, .check_first = true}},
                 (ending){TL_CONVERGED, 2, 3, 8});
}

SCENARIO(the_larger_of_the_two_tolerances_applies, ON_ALL)
{
    check_script(context, (struct script){{9, 6, 4, 2}, .reference = 16, .stop = {.atol = 2, .rtol = 0.25}},
                 (ending){TL_CONVERGED, 3, 3, 4});
    check_script(context, (struct script){{9, 6, 4, 2}, .reference = 16, .stop = {.atol = 6, .rtol = 0.25}},
                 (ending){TL_CONVERGED, 2, 2, 6});
}

SCENARIO(nan_and_infinity_are_tested_first, ON_ALL)
{
    check_script(context, (struct script){{3, NAN}, .stop = {.max_iterations = 2}},
                 (ending){TL_NON_FINITE, 2, 2, NAN});
    check_script(context, (struct script){{3, INFINITY}, .stop = {.divergence = 2}},
                 (ending){TL_NON_FINITE, 2, 2, INFINITY});
    check_script(context, (struct script){{-INFINITY}, .stop = {.atol = 1}},
                 (ending){TL_NON_FINITE, 1, 1, -INFINITY});
}

SCENARIO(growth_past_the_factor_has_diverged, ON_ALL)
{
    check_script(context, (struct script){{2, 1, 20, 21}, .stop = {.divergence = 10}},
                 (ending){TL_DIVERGED, 4, 4, 21});
}

SCENARIO(a_zeroed_rule_has_the_default_cap, ON_CPU | ON_SERIAL | ON_CDP)
{
    tl_scalar *count = tl_scalar_create(context, 0);
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, increase, TL_ONE_POINT, .value = count, .amount = 1);
    tl_loop_until(loop, count, (tl_stop){0});
    const tl_result result = RUN(loop);
    CHECK_STOPPED(result, TL_MAX_ITERATIONS, TL_DEFAULT_MAX_ITERATIONS);
    CHECK_EQUAL(result.checks, TL_DEFAULT_MAX_ITERATIONS);
    CHECK_SAME(value_of(count), TL_DEFAULT_MAX_ITERATIONS);
}

SCENARIO(the_flag_stops_the_loop_at_the_next_check_and_is_cleared_on_entry, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = size});
        tl_scalar *count = tl_scalar_create(context, 0);
        tl_loop *loop = tl_loop_create(context, NULL);
        TL_ADD_STEP(loop, increase, TL_ONE_POINT, .value = count, .amount = 1);
        TL_ADD_STEP(loop, stop_at, TL_ONE_POINT, .value = count, .limit = 4, .flag = loop);
        TL_ADD_STEP(loop, affine, tl_box_of(u, 0), .u = u, .factor = 1, .amount = 1);
        tl_loop_until_flag(loop, (tl_stop){.max_iterations = 11, .check_every = 3});
        CHECK_STOPPED(RUN(loop), TL_CONVERGED, 6);
        CHECK_STOPPED(RUN(loop), TL_MAX_ITERATIONS, 11);
        CHECK_FIELD(u, constant_array(size, 17));
    }
}

SCENARIO(an_empty_loop_counts, ON_ALL)
{
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_loop_repeat(loop, 13);
    const tl_result result = RUN(loop);
    CHECK_STOPPED(result, TL_COMPLETED, 13);
    CHECK_SAME(result.value, NAN);
    CHECK_EQUAL(result.passes, 0);
}
