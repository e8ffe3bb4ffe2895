/* A field's handle names the current data, whatever the loop swapped. */
#include "fixtures.h"

SCENARIO(handles_are_current_after_any_count_and_any_rerun, ON_ALL)
{
    FOR_EACH_PLATE(shape)
    {
        plate problem = plate_create(context, shape);
        const int64_t counts[] = {0, 1, 1, 2, 7, 0, 4, 3};
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            tl_loop_repeat(problem.loop, counts[i]);
            CHECK_STOPPED(RUN(problem.loop), TL_COMPLETED, counts[i]);
            const double change = plate_sweep(&problem, counts[i]);
            CHECK_FIELD(problem.u, problem.expected);
            CHECK_FIELD(problem.next, problem.spare);
            if (counts[i] > 0)
                CHECK_SAME(value_of(problem.change), change);
        }
    }
}

SCENARIO(three_fields_rotate, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        tl_field *old = tl_field_create(context, TL_F64, (tl_shape){.x = size});
        tl_field *now = tl_field_create_like(old), *next = tl_field_create_like(old);
        tl_loop *loop = tl_loop_create(context, NULL);
        TL_ADD_STEP(loop, copy, tl_box_of(now, 0), .from = now, .to = next, .amount = 1);
        tl_loop_swap(loop, old, now);
        tl_loop_swap(loop, now, next);
        for (int64_t count = 2, total = 2; count <= 7; count++, total += count) {
            tl_loop_repeat(loop, count);
            RUN(loop);
            CHECK_FIELD(now, constant_array(size, (double)total));
            CHECK_FIELD(old, constant_array(size, (double)total - 1));
            CHECK_FIELD(next, constant_array(size, (double)total - 2));
        }
    }
}

SCENARIO(a_loop_started_straight_afterwards_sees_the_current_data, ON_ALL)
{
    FOR_EACH_PLATE(shape)
    {
        for (int64_t sweeps = 4; sweeps <= 5; sweeps++) {
            plate problem = plate_create(context, shape);
            tl_loop_until(problem.loop, problem.change, (tl_stop){.atol = plate_sweep(&problem, sweeps)});
            tl_field *out = tl_field_create_like(problem.u);
            tl_loop *reader = tl_loop_create(context, "reader");
            TL_ADD_STEP(reader, copy, tl_box_of(out, 0), .from = problem.u, .to = out);
            tl_loop_repeat(reader, 1);
            CHECK_OK(tl_plan(reader));
            CHECK_OK(tl_start(problem.loop));
            CHECK_OK(tl_start(reader));
            CHECK_OK(tl_wait(reader, TL_FOREVER, NULL));
            CHECK_FIELD(out, problem.expected);
            tl_result result;
            if (CHECK_OK(tl_wait(problem.loop, TL_FOREVER, &result)))
                CHECK_STOPPED(result, TL_CONVERGED, sweeps);
            CHECK_FIELD(problem.u, problem.expected);
        }
    }
}

SCENARIO(a_run_ends_with_the_data_at_an_address_that_the_user_holds, ON_ALL)
{
    FOR_EACH_PLATE(shape)
    {
        plate problem = plate_create(context, shape);
        tl_loop_repeat(problem.loop, 1);
        RUN(problem.loop);
        plate_sweep(&problem, 1);
        tl_field_info info = {0};
        tl_field_describe(problem.u, &info);
        const tl_memory memory = {tl_field_data(problem.u),
                                  .row_pitch = (size_t)info.stride[1] * sizeof(double)};
        tl_field *address = tl_field_wrap(context, TL_F64, shape, memory);
        for (int64_t count = 0; count <= 3; count++) {
            tl_loop_repeat(problem.loop, count);
            RUN(problem.loop);
            plate_sweep(&problem, count);
            CHECK(tl_field_data(problem.u) == memory.data);
            CHECK_FIELD(address, problem.expected);
            CHECK_FIELD(problem.next, problem.spare);
        }
    }
}

SCENARIO(two_wrapped_fields_end_with_their_data_at_their_own_addresses, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        tl_field *owners[2], *fields[2];
        for (int i = 0; i < 2; i++) {
            owners[i] = tl_field_create(context, TL_F64, (tl_shape){.x = size});
            fields[i] = tl_field_wrap(context, TL_F64, (tl_shape){.x = size},
                                      (tl_memory){.data = tl_field_data(owners[i])});
        }
        tl_loop *loop = tl_loop_create(context, NULL);
        TL_ADD_STEP(loop, copy, tl_box_1d(0, size), .from = fields[0], .to = fields[1], .amount = 1);
        tl_loop_swap(loop, fields[0], fields[1]);
        for (int64_t count = 1, total = 1; count <= 3; count++, total += count) {
            tl_loop_repeat(loop, count);
            RUN(loop);
            CHECK_FIELD(owners[0], constant_array(size, (double)total));
            CHECK_FIELD(owners[1], constant_array(size, (double)total - 1));
        }
    }
}

SCENARIO(a_field_outlives_the_one_that_it_was_swapped_with, ON_ALL)
{
    plate problem = plate_create(context, (tl_shape){.x = 13, .y = 11});
    tl_loop_repeat(problem.loop, 3);
    RUN(problem.loop);
    tl_loop_destroy(problem.loop);
    tl_field_destroy(problem.next);
    plate_sweep(&problem, 3);
    CHECK_FIELD(problem.u, problem.expected);
}
