/* Host calls as items of a loop. */
#include "fixtures.h"

#include <pthread.h>

struct visitor {
    plate problem;
    tl_context *context;
    pthread_t thread;
    int64_t calls;
};

static int take_snapshot(const tl_call *call)
{
    struct visitor *visitor = call->user;
    plate *problem = &visitor->problem;
    CHECK(pthread_equal(pthread_self(), visitor->thread));
    CHECK(call->stream == info_of(visitor->context).stream);
    CHECK_EQUAL(call->iteration, 3 * visitor->calls++ + 2);
    CHECK_SAME(value_of(problem->change), plate_sweep(problem, 3));
    CHECK_FIELD(problem->u, problem->expected);
    problem->expected[problem->shape.x + 1] = 5;
    return tl_field_upload(problem->u, problem->expected, bytes_of(problem->u)) != TL_OK;
}

SCENARIO(a_call_reads_and_writes_the_current_data, ON_ALL)
{
    FOR_EACH_PLATE(shape)
    {
        struct visitor visitor = {plate_create(context, shape), context, .thread = pthread_self()};
        tl_loop_call(tl_loop_every(visitor.problem.loop, 3), "snapshot", take_snapshot, &visitor);
        tl_loop_repeat(visitor.problem.loop, 11);
        CHECK_OK(tl_start(visitor.problem.loop));
        CHECK_EQUAL(visitor.calls, 3);
        CHECK_OK(tl_wait(visitor.problem.loop, 0, NULL));
        plate_sweep(&visitor.problem, 2);
        CHECK_FIELD(visitor.problem.u, visitor.problem.expected);
    }
}

static int fail_third(const tl_call *call)
{
    return ++*(int *)call->user == 3 ? 42 : 0;
}

SCENARIO(a_failing_call_ends_the_run_by_name_and_the_loop_runs_again, ON_ALL)
{
    int calls = 0;
    plate problem = plate_create(context, (tl_shape){.x = 13, .y = 11});
    tl_loop_call(problem.loop, "exchange halos", fail_third, &calls);
    tl_loop_repeat(problem.loop, 5);
    CHECK_REFUSED(tl_run(problem.loop, NULL), TL_ERROR_CALL, "exchange halos", "42");
    plate_sweep(&problem, 3);
    CHECK_FIELD(problem.u, problem.expected);
    CHECK_STOPPED(RUN(problem.loop), TL_COMPLETED, 5);
    plate_sweep(&problem, 5);
    CHECK_FIELD(problem.u, problem.expected);
}

static int cancel_fourth(const tl_call *call)
{
    if (call->iteration == 3)
        tl_cancel(call->user);
    return 0;
}

SCENARIO(a_call_may_cancel_and_its_iteration_still_ends, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = size});
        tl_loop *loop = tl_loop_create(context, NULL);
        tl_loop_call(loop, "cancel", cancel_fourth, loop);
        TL_ADD_STEP(loop, affine, tl_box_of(u, 0), .u = u, .factor = 1, .amount = 1);
        tl_loop_repeat(loop, 7);
        CHECK_STOPPED(RUN(loop), TL_CANCELLED, 4);
        CHECK_FIELD(u, constant_array(size, 4));
        CHECK_STOPPED(RESUME(loop), TL_COMPLETED, 7);
        CHECK_FIELD(u, constant_array(size, 7));
    }
}

static int meddle(const tl_call *call)
{
    struct visitor *visitor = call->user;
    CHECK_REFUSED(tl_run(visitor->problem.loop, NULL), TL_ERROR_STATE, "");
    CHECK_REFUSED(tl_wait(visitor->problem.loop, TL_FOREVER, NULL), TL_ERROR_STATE, "");
    CHECK_REFUSED(tl_loop_repeat(visitor->problem.loop, 1), TL_ERROR_STATE, "");
    tl_loop_destroy(visitor->problem.loop);
    tl_field_destroy(visitor->problem.u);
    tl_scalar_destroy(visitor->problem.change);
    tl_context_destroy(visitor->context);
    return 0;
}

SCENARIO(a_call_cannot_start_change_or_destroy_anything, ON_ALL)
{
    struct visitor visitor = {plate_create(context, (tl_shape){.x = 13, .y = 11}), .context = context};
    tl_loop_call(visitor.problem.loop, "meddle", meddle, &visitor);
    tl_loop_repeat(visitor.problem.loop, 3);
    CHECK_STOPPED(RUN(visitor.problem.loop), TL_COMPLETED, 3);
    plate_sweep(&visitor.problem, 3);
    CHECK_FIELD(visitor.problem.u, visitor.problem.expected);
}
