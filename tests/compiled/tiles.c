/* Tiles with halos, over more iterations and larger grids than the property test draws. */
#include "compiled.h"

static plate compiled_plate(tl_context *context)
{
    plate problem = plate_create(context, (tl_shape){.x = 131, .y = 67});
    tl_loop_compile(problem.loop, TL_COMPILE_ALWAYS);
    return problem;
}

/* On persistent, a card with room for every tile keeps them on chip, and a small one cannot. */
SCENARIO(several_sweeps_in_a_launch_leave_both_buffers_right, ON_DEVICE_DRIVEN)
{
    for (int multiprocessors = 1; multiprocessors <= 8; multiprocessors += 7) {
        note("%d multiprocessors", multiprocessors);
        shim_set_multiprocessors(multiprocessors);
        tl_context *card = context_like(context, (tl_options){0});
        plate problem = compiled_plate(card);
        const void *held = tl_field_data(problem.u);
        for (int64_t sweeps = 29; sweeps <= 31; sweeps++) {
            tl_loop_until(problem.loop, problem.change,
                          (tl_stop){.max_iterations = sweeps, .check_every = 25});
            CHECK_TEXT(tl_plan_explain(problem.loop, TL_FORMAT_TEXT), "with halos");
            const tl_result result = RUN(problem.loop);
            CHECK_SAME(result.value, plate_sweep(&problem, sweeps));
            CHECK_AT_MOST(result.passes, sweeps / 3);
            CHECK_EQUAL(result.host_launches, 1);
            CHECK_FIELD(problem.u, problem.expected);
            CHECK_FIELD(problem.next, problem.spare);
            CHECK(tl_field_data(problem.u) == held);
        }
        tl_context_destroy(card);
    }
}

/* A shadow goes with its plan, so no field may be left naming it. */
SCENARIO(fields_keep_their_data_when_the_plan_goes, ON_CDP)
{
    plate problem = compiled_plate(context);
    tl_loop_repeat(problem.loop, 3);
    tl_loop *after = tl_loop_create(context, "after");
    TL_ADD_STEP(after, affine, tl_box_of(problem.u, 0), .u = problem.u, .factor = 1);
    tl_loop_repeat(after, 1);
    CHECK_OK(tl_plan(after));
    CHECK_OK(tl_start(problem.loop));
    CHECK_OK(tl_start(after));
    CHECK_OK(tl_wait(problem.loop, TL_FOREVER, NULL));
    tl_loop_destroy(problem.loop);
    CHECK_OK(tl_wait(after, TL_FOREVER, NULL));
    plate_sweep(&problem, 3);
    CHECK_FIELD(problem.u, problem.expected);
    CHECK_FIELD(problem.next, problem.spare);
}

typedef struct holder {
    tl_field *field;
    const void *address;
} holder;

static int has_moved(const tl_call *call)
{
    const holder *own = call->user;
    return tl_field_data(own->field) != own->address;
}

/* Its user swaps neither field, and so may use the address that it has always had. */
SCENARIO(a_host_call_finds_a_field_at_its_own_address, ON_CDP | ON_GRAPH)
{
    plate problem = compiled_plate(context);
    holder own = {problem.u, tl_field_data(problem.u)};
    tl_loop *loop = tl_loop_create(context, "there and back");
    TL_ADD_STEP(loop, relax, tl_box_of(problem.u, 1), .u = problem.u, .next = problem.next,
                .change = tl_loop_scalar(loop, 0));
    TL_ADD_STEP(loop, relax, tl_box_of(problem.u, 1), .u = problem.next, .next = problem.u,
                .change = problem.change);
    tl_loop_call(loop, NULL, has_moved, &own);
    tl_loop_repeat(loop, 3);
    tl_loop_compile(loop, TL_COMPILE_ALWAYS);
    CHECK_TEXT(tl_plan_explain(loop, TL_FORMAT_TEXT), "relax; relax", "with halos");
    RUN(loop);
    CHECK_SAME(value_of(problem.change), plate_sweep(&problem, 6));
    CHECK_FIELD(problem.u, problem.expected);
}
