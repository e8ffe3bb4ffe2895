/* Whole problems: Jacobi against a plain loop, and published figures. */
#include "conformance_steps.h"
#include "fixtures.h"

static void check_plate(tl_context *context, tl_shape shape, int64_t check_every, int64_t checks)
{
    plate problem = plate_create(context, shape);
    const double change = plate_sweep(&problem, checks * check_every);
    tl_loop_until(problem.loop, problem.change, (tl_stop){.atol = change, .check_every = check_every});
    const tl_result result = RUN(problem.loop);
    CHECK_STOPPED(result, TL_CONVERGED, checks * check_every);
    CHECK_SAME(result.value, change);
    CHECK_FIELD(problem.u, problem.expected);
    CHECK_FIELD(problem.next, problem.spare);
    if (ON_DEVICE_DRIVEN >> info_of(context).engine & 1)
        CHECK_EQUAL(result.host_launches, 1);
    tl_field_destroy(problem.u);
    tl_field_destroy(problem.next);
}

SCENARIO(jacobi_converges_as_a_plain_loop_does_from_one_host_launch, ON_ALL)
{
    FOR_EACH_PLATE(shape)
    {
        check_plate(context, shape, 1, 23);
        check_plate(context, shape, 7, 5);
    }
}

static void check_cube(tl_context *context, tl_shape shape, int64_t sweeps)
{
    const int64_t row = shape.x, slice = shape.x * shape.y;
    double *u = random_array(elements_of(shape), 1), *next = random_array(elements_of(shape), 2), change = 0;
    tl_field *field = field_from(context, shape, u), *spare = field_from(context, shape, next);
    tl_scalar *value = tl_scalar_create(context, 0);
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, relax_3d, tl_box_of(field, 1), .u = field, .next = spare, .change = value);
    tl_loop_swap(loop, field, spare);
    tl_loop_until(loop, value, (tl_stop){.max_iterations = sweeps, .check_every = 8});
    const tl_result result = RUN(loop);
    for (int64_t sweep = 0; sweep < sweeps; sweep++) {
        change = 0;
        for (int64_t z = 1; z < shape.z - 1; z++)
            for (int64_t y = 1; y < shape.y - 1; y++)
                for (int64_t x = 1, i = z * slice + y * row + 1; x < shape.x - 1; x++, i++) {
                    next[i] =
                        (u[i + 1] + u[i - 1] + u[i + row] + u[i - row] + u[i + slice] + u[i - slice]) / 6;
                    change = fabs(next[i] - u[i]) > change ? fabs(next[i] - u[i]) : change;
                }
        double *const newer = next;
        next = u, u = newer;
    }
    CHECK_SAME(result.value, change);
    CHECK_FIELD(field, u);
    CHECK_FIELD(spare, next);
    tl_field_destroy(field);
    tl_field_destroy(spare);
}

SCENARIO(jacobi_in_three_dimensions_equals_a_plain_loop, ON_ALL)
{
    check_cube(context, (tl_shape){.x = 37, .y = 23, .z = 19}, 11);
}

/* The grids are far larger than a cache: one by its many rows, and one by their length. */
SCENARIO(tiling_across_iterations_keeps_the_bits_with_any_threads, ON_CPU)
{
    const int threads[] = {1, 2, 3, 7};
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        note("%d threads", threads[i]);
        tl_context *team =
            context_like(context, (tl_options){.threads = threads[i], .vector_bits = 128 << i % 3});
        CHECK_EQUAL(info_of(team).threads, threads[i]);
        check_plate(team, (tl_shape){.x = 263, .y = 131}, 1, 5);
        check_plate(team, i % 2 ? (tl_shape){.x = 1201, .y = 1499} : (tl_shape){.x = 20011, .y = 101}, 19, 2);
        check_cube(team,
                   i % 2 ? (tl_shape){.x = 131, .y = 211, .z = 67} : (tl_shape){.x = 16411, .y = 13, .z = 11},
                   11);
        tl_context_destroy(team);
    }
}

SCENARIO(laplace2d_gives_the_published_changes, ON_CPU | ON_SERIAL)
{
    const double published[] = {0.250000, 0.002397, 0.001204, 0.000804, 0.000603,
                                0.000483, 0.000403, 0.000345, 0.000302, 0.000269};
    plate problem = plate_create(context, (tl_shape){.x = 256, .y = 256});
    tl_field *const fields[] = {problem.u, problem.next};
    for (int i = 0; i < 2; i++) {
        CHECK_OK(tl_field_fill(fields[i], 0));
        CHECK_OK(tl_field_fill(tl_field_view(fields[i], (tl_view){.size = {1}}), 1));
    }
    tl_loop_until(problem.loop, problem.change, (tl_stop){.max_iterations = 901});
    tl_loop_keep_history(problem.loop, 901);
    RUN(problem.loop);
    size_t count = 0;
    const tl_sample *history = tl_loop_history(problem.loop, &count);
    CHECK_EQUAL(count, 901);
    for (size_t i = 0; i < count; i += 100)
        CHECK(fabs(history[i].value - published[i / 100]) <= 0.5e-6);
}

static double himeno_residual(tl_context *context, tl_shape shape, int64_t sweeps)
{
    tl_field *p = tl_field_create(context, TL_F32, shape), *next = tl_field_create_like(p);
    float *start = scratch(bytes_of(p));
    for (int64_t i = 0; i < elements_of(shape); i++) {
        const int64_t z = i / (shape.x * shape.y);
        start[i] = (float)(z * z) / (float)((shape.z - 1) * (shape.z - 1));
    }
    CHECK_OK(tl_field_upload(p, start, bytes_of(p)));
    CHECK_OK(tl_field_upload(next, start, bytes_of(p)));
    tl_scalar *residual = tl_scalar_create(context, 0);
    tl_loop *loop = tl_loop_create(context, "himeno");
    TL_ADD_STEP(loop, himeno, tl_box_of(p, 1), .p = p, .next = next, .residual = residual);
    tl_loop_swap(loop, p, next);
    tl_loop_repeat(loop, sweeps);
    RUN(loop);
    return value_of(residual);
}

SCENARIO(himeno_gives_the_published_residual, ON_CPU | ON_SERIAL)
{
    CHECK(fabs(himeno_residual(context, (tl_shape){.x = 128, .y = 64, .z = 64}, 64) / 2.395185e-03 - 1) <=
          5e-4);
}

SCENARIO(a_smaller_himeno_has_the_bits_of_serial, ON_GPU | ON_CPU)
{
    const tl_shape shape = {.x = 61, .y = 19, .z = 17};
    tl_context *serial = tl_context_create((tl_options){.engine = TL_ENGINE_SERIAL});
    CHECK_SAME(himeno_residual(context, shape, 16), himeno_residual(serial, shape, 16));
    tl_context_destroy(serial);
}
