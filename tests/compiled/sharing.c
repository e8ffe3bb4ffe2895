/* What a plan says of the iterations that share a launch. This reaches below the public API, so that nothing
 * has to be compiled. */
#include "common_kernels.h"
#include "compiled.h"
#include "runs/plan.h"
#include "tiles_steps.h"

static tl_sharing sharing_of(tl_loop *loop, bool compiled)
{
    tl_tuning tuning = tl_tuning_for(loop->context, (tl_choice){.engine = loop->context->engine});
    tuning.compiled = compiled;
    tl_schedule *schedule;
    tl_sharing sharing = {0};
    if (CHECK_OK(tl_make_schedule(loop, tuning, &schedule)))
        sharing = tl_sharing_on_gpu(schedule, 0);
    tl_free_schedule(schedule);
    return sharing;
}

/* One iteration to a launch, and a note with these words. */
#define CHECK_ALONE(loop, compiled, ...) \
    check_alone(HERE, loop, compiled, (const char *const[]){__VA_ARGS__, NULL})

static void check_alone(const char *file, int line, tl_loop *loop, bool compiled, const char *const *words)
{
    const tl_sharing sharing = sharing_of(loop, compiled);
    shim_check_range(file, line, "iterations", sharing.iterations, 1, true);
    shim_check_text(file, line, sharing.note, words);
}

static plate counted_plate(tl_context *context)
{
    plate problem = plate_create(context, (tl_shape){.x = 131, .y = 67});
    tl_loop_repeat(problem.loop, 100);
    return problem;
}

static int do_nothing(const tl_call *call)
{
    return call == NULL;
}

SCENARIO(a_plan_counts_the_iterations_of_a_launch, ON_DEVICE_DRIVEN)
{
    plate problem = counted_plate(context);
    CHECK_ALONE(problem.loop, false, "not compiled", "\"relax\"", "TL_COMPILE_ALWAYS");
    CHECK(sharing_of(problem.loop, true).iterations > 4);
    tl_loop_call(tl_loop_every(problem.loop, 4), "snapshot", do_nothing, NULL);
    CHECK_EQUAL(sharing_of(problem.loop, true).iterations, 4);
    tl_loop_until(problem.loop, problem.change, (tl_stop){.max_iterations = 100, .check_every = 2});
    CHECK_EQUAL(sharing_of(problem.loop, true).iterations, 2);
    tl_loop_until(problem.loop, problem.change, (tl_stop){.max_iterations = 100});
    CHECK_ALONE(problem.loop, true, "every iteration", "check_every");

    tl_loop *pointwise = tl_loop_create(context, "pointwise");
    TL_ADD_STEP(pointwise, affine, tl_box_of(problem.u, 0), .u = problem.u);
    tl_loop_repeat(pointwise, 5000);
    CHECK_EQUAL(sharing_of(pointwise, false).iterations, 1024);
    TL_ADD_STEP(pointwise, increase, TL_ONE_POINT, .value = problem.change);
    CHECK_ALONE(pointwise, false, "not compiled", "\"affine\"");
    CHECK_EQUAL(sharing_of(pointwise, true).iterations, 1024);

    problem = plate_create(context, (tl_shape){.x = 13, .y = 11});
    tl_loop_repeat(problem.loop, 100);
    const tl_sharing small = sharing_of(problem.loop, false);
    CHECK_EQUAL(small.iterations, 100);
    CHECK_TEXT(small.note, "inside one block");
}

SCENARIO(a_plan_names_the_item_that_runs_in_every_iteration, ON_CDP)
{
    plate problem = counted_plate(context);
    tl_loop_call(problem.loop, "snapshot", do_nothing, NULL);
    CHECK_ALONE(problem.loop, false, "Host call \"snapshot\"", "tl_loop_every");
    problem = counted_plate(context);
    tl_loop_repeat(tl_loop_nest(problem.loop, "pressure"), 2);
    CHECK_ALONE(problem.loop, true, "Inner loop \"pressure\"");
    problem = counted_plate(context);
    tl_loop_call(tl_loop_when(problem.loop, problem.change), "alarm", do_nothing, NULL);
    CHECK_ALONE(problem.loop, true, "when-block of \"alarm\"");
    problem = counted_plate(context);
    tl_loop_kernel(problem.loop, &tally_kernel, (tl_launch){.threads = {1}}, TL_ARG(problem.change));
    CHECK_ALONE(problem.loop, false, "Kernel \"tally\"", "as a step");
    problem = counted_plate(context);
    tl_loop_call(tl_loop_every(problem.loop, 1), "snapshot", do_nothing, NULL);
    CHECK_ALONE(problem.loop, true, "every-block of \"snapshot\"", "longer period");
    problem = counted_plate(context);
    tl_loop_call(tl_loop_every(problem.loop, 9), "snapshot", do_nothing, NULL);
    TL_ADD_STEP(problem.loop, affine, tl_box_of(problem.u, 0), .u = problem.u);
    CHECK_ALONE(problem.loop, true, "\"snapshot\" lies between");
}

SCENARIO(a_plan_names_the_step_that_tiles_cannot_hold, ON_CDP)
{
    plate problem = counted_plate(context);
    const tl_box box = tl_box_of(problem.u, 0);
    TL_ADD_STEP(problem.loop, divide, box, .u = problem.u, .by = problem.change);
    CHECK_ALONE(problem.loop, true, "\"divide\" reads the reduction of \"relax\"");
    problem = counted_plate(context);
    TL_ADD_STEP(problem.loop, deposit, box, .u = problem.u, .bins = problem.next);
    CHECK_ALONE(problem.loop, true, "\"deposit\" scatters into \"bins\"");
    problem = counted_plate(context);
    TL_ADD_STEP(problem.loop, look_up, box, .u = problem.u, .table = problem.next);
    CHECK_ALONE(problem.loop, true, "\"look_up\" reads \"table\" as a table");
    problem = counted_plate(context);
    TL_ADD_STEP(problem.loop, stop_at, TL_ONE_POINT, .value = tl_loop_scalar(problem.loop, 0),
                .flag = problem.loop);
    tl_loop_until_flag(problem.loop, (tl_stop){.max_iterations = 100, .check_every = 20});
    CHECK_ALONE(problem.loop, true, "\"stop_at\"", "stop flag");
}

static tl_loop *streaming_loop(tl_context *context, tl_shape shape)
{
    tl_loop *loop = tl_loop_create(context, "streaming");
    tl_field *u = tl_field_create(context, TL_F64, shape), *next = tl_field_create_like(u);
    TL_ADD_STEP(loop, stream, tl_box_of(u, 1), .u = u, .next = next, .amplitude = tl_loop_scalar(loop, 0),
                .most = tl_loop_scalar(loop, 0));
    tl_loop_swap(loop, u, next);
    tl_loop_repeat(loop, 100);
    return loop;
}

SCENARIO(a_plan_says_when_tiles_are_too_small, ON_CDP)
{
    CHECK_ALONE(streaming_loop(context, (tl_shape){.x = 23, .y = 23, .z = 23, .components = 19}), true,
                "\"stream\"", "too much for the chip");
    CHECK_ALONE(streaming_loop(context, (tl_shape){.x = 521, .y = 263, .components = 19}), true, "\"stream\"",
                "not expected to be faster");
}
