/* What a loop, and a thread, remember of earlier calls. */
#include "fixtures.h"

static const tl_shape grid = {.x = 13, .y = 11};

SCENARIO(a_step_that_a_running_loop_could_not_take_fails_the_next_run, ON_ALL)
{
    const plate problem = plate_create(context, grid);
    tl_loop_repeat(problem.loop, 2);
    CHECK_OK(tl_start(problem.loop));
    TL_ADD_STEP(problem.loop, affine, tl_box_of(problem.u, 0), .u = problem.u);
    CHECK_OK(tl_wait(problem.loop, TL_FOREVER, NULL));
    CHECK_REFUSED(tl_run(problem.loop, NULL), TL_ERROR_STATE, "is running");
}

SCENARIO(a_cancel_between_the_end_of_a_run_and_its_wait_stops_the_next, ON_ALL)
{
    const plate problem = plate_create(context, grid);
    tl_result result;
    tl_loop_repeat(problem.loop, 5);
    CHECK_OK(tl_start(problem.loop));
    value_of(problem.change); /* waits for the run */
    tl_cancel(problem.loop);
    CHECK_OK(tl_wait(problem.loop, TL_FOREVER, &result));
    CHECK_STOPPED(result, TL_COMPLETED, 5);
    CHECK_EQUAL(RUN(problem.loop).reason, TL_CANCELLED);
    CHECK_STOPPED(RUN(problem.loop), TL_COMPLETED, 5);
}

SCENARIO(a_null_is_blamed_only_on_a_creation_that_can_have_made_it, ON_CPU)
{
    const plate problem = plate_create(context, grid);
    const tl_shape too_large = {.x = INT64_C(1) << 50};
    tl_loop_repeat(problem.loop, 1);
    CHECK(!tl_field_create(context, TL_F64, (tl_shape){0}));
    CHECK_REFUSED(tl_field_fill(tl_field_create(context, TL_F64, too_large), 1), TL_ERROR_MEMORY,
                  "too large");

    CHECK(!tl_field_create(context, TL_F64, too_large));
    CHECK_REFUSED(tl_run(NULL, NULL), TL_ERROR_ARGUMENT, "the loop is NULL");
    CHECK(!tl_field_create(context, TL_F64, too_large));
    CHECK_REFUSED(tl_field_upload(problem.u, NULL, 8), TL_ERROR_ARGUMENT, "NULL");
    CHECK(!tl_field_create(context, TL_F64, too_large));
    CHECK_OK(tl_run(problem.loop, NULL));
    CHECK_REFUSED(tl_field_fill(NULL, 1), TL_ERROR_ARGUMENT, "the field is NULL");
}

SCENARIO(a_loops_own_views_and_scalars_go_with_it, ON_ALL)
{
    tl_field *u = field_from(context, (tl_shape){.x = 4}, constant_array(4, 6));
    tl_loop *loop = tl_loop_create(context, NULL), *block = tl_loop_before(loop);
    tl_field *odd = tl_loop_view(block, u, (tl_view){.origin = {1}, .stride = {2}});
    tl_scalar *by = tl_loop_scalar(block, 3);
    TL_ADD_STEP(loop, divide, tl_box_of(odd, 0), .u = odd, .by = by);
    tl_loop_repeat(loop, 1);
    CHECK_OK(tl_run(loop, NULL));
    CHECK(!tl_loop_view(loop, u, (tl_view){.origin = {4}}));
    CHECK_REFUSED(tl_run(loop, NULL), TL_ERROR_ARGUMENT, "origin 4");
    tl_loop_destroy(loop);
    CHECK_FIELD(u, ((const double[]){6, 2, 6, 2}));
    CHECK_REFUSED(tl_field_fill(odd, 0), TL_ERROR_STATE, "destroyed");
    CHECK_REFUSED(tl_scalar_set(by, 0), TL_ERROR_STATE, "destroyed");
}

SCENARIO(only_its_adder_withdraws_a_refusal, ON_CPU)
{
    const plate problem = plate_create(context, grid);
    const char first = 0, second = 0;
    tl_loop_repeat(problem.loop, 1);
    tl_loop_remember(problem.loop, &first, tl_fail(TL_ERROR_UNSUPPORTED, "the first cannot"));
    tl_loop_remember(problem.loop, &second, tl_fail(TL_ERROR_ARGUMENT, "nor can the second"));
    CHECK_OK(tl_loop_remember(problem.loop, NULL, TL_OK));
    CHECK_REFUSED(tl_run(problem.loop, NULL), TL_ERROR_UNSUPPORTED, "the first cannot");
    CHECK_OK(tl_loop_remember(problem.loop, &first, TL_OK));
    CHECK_REFUSED(tl_run(problem.loop, NULL), TL_ERROR_ARGUMENT, "nor can the second");
    CHECK_OK(tl_loop_remember(problem.loop, &second, TL_OK));
    CHECK_OK(tl_run(problem.loop, NULL));
}
