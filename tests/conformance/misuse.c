/* Misuse gives an error or a documented result, and limits are refused. */
#include "fixtures.h"

static const tl_shape grid = {.x = 13, .y = 11};

static plate endless_plate(tl_context *context, tl_shape shape)
{
    plate problem = plate_create(context, shape);
    tl_loop_repeat(problem.loop, ENDLESS);
    CHECK_OK(tl_plan(problem.loop));
    return problem;
}

SCENARIO(a_running_loop_cannot_be_changed_or_started_and_is_unharmed, ON_ALL)
{
    plate problem = plate_create(context, grid);
    tl_loop_repeat(problem.loop, 5);
    CHECK_REFUSED(tl_wait(problem.loop, 0, NULL), TL_ERROR_STATE, "plate");
    CHECK_OK(tl_start(problem.loop));
    CHECK_REFUSED(tl_start(problem.loop), TL_ERROR_STATE, "plate", "running");
    CHECK_REFUSED(tl_loop_swap(problem.loop, problem.u, problem.next), TL_ERROR_STATE, "running");
    CHECK_REFUSED(tl_loop_repeat(problem.loop, 1), TL_ERROR_STATE, "running");
    CHECK_REFUSED(status_of(tl_loop_nest(problem.loop, NULL)), TL_ERROR_STATE, "running");
    CHECK_OK(tl_wait(problem.loop, TL_FOREVER, NULL));
    CHECK_STOPPED(RUN(problem.loop), TL_COMPLETED, 5);
    plate_sweep(&problem, 10);
    CHECK_FIELD(problem.u, problem.expected);
}

SCENARIO(destroying_a_running_loop_or_its_context_cancels_and_waits, ON_ALL & ~ON_HOST)
{
    FOR_EACH_PLATE(shape)
    {
        const plate problem = endless_plate(context, shape);
        CHECK_OK(tl_start(problem.loop));
        tl_loop_destroy(problem.loop);
        CHECK_OK(tl_field_fill(problem.u, 3));
        CHECK_FIELD(problem.u, constant_array(elements_of(shape), 3));
        tl_context *other = context_like(context, (tl_options){0});
        const plate first = endless_plate(other, shape), queued = endless_plate(other, shape);
        CHECK_OK(tl_start(first.loop));
        CHECK_OK(tl_start(queued.loop));
        tl_context_destroy(other);
    }
}

SCENARIO(destroying_what_a_loop_uses_waits_and_fails_its_later_runs, ON_ALL)
{
    for (int scalar = 0; scalar < 2; scalar++) {
        plate problem = plate_create(context, grid);
        tl_loop_repeat(problem.loop, 5);
        CHECK_OK(tl_start(problem.loop));
        if (scalar)
            tl_scalar_destroy(problem.change);
        else
            tl_field_destroy(problem.next);
        CHECK_OK(tl_wait(problem.loop, TL_FOREVER, NULL));
        CHECK(tl_run(problem.loop, NULL) != TL_OK);
        CHECK_TEXT(tl_error(), "destroyed");
        plate_sweep(&problem, 5);
        CHECK_FIELD(problem.u, problem.expected);
    }
}

static void check_unusable(tl_field *field, tl_scalar *scalar, tl_loop *loop)
{
    double value = 0;
    size_t count = 0;
    const tl_status statuses[] = {

        status_of(tl_field_create_like(field)),
        status_of(tl_field_view(field, (tl_view){0})),
        status_of(tl_field_data(field)),
        tl_field_describe(field, &(tl_field_info){0}),
        tl_field_upload(field, &value, sizeof value),
        tl_field_download(field, &value, sizeof value),
        tl_field_fill(field, 0),
        tl_scalar_set(scalar, 0),
        tl_scalar_get(scalar, &value),
        status_of(tl_scalar_data(scalar)),
        status_of(tl_loop_nest(loop, NULL)),
        status_of(tl_loop_before(loop)),
        status_of(tl_loop_every(loop, 1)),
        status_of(tl_loop_when(loop, scalar)),
        status_of(tl_loop_side_by_side(loop)),
        status_of(tl_loop_record(loop, 8)),
        status_of(tl_plan_explain(loop, TL_FORMAT_TEXT)),
        status_of(tl_loop_history(loop, &count)),
        tl_loop_swap(loop, field, field),
        tl_loop_repeat(loop, 1),
        tl_loop_until(loop, scalar, (tl_stop){0}),
        tl_loop_until_flag(loop, (tl_stop){0}),
        tl_loop_time_limit(loop, 1),
        tl_loop_keep_history(loop, 1),
        tl_plan(loop),
        tl_run(loop, NULL),
        tl_resume(loop, NULL),
        tl_start(loop),
        tl_wait(loop, 0, NULL),
        tl_loop_result(loop, &(tl_result){0})};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        note("call %d", (int)i);
        CHECK(statuses[i] == TL_ERROR_ARGUMENT || statuses[i] == TL_ERROR_STATE);
    }
    CHECK_EQUAL(tl_progress(loop).iteration, 0);
    tl_cancel(loop);
    tl_loop_destroy(loop);
    tl_scalar_destroy(scalar);
    tl_field_destroy(field);
}

SCENARIO(null_and_destroyed_handles_give_errors, ON_ALL)
{
    CHECK_REFUSED(tl_context_describe(NULL, &(tl_context_info){0}), TL_ERROR_ARGUMENT, "context");
    CHECK_REFUSED(status_of(tl_field_create(NULL, TL_F64, grid)), TL_ERROR_ARGUMENT, "context");
    CHECK_REFUSED(status_of(tl_scalar_create(NULL, 0)), TL_ERROR_ARGUMENT, "context");
    CHECK_REFUSED(status_of(tl_loop_create(NULL, NULL)), TL_ERROR_ARGUMENT, "context");
    tl_context_destroy(NULL);
    check_unusable(NULL, NULL, NULL);
    const plate gone = plate_create(context, grid);
    tl_field *view = tl_field_view(gone.u, (tl_view){0});
    tl_loop *inner = tl_loop_nest(gone.loop, NULL);
    tl_loop_destroy(gone.loop);
    tl_field_destroy(gone.u);
    tl_scalar_destroy(gone.change);

    /* New objects must not bring the old handles back to life. */
    plate_create(context, grid);
    check_unusable(gone.u, gone.change, gone.loop);
    check_unusable(view, gone.change, inner);
}

SCENARIO(the_first_error_in_building_is_what_the_run_reports, ON_ALL)
{
    tl_context *other = context_like(context, (tl_options){0});
    const plate problem = plate_create(context, grid);
    CHECK_REFUSED(tl_loop_swap(problem.loop, problem.u, tl_field_create(other, TL_F64, grid)),
                  TL_ERROR_ARGUMENT, "another context");
    CHECK(tl_loop_every(problem.loop, 0) == NULL);
    tl_loop_repeat(problem.loop, 1);
    CHECK_REFUSED(tl_run(problem.loop, NULL), TL_ERROR_ARGUMENT, "another context");
    CHECK_FIELD(problem.u, problem.expected);
    tl_context_destroy(other);
}

SCENARIO(a_loop_needs_a_rule_and_only_the_outermost_runs, ON_ALL)
{
    tl_loop *outer = tl_loop_create(context, "outer"), *inner = tl_loop_nest(outer, "inner");
    tl_loop_repeat(outer, 1);
    CHECK(tl_run(outer, NULL) != TL_OK);
    CHECK_TEXT(tl_error(), "inner", "rule");
    tl_loop_repeat(inner, 1);
    CHECK_REFUSED(tl_run(inner, NULL), TL_ERROR_ARGUMENT, "inner", "outer");
    CHECK_STOPPED(RUN(outer), TL_COMPLETED, 1);
}

SCENARIO(senseless_numbers_are_refused_by_name, ON_SERIAL)
{
    tl_scalar *value = tl_scalar_create(context, 0);
    const struct {
        tl_stop stop;
        const char *name;
    } rules[] = {{{.atol = -1}, "atol"},
                 {{.rtol = NAN}, "rtol"},
                 {{.divergence = -2}, "divergence"},
                 {{.max_iterations = -2}, "max_iterations"},
                 {{.check_every = -1}, "check_every"}};
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        CHECK_REFUSED(tl_loop_until(tl_loop_create(context, NULL), value, rules[i].stop), TL_ERROR_ARGUMENT,
                      rules[i].name);
    CHECK_REFUSED(tl_loop_repeat(tl_loop_create(context, NULL), -5), TL_ERROR_ARGUMENT, "-5");
    CHECK_REFUSED(tl_loop_time_limit(tl_loop_create(context, NULL), NAN), TL_ERROR_ARGUMENT, "time");
    CHECK_REFUSED(tl_loop_call(tl_loop_create(context, NULL), NULL, NULL, NULL), TL_ERROR_ARGUMENT,
                  "function");
    CHECK_REFUSED(status_of(tl_context_create((tl_options){.engine = (tl_engine)7})), TL_ERROR_ARGUMENT, "7");
    CHECK_REFUSED(status_of(tl_context_create((tl_options){.engine = TL_ENGINE_CPU, .threads = -1})),
                  TL_ERROR_ARGUMENT, "threads");
    CHECK_REFUSED(status_of(tl_context_create((tl_options){.engine = TL_ENGINE_CPU, .vector_bits = 100})),
                  TL_ERROR_ARGUMENT, "100");
}

SCENARIO(senseless_fields_are_refused, ON_ALL)
{
    tl_field *u = tl_field_create(context, TL_F64, grid);
    double value = 0, *data = tl_field_data(u);
    CHECK_REFUSED(status_of(tl_field_create(context, TL_F64, (tl_shape){0})), TL_ERROR_ARGUMENT, "");
    CHECK_REFUSED(status_of(tl_field_create(context, TL_F64, (tl_shape){.x = 3, .y = -1})), TL_ERROR_ARGUMENT,
                  "-1");
    CHECK_REFUSED(status_of(tl_field_create(context, (tl_type)13, grid)), TL_ERROR_ARGUMENT, "type");
    CHECK_REFUSED(status_of(tl_field_create(context, TL_F64, (tl_shape){.x = 1 << 22, .y = 1 << 22})),
                  TL_ERROR_MEMORY, "");
    CHECK_REFUSED(status_of(tl_field_create(context, TL_F64, (tl_shape){1 << 16, 1 << 16, 1 << 16, 1 << 16})),
                  TL_ERROR_MEMORY, "65536");
    CHECK_REFUSED(status_of(tl_field_wrap(context, TL_F64, grid, (tl_memory){0})), TL_ERROR_ARGUMENT, "NULL");
    CHECK_REFUSED(status_of(tl_field_wrap(context, TL_F64, grid, (tl_memory){data, .row_pitch = 96})),
                  TL_ERROR_ARGUMENT, "pitch");
    CHECK_REFUSED(status_of(tl_field_wrap(context, TL_F64, grid, (tl_memory){data, .row_pitch = 105})),
                  TL_ERROR_ARGUMENT, "pitch");
    CHECK_REFUSED(status_of(tl_field_view(u, (tl_view){.origin = {13}})), TL_ERROR_ARGUMENT, "view");
    CHECK_REFUSED(status_of(tl_field_view(u, (tl_view){.stride = {INT64_MAX}, .size = {3}})),
                  TL_ERROR_ARGUMENT, "view");
    CHECK_REFUSED(tl_field_upload(u, &value, sizeof value), TL_ERROR_ARGUMENT, "1144");
    CHECK_REFUSED(tl_field_download(u, NULL, 1144), TL_ERROR_ARGUMENT, "NULL");
}

static tl_status plan_swap(tl_context *context, tl_field *first, tl_field *second, tl_field *also_used)
{
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_loop_swap(loop, first, second);
    TL_ADD_STEP(loop, affine, TL_ONE_POINT, .u = also_used);
    tl_loop_repeat(loop, 1);
    return tl_plan(loop);
}

SCENARIO(only_whole_like_and_separate_fields_are_swapped, ON_ALL)
{
    tl_field *u = tl_field_create(context, TL_F64, grid), *next = tl_field_create_like(u);
    tl_field *alias =
        tl_field_wrap(context, TL_F64, (tl_shape){.x = 3}, (tl_memory){.data = tl_field_data(u)});
    CHECK_OK(plan_swap(context, u, next, u));
    CHECK_REFUSED(plan_swap(context, u, tl_field_create(context, TL_F32, grid), u), TL_ERROR_ARGUMENT,
                  "swap");
    CHECK_REFUSED(plan_swap(context, u, tl_field_create(context, TL_F64, (tl_shape){.x = 11, .y = 13}), u),
                  TL_ERROR_ARGUMENT, "swap");
    CHECK_REFUSED(plan_swap(context, u, tl_field_view(next, (tl_view){0}), u), TL_ERROR_ARGUMENT, "view");
    CHECK_REFUSED(plan_swap(context, u, next, alias), TL_ERROR_ARGUMENT, "memory");
}

SCENARIO(loops_nest_to_the_limit_and_no_deeper, ON_ALL)
{
    tl_scalar *count = tl_scalar_create(context, 0);
    tl_loop *outer = tl_loop_create(context, NULL), *inner = outer;
    tl_loop_repeat(outer, 2);
    for (int depth = 1; depth < TL_MAX_DEPTH; depth++)
        tl_loop_repeat(inner = tl_loop_nest(inner, NULL), depth % 5 ? 1 : 2);
    TL_ADD_STEP(inner, increase, TL_ONE_POINT, .value = count, .amount = 1);
    RUN(outer);
    CHECK_SAME(value_of(count), 16);
    CHECK_REFUSED(status_of(tl_loop_nest(inner, NULL)), TL_ERROR_ARGUMENT, "16");
}

SCENARIO(a_loop_swaps_fields_to_the_limit_and_no_more, ON_ALL)
{
    tl_field *fields[TL_MAX_SWAPPED + 1];
    tl_loop *loop = tl_loop_create(context, NULL);
    for (int i = 0; i <= TL_MAX_SWAPPED; i++)
        fields[i] = field_from(context, (tl_shape){.x = 1}, &(double){i});
    for (int i = 1; i < TL_MAX_SWAPPED; i++)
        tl_loop_swap(loop, fields[i - 1], fields[i]);
    tl_loop_repeat(loop, 3);
    RUN(loop);
    for (int i = 0; i < TL_MAX_SWAPPED; i++)
        CHECK_FIELD(fields[i], &(double){(i + 3) % TL_MAX_SWAPPED});
    tl_loop_swap(loop, fields[0], fields[TL_MAX_SWAPPED]);
    CHECK_REFUSED(tl_plan(loop), TL_ERROR_ARGUMENT, "128");
}

SCENARIO(items_and_names_have_limits, ON_SERIAL)
{
    const plate problem = plate_create(context, grid);
    int64_t items = 2;
    while (items <= TL_MAX_ITEMS && tl_loop_swap(problem.loop, problem.u, problem.next) == TL_OK)
        items++;
    CHECK_EQUAL(items, TL_MAX_ITEMS);
    CHECK_REFUSED(tl_plan(problem.loop), TL_ERROR_ARGUMENT, "1000000");
    char name[TL_MAX_NAME + 2] = {0};
    memset(name, 'n', TL_MAX_NAME + 1);
    CHECK_OK(status_of(tl_loop_create(context, name + 1)));
    CHECK_REFUSED(status_of(tl_loop_create(context, name)), TL_ERROR_ARGUMENT, "255");
}
