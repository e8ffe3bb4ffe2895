/* Giving a step other arguments between runs. */
#include "conformance_steps.h"
#include "fixtures.h"

static tl_status rebind_one(tl_loop *loop, const tl_step *step, size_t use, tl_named argument)
{
    return tl_loop_rebind(loop, step, use, &argument, 1);
}

SCENARIO(one_use_of_a_step_takes_another_field_and_value, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = size}), *v = tl_field_create_like(u);
        tl_loop *loop = tl_loop_create(context, NULL);
        TL_ADD_STEP(loop, affine, tl_box_of(u, 0), .u = u, .factor = 1, .amount = 1);
        TL_ADD_STEP(loop, affine, tl_box_of(u, 0), .u = u, .factor = 2, .amount = 3);
        tl_loop_repeat(loop, 2);
        RUN(loop);
        CHECK_FIELD(u, constant_array(size, 15));

        const tl_named changes[] = {{.name = "u", .field = v}, {.name = "amount", .number = 0.5}};
        CHECK_OK(tl_loop_rebind(loop, TL_STEP_OF(affine), 1, changes, 2));
        CHECK_REFUSED(tl_resume(loop, NULL), TL_ERROR_STATE, "rebound");
        RUN(loop);
        CHECK_FIELD(u, constant_array(size, 17));
        CHECK_FIELD(v, constant_array(size, 1.5));
    }
}

SCENARIO(a_step_in_a_block_keeps_what_is_not_named_and_outlives_its_old_field, ON_ALL)
{
    tl_field *visits = tl_field_create(context, TL_F64, (tl_shape){.x = SMALL});
    tl_field *script = field_from(context, (tl_shape){.x = 4}, (const double[]){1, 2, 3, 4});
    tl_scalar *old = tl_scalar_create(context, 0), *other = tl_scalar_create(context, 0);
    tl_loop *loop = tl_loop_create(context, NULL), *block = tl_loop_every(loop, 2);
    TL_ADD_STEP(block, replay, tl_box_of(visits, 0), .script = script, .n = loop, .visits = visits,
                .value = old);
    tl_loop_repeat(loop, 4);
    RUN(loop);
    tl_field_destroy(script);
    script = field_from(context, (tl_shape){.x = 4}, (const double[]){5, 6, 7, 8});
    const tl_named changes[] = {{.name = "script", .field = script}, {.name = "value", .scalar = other}};
    CHECK_REFUSED(tl_loop_rebind(loop, TL_STEP_OF(replay), 0, changes, 2), TL_ERROR_ARGUMENT, "0 time(s)",
                  "block");
    CHECK_OK(tl_loop_rebind(block, TL_STEP_OF(replay), 0, changes, 2));
    RUN(loop);
    CHECK_SAME(value_of(old), 4);
    CHECK_SAME(value_of(other), 8);
    CHECK_FIELD(visits, constant_array(SMALL, 4));
}

SCENARIO(a_refused_rebinding_changes_nothing, ON_CPU | ON_CDP)
{
    const tl_step *step = TL_STEP_OF(relax);
    plate problem = plate_create(context, (tl_shape){.x = 13, .y = 11});
    tl_loop *loop = problem.loop;
    tl_context *foreign = context_like(context, (tl_options){0});
    tl_loop_repeat(loop, 2);
    RUN(loop);
    const struct {
        tl_named argument;
        const char *words;
    } wrong[] = {{{"next", .field = tl_field_create(context, TL_F64, (tl_shape){.x = 5, .y = 11})}, "bounds"},
                 {{"next", .field = tl_field_create(context, TL_F32, problem.shape)}, "declared as"},
                 {{"next", .field = tl_field_create(foreign, TL_F64, problem.shape)}, "context"},
                 {{"next", .field = NULL}, "NULL"},
                 {{"next", .number = 1}, ".field alone"},
                 {{"change", .scalar = problem.change}, "a second"},
                 {{"nxet", .field = problem.next}, "declares no"}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        const tl_named changes[] = {{"change", .scalar = tl_scalar_create(context, 0)}, wrong[i].argument};
        CHECK_REFUSED(tl_loop_rebind(loop, step, 0, changes, 2), TL_ERROR_ARGUMENT, wrong[i].words);
    }
    const tl_named same = {"u", .field = problem.u};
    CHECK_REFUSED(rebind_one(loop, step, 1, same), TL_ERROR_ARGUMENT, "\"relax\"", "no use 1");
    CHECK_REFUSED(rebind_one(loop, NULL, 0, same), TL_ERROR_ARGUMENT, "step");
    CHECK_REFUSED(rebind_one(NULL, step, 0, same), TL_ERROR_ARGUMENT, "loop");
    CHECK_REFUSED(tl_loop_rebind(loop, step, 0, NULL, 1), TL_ERROR_ARGUMENT, "arguments");
    tl_context_destroy(foreign);

    tl_loop_repeat(loop, 5);
    CHECK_OK(tl_start_resume(loop));
    CHECK_REFUSED(rebind_one(loop, step, 0, same), TL_ERROR_STATE, "running");
    CHECK_OK(tl_wait(loop, TL_FOREVER, NULL));
    CHECK_SAME(value_of(problem.change), plate_sweep(&problem, 5));
    CHECK_FIELD(problem.u, problem.expected);
}
