/* What ends a CPU's sweeps and what does not, and what the plan says of it. */
#include "fixtures.h"

#include <stdlib.h>

enum { WIDTH = 2600, HEIGHT = 60, ITERATIONS = 24, RARELY = 8 };

typedef enum addition {
    TIME,
    TIME_IS_READ,
    RARE_CALL,
    RARE_STEP_ON_THE_NORM,
    RARE_INNER_LOOP,
    CALL_WHEN_TIME_SAYS,
    FACES_ALONG_X,
    FACES_ALONG_Y,
    ADDITIONS,
    CALL,
    STEP_ON_THE_NORM,
    INNER_LOOP,
    BLOCK_ON_THE_NORM,
    STRIDED_VIEW,
    NOTHING
} addition;

static int do_nothing(const tl_call *call)
{
    return call->iteration < 0;
}

static void add_faces(const plate *problem, int axis)
{
    tl_box face = tl_box_of(problem->u, 0);
    const int64_t last = face.end[axis] - 1;
    face.end[axis] = 1;
    for (int far = 0; far < 2; far++) {
        tl_view to = {0}, from = {0};
        to.origin[axis] = far ? last : 0;
        from.origin[axis] = far ? 1 : last - 1;
        TL_ADD_STEP(problem->loop, copy, face, .from = tl_field_view(problem->u, from),
                    .to = tl_field_view(problem->u, to));
    }
}

static void add(const plate *problem, addition what)
{
    tl_loop *loop = problem->loop;
    const tl_box few = tl_box_2d(5, 9, 5, 9);
    tl_scalar *t = tl_loop_scalar(loop, 1);
    if (what == TIME || what == TIME_IS_READ)
        TL_ADD_STEP(loop, increase, TL_ONE_POINT, .value = t, .amount = 0.01);
    if (what == TIME_IS_READ)
        TL_ADD_STEP(loop, divide, tl_box_of(problem->u, 1), .u = problem->u, .by = t);
    if (what == CALL || what == RARE_CALL)
        tl_loop_call(what == CALL ? loop : tl_loop_every(loop, RARELY), "snapshot", do_nothing, NULL);
    if (what == STEP_ON_THE_NORM || what == RARE_STEP_ON_THE_NORM)
        TL_ADD_STEP(what == STEP_ON_THE_NORM ? loop : tl_loop_every(loop, RARELY), divide, few,
                    .u = problem->u, .by = problem->change);
    if (what == INNER_LOOP || what == RARE_INNER_LOOP) {
        tl_loop *inner = tl_loop_nest(what == INNER_LOOP ? loop : tl_loop_every(loop, RARELY), "newton");
        TL_ADD_STEP(inner, increase, TL_ONE_POINT, .value = problem->change, .amount = 1);
        tl_loop_until(inner, t, (tl_stop){.atol = 2});
    }
    if (what == CALL_WHEN_TIME_SAYS) {
        TL_ADD_STEP(loop, increase, TL_ONE_POINT, .value = t, .amount = -1);
        TL_ADD_STEP(tl_loop_every_from(loop, 1, 1), increase, TL_ONE_POINT, .value = t, .amount = 1);
        tl_loop_call(tl_loop_when(loop, t), "snapshot", do_nothing, NULL);
    }
    if (what == BLOCK_ON_THE_NORM)
        TL_ADD_STEP(tl_loop_when(loop, problem->change), increase, TL_ONE_POINT, .value = t, .amount = 1);
    if (what == FACES_ALONG_X || what == FACES_ALONG_Y)
        add_faces(problem, what == FACES_ALONG_Y);
    if (what == STRIDED_VIEW)
        TL_ADD_STEP(loop, copy, tl_box_2d(0, WIDTH, 0, HEIGHT / 2), .to = problem->next,
                    .from = tl_field_view(problem->u, (tl_view){.stride = {1, 2}}));
}

static plate plate_with(tl_context *context, addition what, int64_t check_every)
{
    const plate problem = plate_create(context, (tl_shape){.x = WIDTH, .y = HEIGHT});
    add(&problem, what);
    tl_loop_until(problem.loop, problem.change,
                  (tl_stop){.max_iterations = ITERATIONS, .check_every = check_every});
    return problem;
}

static int64_t iterations_per_sweep(tl_loop *loop)
{
    const char *key = "\"iterations_per_sweep\": ", *json = tl_plan_explain(loop, TL_FORMAT_JSON);
    return CHECK_TEXT(json, key) ? strtoll(strstr(json, key) + strlen(key), NULL, 10) : -1;
}

SCENARIO(what_real_loops_have_does_not_end_a_sweep, ON_CPU)
{
    tl_context *alone = context_like(context, (tl_options){.threads = 1});
    tl_context *serial = tl_context_create((tl_options){.engine = TL_ENGINE_SERIAL});
    double *expected = scratch(sizeof(double) * WIDTH * HEIGHT);
    for (addition what = 0; what < ADDITIONS; what++) {
        note("addition %d", (int)what);
        const plate problem = plate_with(alone, what, RARELY), reference = plate_with(serial, what, RARELY);
        CHECK_EQUAL(iterations_per_sweep(problem.loop), RARELY);
        CHECK_TEXT(tl_plan_explain(problem.loop, TL_FORMAT_TEXT), "up to 8 iterations share a sweep");
        const tl_result result = RUN(problem.loop);
        /* A slow machine may cut a sweep short, and a rare step on a field is a sweep of its own. */
        CHECK_AT_MOST(result.passes, ITERATIONS / 3);
        CHECK_SAME(result.value, RUN(reference.loop).value);
        CHECK_OK(tl_field_download(reference.u, expected, bytes_of(reference.u)));
        CHECK_FIELD(problem.u, expected);
    }
    tl_context_destroy(alone);
    tl_context_destroy(serial);
}

SCENARIO(the_plan_names_what_ends_every_sweep_and_a_remedy, ON_CPU)
{
    static const struct {
        addition what;
        int64_t check_every;
        const char *cause, *remedy;
    } cases[] = {{NOTHING, 1, "checks every iteration", "check_every"},
                 {CALL, RARELY, "host call \"snapshot\"", "tl_loop_every()"},
                 {STEP_ON_THE_NORM, RARELY, "\"divide\" needs \"by\"", "tl_loop_every()"},
                 {INNER_LOOP, RARELY, "inner loop \"newton\"", "give it a count"},
                 {BLOCK_ON_THE_NORM, RARELY, "condition of a \"when\" block", "tl_loop_every()"},
                 {STRIDED_VIEW, RARELY, "\"copy\" reads \"from\" far from its own point", "TL_AT"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        note("%s", cases[i].cause);
        const plate problem = plate_with(context, cases[i].what, cases[i].check_every);
        CHECK_EQUAL(iterations_per_sweep(problem.loop), 1);
        CHECK_TEXT(tl_plan_explain(problem.loop, TL_FORMAT_TEXT),
                   "iterations do not share a sweep: ", cases[i].cause, cases[i].remedy);
        CHECK_AT_MOST(ITERATIONS, RUN(problem.loop).passes);
    }
}

SCENARIO(a_rule_on_the_time_is_checked_without_ending_a_sweep, ON_CPU)
{
    tl_context *alone = context_like(context, (tl_options){.threads = 1});
    plate problem = plate_create(alone, (tl_shape){.x = 64, .y = 64});
    tl_scalar *left = tl_scalar_create(alone, ITERATIONS);
    TL_ADD_STEP(problem.loop, increase, TL_ONE_POINT, .value = left, .amount = -1);
    tl_loop_until(problem.loop, left, (tl_stop){0});
    const tl_result result = RUN(problem.loop);
    CHECK_STOPPED(result, TL_CONVERGED, ITERATIONS);
    CHECK_EQUAL(result.passes, 1);
    CHECK_SAME(value_of(problem.change), plate_sweep(&problem, ITERATIONS));
    CHECK_FIELD(problem.u, problem.expected);
    tl_context_destroy(alone);
}

SCENARIO(more_scalars_than_a_group_can_copy_keep_their_order, ON_CPU)
{
    double expected[] = {1e30};
    tl_field *u = field_from(context, (tl_shape){.x = 1}, expected);
    tl_loop *loop = tl_loop_create(context, NULL);
    for (int i = 0; i < 40; i++) {
        tl_scalar *by = tl_loop_scalar(loop, 1);
        TL_ADD_STEP(loop, divide, TL_ONE_POINT, .u = u, .by = by);
        TL_ADD_STEP(loop, increase, TL_ONE_POINT, .value = by, .amount = i);
    }
    tl_loop_repeat(loop, 2);
    RUN(loop);
    for (int i = 0; i < 40; i++)
        *expected /= 1 + i;
    CHECK_FIELD(u, expected);
}

SCENARIO(an_every_block_may_begin_at_any_iteration, ON_ALL)
{
    static const int64_t firsts[] = {0, 1, 99, 250, INT64_MAX};
    for (size_t i = 0; i < COUNT_OF(firsts); i++) {
        double expected[] = {0};
        tl_field *u = field_from(context, (tl_shape){.x = 1}, expected);
        tl_loop *loop = tl_loop_create(context, NULL);
        TL_ADD_STEP(tl_loop_every_from(loop, 100, firsts[i]), stamp, TL_ONE_POINT, .u = u, .tag = 1,
                    .n = loop);
        tl_loop_repeat(loop, 351);
        RUN(loop);
        for (int64_t n = firsts[i]; n < 351; n += 100)
            *expected = stamped(*expected, 1, n);
        CHECK_FIELD(u, expected);
        CHECK_TEXT(tl_plan_explain(loop, TL_FORMAT_TEXT),
                   firsts[i] == 99 ? "(every 100)" : "(every 100 from ");
    }
    CHECK_REFUSED(status_of(tl_loop_every_from(tl_loop_create(context, NULL), 100, -1)), TL_ERROR_ARGUMENT,
                  "cannot begin at -1");
}
