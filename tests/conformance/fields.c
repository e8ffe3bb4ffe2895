/* Views, memory of the user's, and very large fields. */
#include "conformance_steps.h"
#include "fixtures.h"

/* Memory that suits any engine, as a user's allocator would give it. */
static double *memory_of(tl_field *owner)
{
    double *data = tl_field_data(owner);
    CHECK_OK(status_of(data));
    return data;
}

SCENARIO(a_new_field_holds_zeros_and_can_be_filled, ON_ALL)
{
    const tl_shape shape = {7, 5, 3, 2};
    tl_field *field = tl_field_create(context, TL_F64, shape);
    CHECK_FIELD(field, constant_array(elements_of(shape), 0));
    CHECK_OK(tl_field_fill(field, -0.1));
    CHECK_FIELD(field, constant_array(elements_of(shape), -0.1));
}

SCENARIO(a_copy_between_views_is_a_periodic_face, ON_ALL)
{
    FOR_EACH_PLATE(shape)
    {
        plate problem = plate_create(context, shape);
        tl_field *last_inside = tl_field_view(problem.u, (tl_view){.origin = {shape.x - 2}});
        TL_ADD_STEP(problem.loop, copy, tl_box_2d(0, 1, 0, shape.y), .from = last_inside, .to = problem.u);
        tl_loop_repeat(problem.loop, 5);
        RUN(problem.loop);
        for (int sweep = 0; sweep < 5; sweep++) {
            plate_sweep(&problem, 1);
            for (int64_t y = 0; y < shape.y; y++)
                problem.expected[y * shape.x] = problem.expected[y * shape.x + shape.x - 2];
        }
        CHECK_FIELD(problem.u, problem.expected);
    }
}

SCENARIO(a_step_reaches_by_a_views_stride_and_outside_it, ON_ALL)
{
    FOR_EACH_PLATE(coarse)
    {
        const tl_shape fine = {.x = 2 * coarse.x + 4, .y = 3 * coarse.y + 5};
        double *u = random_array(elements_of(fine), 1), *expected = constant_array(elements_of(coarse), 0);
        const tl_view view = {.origin = {2, 4}, .stride = {2, 3}, .size = {coarse.x, coarse.y}};
        tl_field *out = tl_field_create(context, TL_F64, coarse);
        tl_loop *loop = tl_loop_create(context, NULL);
        TL_ADD_STEP(loop, relax, tl_box_of(out, 0), .u = tl_field_view(field_from(context, fine, u), view),
                    .next = out, .change = tl_scalar_create(context, 0));
        tl_loop_repeat(loop, 1);
        RUN(loop);
        for (int64_t y = 0; y < coarse.y; y++)
            for (int64_t x = 0, i = (4 + 3 * y) * fine.x + 2; x < coarse.x; x++, i += 2)
                expected[y * coarse.x + x] =
                    0.25 * (u[i + 2] + u[i - 2] + u[i + 3 * fine.x] + u[i - 3 * fine.x]);
        CHECK_FIELD(out, expected);
    }
}

SCENARIO(a_strided_view_sees_what_a_step_on_its_field_wrote, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        double *u = random_array(2 * size, 1), *expected = constant_array(size, 0);
        tl_field *fine = field_from(context, (tl_shape){.x = 2 * size}, u);
        tl_field *coarse = tl_field_create(context, TL_F64, (tl_shape){.x = size});
        tl_loop *loop = tl_loop_create(context, NULL);
        TL_ADD_STEP(loop, affine, tl_box_of(fine, 0), .u = fine, .factor = 3);
        TL_ADD_STEP(loop, copy, tl_box_of(coarse, 0), .from = tl_field_view(fine, (tl_view){.stride = {2}}),
                    .to = coarse);
        tl_loop_repeat(loop, 1);
        RUN(loop);
        for (int64_t x = 0; x < size; x++)
            expected[x] = 3 * u[2 * x];
        CHECK_FIELD(coarse, expected);
    }
}

SCENARIO(a_view_of_a_view_transfers_only_its_own_points, ON_ALL)
{
    double expected[SMALL] = {[5] = 1, [11] = 2, [17] = 3, [23] = 4, [29] = 5};
    const double values[] = {1, 2, 3, 4, 5};
    tl_field *field = tl_field_create(context, TL_F64, (tl_shape){.x = SMALL});
    tl_field *odd = tl_field_view(field, (tl_view){.origin = {1}, .stride = {2}});
    tl_field *sparse = tl_field_view(odd, (tl_view){.origin = {2}, .stride = {3}});
    CHECK_OK(tl_field_upload(sparse, values, sizeof values));
    CHECK_FIELD(field, expected);
    CHECK_FIELD(sparse, values);
}

SCENARIO(pitches_are_followed_and_padding_is_left_alone, ON_ALL)
{
    enum { ROW = 11, SLICE = 61, COMPONENT = 191, ALL = 2 * COMPONENT };
    const tl_shape shape = {7, 5, 3, 2};
    double *dense = random_array(elements_of(shape), 1), *padded = constant_array(ALL, -1);
    tl_field *owner = field_from(context, (tl_shape){.x = ALL}, padded);
    const tl_memory memory = {memory_of(owner), ROW * sizeof(double), SLICE * sizeof(double),
                              COMPONENT * sizeof(double)};
    tl_field *field = tl_field_wrap(context, TL_F64, shape, memory);
    CHECK_OK(tl_field_upload(field, dense, bytes_of(field)));
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, affine, tl_box_of(field, 0), .u = field, .factor = 2);
    tl_loop_repeat(loop, 1);
    RUN(loop);
    for (int64_t i = 0; i < elements_of(shape); i++) {
        dense[i] *= i < 105 ? 2 : 1;
        padded[i % 7 + i / 7 % 5 * ROW + i / 35 % 3 * SLICE + i / 105 * COMPONENT] = dense[i];
    }
    CHECK_FIELD(field, dense);
    CHECK_FIELD(owner, padded);
}

SCENARIO(two_fields_over_one_memory_see_each_others_writes, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        double *u = random_array(size + 1, 1);
        tl_field *owner = field_from(context, (tl_shape){.x = size + 1}, u);
        tl_field *left =
            tl_field_wrap(context, TL_F64, (tl_shape){.x = size}, (tl_memory){.data = memory_of(owner)});
        tl_field *right =
            tl_field_wrap(context, TL_F64, (tl_shape){.x = size}, (tl_memory){.data = memory_of(owner) + 1});
        tl_loop *loop = tl_loop_create(context, NULL);
        TL_ADD_STEP(loop, affine, tl_box_of(left, 0), .u = left, .factor = 3, .amount = 1);
        TL_ADD_STEP(loop, affine, tl_box_of(right, 0), .u = right, .factor = 0.5, .amount = 2);
        tl_loop_repeat(loop, 3);
        RUN(loop);
        for (int half = 0; half < 6; half++)
            for (int64_t i = 0; i < size; i++)
                u[i + half % 2] = half % 2 ? 0.5 * u[i + 1] + 2 : 3 * u[i] + 1;
        CHECK_FIELD(owner, u);
    }
}
