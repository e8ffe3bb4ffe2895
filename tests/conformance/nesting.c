/* Inner loops, blocks and iteration numbers. Each item leaves its stamp, so order and count both show. */
#include "fixtures.h"

static void add_stamp(tl_loop *block, tl_field *u, int tag, tl_loop *counted)
{
    TL_ADD_STEP(block, stamp, tl_box_of(u, 0), .u = u, .tag = tag, .n = counted);
}

SCENARIO(four_loops_nest_and_steps_see_each_iteration_number, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        const int64_t counts[] = {2, 3, 1, 2};
        tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = size});
        tl_loop *loops[4] = {tl_loop_create(context, "time")};
        for (int depth = 1; depth < 4; depth++)
            loops[depth] = tl_loop_nest(loops[depth - 1], NULL);
        for (int depth = 0; depth < 4; depth++) {
            add_stamp(loops[3], u, depth, loops[depth]);
            tl_loop_repeat(loops[depth], counts[depth]);
        }
        add_stamp(loops[0], u, 9, loops[0]);
        const tl_result result = RUN(loops[0]);
        CHECK_STOPPED(result, TL_COMPLETED, 2);
        if (ON_DEVICE_DRIVEN >> info_of(context).engine & 1)
            CHECK_EQUAL(result.host_launches, 1);
        double hash = 0;
        for (int time = 0; time < 2; time++) {
            for (int newton = 0; newton < 3; newton++)
                for (int sweep = 0; sweep < 2; sweep++)
                    hash = stamped(stamped(stamped(stamped(hash, 0, time), 1, newton), 2, 0), 3, sweep);
            hash = stamped(hash, 9, time);
        }
        CHECK_FIELD(u, constant_array(size, hash));
        for (int64_t depth = 0, entries = 1; depth < 4; entries *= counts[depth++]) {
            const tl_result inner = RESULT_OF(loops[depth]);
            CHECK_STOPPED(inner, TL_COMPLETED, counts[depth]);
            CHECK_EQUAL(inner.entries, entries);
            CHECK_EQUAL(inner.total_iterations, entries * counts[depth]);
        }
    }
}

SCENARIO(before_every_and_when_run_when_they_say, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = size});
        tl_scalar *countdown = tl_scalar_create(context, 9);
        tl_loop *outer = tl_loop_create(context, "outer"), *inner = tl_loop_nest(outer, "inner");
        TL_ADD_STEP(inner, increase, TL_ONE_POINT, .value = countdown, .amount = -1);
        add_stamp(tl_loop_every(inner, 3), u, 1, inner);
        add_stamp(tl_loop_before(inner), u, 2, outer);
        tl_loop *unless_zero = tl_loop_when(inner, countdown);
        add_stamp(unless_zero, u, 3, inner);
        add_stamp(tl_loop_every(unless_zero, 2), u, 4, outer);
        tl_loop_repeat(inner, 7);
        tl_loop_repeat(outer, 2);
        RUN(outer);
        double hash = 0;
        for (int entry = 0, left = 9; entry < 2; entry++) {
            hash = stamped(hash, 2, entry);
            for (int n = 0; n < 7; n++) {
                hash = n % 3 == 2 ? stamped(hash, 1, n) : hash;
                if (--left != 0)
                    hash = n % 2 == 1 ? stamped(stamped(hash, 3, n), 4, entry) : stamped(hash, 3, n);
            }
        }
        CHECK_FIELD(u, constant_array(size, hash));
    }
}

SCENARIO(a_before_block_runs_ahead_of_the_first_check, ON_ALL)
{
    tl_scalar *value = tl_scalar_create(context, 5);
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, increase, TL_ONE_POINT, .value = value, .amount = 100);
    TL_ADD_STEP(tl_loop_before(loop), increase, TL_ONE_POINT, .value = value, .amount = -5);
    tl_loop_until(loop, value, (tl_stop){.check_first = true, .max_iterations = 3});
    CHECK_STOPPED(RUN(loop), TL_CONVERGED, 0);
}

SCENARIO(a_condition_is_read_once_for_its_whole_block, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = size});
        tl_scalar *once = tl_scalar_create(context, 1);
        tl_loop *loop = tl_loop_create(context, NULL), *block = tl_loop_when(loop, once);
        TL_ADD_STEP(block, increase, TL_ONE_POINT, .value = once, .amount = -1);
        add_stamp(block, u, 5, loop);
        tl_loop_repeat(loop, 3);
        RUN(loop);
        CHECK_FIELD(u, constant_array(size, stamped(0, 5, 0)));
    }
}

/* A countdown that a `before` block winds up by 8, inside a loop of three. */
struct nest {
    tl_loop *outer, *inner;
    tl_scalar *value;
    tl_field *after;
};

static struct nest nest_create(tl_context *context, int64_t size, tl_stop stop)
{
    struct nest nest = {tl_loop_create(context, "time"), .value = tl_scalar_create(context, 0),
                        .after = tl_field_create(context, TL_F64, (tl_shape){.x = size})};
    nest.inner = tl_loop_nest(nest.outer, "pressure");
    TL_ADD_STEP(tl_loop_before(nest.inner), increase, TL_ONE_POINT, .value = nest.value, .amount = 8);
    TL_ADD_STEP(nest.inner, increase, TL_ONE_POINT, .value = nest.value, .amount = -1);
    TL_ADD_STEP(nest.outer, affine, tl_box_1d(0, size), .u = nest.after, .factor = 1, .amount = 1);
    tl_loop_until(nest.inner, nest.value, stop);
    tl_loop_repeat(nest.outer, 3);
    return nest;
}

SCENARIO(an_inner_loop_takes_a_new_reference_at_each_entry, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        const struct nest nest = nest_create(context, size, (tl_stop){.rtol = 0.5, .check_first = true});
        CHECK_STOPPED(RUN(nest.outer), TL_COMPLETED, 3);
        /* From 8 down to 4, from 12 to 6, and from 14 to 7. */
        const tl_result inner = RESULT_OF(nest.inner);
        CHECK_STOPPED(inner, TL_CONVERGED, 7);
        CHECK_EQUAL(inner.checks, 8);
        CHECK_EQUAL(inner.total_iterations, 4 + 6 + 7);
        CHECK_SAME(inner.value, 7);
    }
}

SCENARIO(an_inner_failure_stops_the_outer_loop_and_is_named, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        const struct nest nest =
            nest_create(context, size, (tl_stop){.rtol = 0.5, .check_first = true, .max_iterations = 5});
        const tl_result result = RUN(nest.outer);
        CHECK_STOPPED(result, TL_MAX_ITERATIONS, 1);
        CHECK_TEXT(result.stopped_by, "pressure");
        CHECK_STOPPED(RESULT_OF(nest.inner), TL_MAX_ITERATIONS, 5);
        CHECK_EQUAL(result.failed_entries, 1);
        CHECK_FIELD(nest.after, constant_array(size, 1));

        tl_loop_until(nest.inner, nest.value,
                      (tl_stop){.rtol = 0.5, .check_first = true, .max_iterations = 50});
        CHECK_STOPPED(RESUME(nest.outer), TL_COMPLETED, 3);
        CHECK_EQUAL(RESULT_OF(nest.inner).total_iterations, 4 + 6 + 7);
        CHECK_EQUAL(RESULT_OF(nest.outer).failed_entries, 0);
        CHECK_FIELD(nest.after, constant_array(size, 3));
    }
}

SCENARIO(an_inner_failure_that_is_allowed_does_not, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        const struct nest nest =
            nest_create(context, size, (tl_stop){.max_iterations = 2, .allow_failure = true});
        const tl_result result = RUN(nest.outer);
        CHECK_STOPPED(result, TL_COMPLETED, 3);
        CHECK_TEXT(result.stopped_by, "time");
        CHECK_STOPPED(RESULT_OF(nest.inner), TL_MAX_ITERATIONS, 2);
        CHECK_SAME(value_of(nest.value), 18);
    }
}

SCENARIO(allow_cap_lets_only_the_cap_and_stagnation_through, ON_ALL)
{
    const struct {
        double start;
        tl_stop stop;
        tl_reason reason;
        bool goes_on;
    } cases[] = {{0, {.max_iterations = 2}, TL_MAX_ITERATIONS, true},
                 {0, {.stagnation_checks = 2, .stagnation_factor = 0.1}, TL_STAGNATED, true},
                 {0, {.divergence = 0.5}, TL_DIVERGED, false},
                 {NAN, {.max_iterations = 2}, TL_NON_FINITE, false}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        note("case %zu", i);
        tl_stop stop = cases[i / 2].stop;
        stop.allow_cap = true;
        stop.allow_failure = i % 2;
        const struct nest nest = nest_create(context, SMALL, stop);
        const bool goes_on = cases[i / 2].goes_on || stop.allow_failure;
        for (int run = 0; run < 2; run++) {
            tl_scalar_set(nest.value, cases[i / 2].start);
            const tl_result result = RUN(nest.outer);
            CHECK_STOPPED(result, goes_on ? TL_COMPLETED : cases[i / 2].reason, goes_on ? 3 : 0);
            CHECK_TEXT(result.stopped_by, goes_on ? "time" : "pressure");
            CHECK_EQUAL(result.failed_entries, goes_on ? 3 : 1);
            CHECK_EQUAL(RESULT_OF(nest.inner).reason, cases[i / 2].reason);
        }
    }
}

SCENARIO(failed_entries_are_a_loops_own_and_those_within_it, ON_ALL)
{
    tl_scalar *one = tl_scalar_create(context, 1);
    tl_loop *outer = tl_loop_create(context, NULL), *middle = tl_loop_nest(outer, NULL);
    tl_loop *inner = tl_loop_nest(middle, NULL), *beside = tl_loop_nest(outer, NULL);
    tl_loop_until(inner, one, (tl_stop){.max_iterations = 1, .allow_cap = true});
    tl_loop_until(middle, one, (tl_stop){.max_iterations = 5, .allow_cap = true});
    tl_loop_until(beside, one, (tl_stop){.max_iterations = 1, .allow_cap = true});
    tl_loop_until(outer, one, (tl_stop){.max_iterations = 2, .allow_cap = true});
    tl_cancel(outer);
    CHECK_EQUAL(RUN(outer).failed_entries, 0);
    CHECK_EQUAL(RESUME(outer).failed_entries, 1 + 2 + 10 + 2);
    CHECK_EQUAL(RESULT_OF(middle).failed_entries, 2 + 10);
    CHECK_EQUAL(RESULT_OF(inner).failed_entries, 10);
    CHECK_EQUAL(RESULT_OF(beside).failed_entries, 2);
}

SCENARIO(items_may_be_added_after_a_run, ON_ALL)
{
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = SMALL});
    tl_loop *loop = tl_loop_create(context, NULL), *block = tl_loop_every(loop, 1);
    add_stamp(loop, u, 1, loop);
    tl_loop_repeat(loop, 1);
    RUN(loop);
    add_stamp(block, u, 2, loop);
    RUN(loop);
    CHECK_FIELD(u, constant_array(SMALL, stamped(stamped(stamped(0, 1, 0), 2, 0), 1, 0)));
}

SCENARIO(a_rule_may_change_its_numbers_its_scalar_and_its_kind, ON_ALL)
{
    FOR_EACH_PLATE(shape)
    {
        plate problem = plate_create(context, shape);
        tl_loop_until(problem.loop, tl_scalar_create(context, 1),
                      (tl_stop){.max_iterations = 5, .check_every = 2});
        CHECK_STOPPED(RUN(problem.loop), TL_MAX_ITERATIONS, 5);
        tl_loop_until(problem.loop, problem.change,
                      (tl_stop){.atol = plate_sweep(&problem, 5 + 6), .check_every = 3});
        CHECK_STOPPED(RUN(problem.loop), TL_CONVERGED, 6);
        tl_loop_until(problem.loop, problem.change, (tl_stop){.atol = plate_sweep(&problem, 7)});
        CHECK_STOPPED(RUN(problem.loop), TL_CONVERGED, 7);
        tl_loop_repeat(problem.loop, 2);
        CHECK_STOPPED(RUN(problem.loop), TL_COMPLETED, 2);
        CHECK_SAME(value_of(problem.change), plate_sweep(&problem, 2));
        CHECK_FIELD(problem.u, problem.expected);
    }
}
