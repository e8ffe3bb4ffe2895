/* What a tested value is worth: one that nothing has computed, a reference that depends on the checks, and a
 * running residual. */
#include "fixtures.h"

static const tl_stop first = {.check_first = true, .max_iterations = 2};

static void add_count(tl_loop *loop, tl_scalar *value)
{
    TL_ADD_STEP(loop, increase, TL_ONE_POINT, .value = value, .amount = 1);
}

static tl_loop *counting(tl_loop *loop, tl_scalar *value, tl_stop stop)
{
    add_count(loop, value);
    tl_loop_until(loop, value, stop);
    return loop;
}

#define CHECK_UNWRITTEN(loop, name)                                                            \
    CHECK_REFUSED(tl_run(loop, NULL), TL_ERROR_STATE, name, "check_first", "tl_loop_before()", \
                  "tl_scalar_set()")

SCENARIO(a_first_check_does_not_pass_on_what_nothing_has_computed, ON_ALL)
{
    plate problem = plate_create(context, (tl_shape){.x = 13, .y = 11});
    tl_loop_until(problem.loop, problem.change, first);
    CHECK_UNWRITTEN(problem.loop, "\"plate\"");
    CHECK_EQUAL(tl_start(problem.loop), TL_ERROR_STATE);
    tl_loop_until(problem.loop, problem.change, (tl_stop){.max_iterations = 2});
    CHECK_STOPPED(RUN(problem.loop), TL_MAX_ITERATIONS, 2);
    tl_loop_until(problem.loop, problem.change,
                  (tl_stop){.atol = plate_sweep(&problem, 2), .check_first = true});
    CHECK_STOPPED(RUN(problem.loop), TL_CONVERGED, 0);
    CHECK_FIELD(problem.u, problem.expected);
}

SCENARIO(only_a_value_that_would_pass_is_refused, ON_SERIAL)
{
    tl_scalar *value = tl_scalar_create(context, 4);
    tl_loop *loop = counting(tl_loop_create(context, NULL), value, (tl_stop){.atol = 4, .check_first = true});
    CHECK_UNWRITTEN(loop, "the 4 that");
    tl_loop_until(loop, value,
                  (tl_stop){.rtol = 0.5, .reference = tl_scalar_create(context, 8), .check_first = true});
    CHECK_UNWRITTEN(loop, "test 0");
    const tl_test tests[] = {{.scalar = tl_scalar_create(context, 1)}, {.scalar = value, .atol = 5}};
    tl_loop_until_any(loop, tests, 2, first);
    CHECK_UNWRITTEN(loop, "test 1");
    tl_loop_until(loop, value, first);
    CHECK_STOPPED(RUN(loop), TL_MAX_ITERATIONS, 2);

    /* This body does not compute what it tests. */
    tl_loop_until(loop, tl_scalar_create(context, 0), first);
    CHECK_STOPPED(RUN(loop), TL_CONVERGED, 0);
}

SCENARIO(a_value_that_was_given_may_pass, ON_SERIAL)
{
    for (int way = 0; way < 3; way++) {
        note("way %d", way);
        tl_scalar *value = tl_scalar_create(context, 0);
        tl_loop *loop =
            counting(tl_loop_create(context, NULL), value, (tl_stop){.atol = 9, .check_first = true});
        CHECK_UNWRITTEN(loop, "\"loop\"");
        if (way == 0)
            tl_scalar_set(value, 0);
        else if (way == 1)
            *tl_scalar_data(value) = 0;
        else
            RUN(counting(tl_loop_create(context, NULL), value, (tl_stop){.max_iterations = 1}));
        CHECK_STOPPED(RUN(loop), TL_CONVERGED, 0);
    }
}

static int set_to_one(const tl_call *call)
{
    return tl_scalar_set(call->user, 1) != TL_OK;
}

SCENARIO(an_outer_loop_must_write_the_value_ahead_of_the_inner_one, ON_SERIAL)
{
    enum { EARLIER, CALL, BEFORE, SKIPPED_AT_FIRST, LATER, ELSEWHERE, READ_ONLY, ON_ENTRY, PLACES };
    for (int place = 0; place < PLACES; place++) {
        note("place %d", place);
        tl_scalar *value = tl_scalar_create(context, 0);
        tl_loop *outer = tl_loop_create(context, NULL);
        if (place == EARLIER || place == ON_ENTRY || place == ELSEWHERE)
            add_count(outer, place == ELSEWHERE ? tl_loop_scalar(outer, 0) : value);
        if (place == CALL)
            tl_loop_call(outer, NULL, set_to_one, value);
        if (place == READ_ONLY)
            TL_ADD_STEP(outer, divide, TL_ONE_POINT,
                        .u = tl_field_create(context, TL_F64, (tl_shape){.x = 1}), .by = value);
        tl_loop *holder = place == ON_ENTRY ? tl_loop_before(outer)
                                            : tl_loop_every(outer, place == SKIPPED_AT_FIRST ? 2 : 1);
        tl_loop *inner = counting(tl_loop_nest(holder, "inner"), value, first);
        add_count(place == BEFORE ? tl_loop_before(outer) : outer, value);
        tl_loop_repeat(outer, 2);
        if (place >= LATER) {
            CHECK_UNWRITTEN(outer, "\"inner\"");
        } else {
            RUN(outer);
            CHECK_STOPPED(RESULT_OF(inner), TL_MAX_ITERATIONS, 2);
        }
    }
}

SCENARIO(a_host_call_may_be_what_computes_the_value, ON_CDP)
{
    tl_scalar *value = tl_scalar_create(context, 0);
    tl_loop *calling = tl_loop_create(context, "calling");
    tl_loop_call(calling, NULL, set_to_one, value);
    tl_loop_until(calling, value, first);
    CHECK_UNWRITTEN(calling, "\"calling\"");
}

/* The table of docs/stopping.md. */
SCENARIO(rtol_depends_on_check_every_unless_there_is_a_reference, ON_CPU)
{
    static const int64_t rows[][3] = {{1, 2592, 2592}, {10, 3530, 2600}, {100, 5000, 2600}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        for (int fixed = 0; fixed < 2; fixed++) {
            plate problem = plate_create(context, (tl_shape){.x = 64, .y = 64});
            tl_scalar *scale = tl_scalar_create(context, plate_sweep(&problem, 1));
            tl_loop_until(
                problem.loop, problem.change,
                (tl_stop){.rtol = 1e-3, .reference = fixed ? scale : NULL, .check_every = rows[i][0]});
            CHECK_STOPPED(RUN(problem.loop), TL_CONVERGED, rows[i][1 + fixed]);
        }
}

/* x = 0.9 x + 0.1 tends to 1. Its error follows e = 0.9 e, until rounding holds x a little above 1. */
typedef struct recurrence {
    tl_field *x, *error;
} recurrence;

static void add_norm(tl_loop *loop, const recurrence *problem, tl_scalar *norm)
{
    TL_ADD_STEP(loop, reduce, TL_ONE_POINT, .u = problem->error, .most = norm, .sum = tl_loop_scalar(loop, 0),
                .least = tl_loop_scalar(loop, 0));
}

static void add_iteration(tl_loop *loop, const recurrence *problem, tl_scalar *norm)
{
    TL_ADD_STEP(loop, affine, TL_ONE_POINT, .u = problem->x, .factor = 0.9, .amount = 0.1);
    TL_ADD_STEP(loop, affine, TL_ONE_POINT, .u = problem->error, .factor = 0.9);
    add_norm(loop, problem, norm);
}

static void add_true_residual(tl_loop *loop, const recurrence *problem, tl_scalar *norm)
{
    TL_ADD_STEP(loop, copy, TL_ONE_POINT, .from = problem->x, .to = problem->error, .amount = -1);
    add_norm(loop, problem, norm);
}

static void check_confirmed(tl_context *context, double tolerance, tl_reason reason, int64_t rounds)
{
    const recurrence problem = {field_from(context, (tl_shape){.x = 1}, &(double){2}),
                                tl_field_create(context, TL_F64, (tl_shape){.x = 1})};
    tl_scalar *running = tl_scalar_create(context, 0), *truth = tl_scalar_create(context, 0);
    tl_loop *solve = tl_loop_create(context, "solve");
    add_true_residual(tl_loop_before(solve), &problem, truth);
    tl_loop *inner = tl_loop_nest(solve, "running");
    add_iteration(inner, &problem, running);
    tl_loop_until(inner, running, (tl_stop){.atol = tolerance, .max_iterations = 1000, .allow_cap = true});
    add_true_residual(solve, &problem, truth);
    tl_loop_until(solve, truth, (tl_stop){.atol = tolerance, .check_first = true, .stagnation_checks = 2});

    CHECK_STOPPED(RUN(solve), reason, rounds);
    CHECK_EQUAL(RESULT_OF(inner).reason, TL_CONVERGED);
}

SCENARIO(an_outer_loop_confirms_a_running_residual, ON_CPU | ON_CDP)
{
    check_confirmed(context, 1e-10, TL_CONVERGED, 1);
    check_confirmed(context, 1e-20, TL_STAGNATED, 3);
}
