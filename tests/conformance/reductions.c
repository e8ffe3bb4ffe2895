/* One reduction tree on every engine, against a second implementation of it. */
#include "fixtures.h"

typedef struct lanes {
    double sum[32];
} lanes;

static lanes empty_lanes(void)
{
    lanes empty;
    for (int lane = 0; lane < 32; lane++)
        empty.sum[lane] = -0.0;
    return empty;
}

static double total_of(lanes chunk)
{
    for (int distance = 16; distance > 0; distance /= 2)
        for (int lane = 0; lane < distance; lane++)
            chunk.sum[lane] += chunk.sum[lane + distance];
    return chunk.sum[0];
}

static double reduce_partials(double *partials, int64_t count)
{
    for (; count > 1; count = (count + 255) / 256)
        for (int64_t first = 0; first < count; first += 256) {
            lanes chunk = empty_lanes();
            for (int64_t i = first; i < first + 256 && i < count; i++)
                chunk.sum[i % 32] += partials[i];
            partials[first / 256] = total_of(chunk);
        }
    return partials[0];
}

typedef struct reduced {
    double sum, most, least;
} reduced;

static reduced reduce_by_hand(const double *u, tl_shape shape, tl_box box)
{
    double *partials = constant_array(elements_of(shape), 0), most = -INFINITY, least = INFINITY;
    int64_t count = 0;
    for (int64_t z = box.begin[2]; z < box.end[2]; z++)
        for (int64_t y = box.begin[1]; y < box.end[1]; y++) {
            lanes chunk = empty_lanes();
            for (int64_t x = box.begin[0]; x < box.end[0]; x++) {
                const double value = u[(z * shape.y + y) * shape.x + x];
                if (box.colour == TL_ALL_POINTS || (x + y + z) % 2 == (box.colour == TL_BLACK)) {
                    chunk.sum[(box.colour == TL_ALL_POINTS ? x : x / 2) % 32] += value;
                    most = fmax(most, value), least = fmin(least, value);
                }
                if (x % 256 == 255 || x == box.end[0] - 1) {
                    partials[count++] = total_of(chunk);
                    chunk = empty_lanes();
                }
            }
        }
    return (reduced){reduce_partials(partials, count), most, least};
}

static void check_reduction(tl_field *u, tl_context *context, tl_box box, reduced expected)
{
    tl_scalar *sum = tl_scalar_create(context, 7), *most = tl_scalar_create(context, 7);
    tl_scalar *least = tl_scalar_create(context, -7);
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, reduce, box, .u = u, .sum = sum, .most = most, .least = least);
    tl_loop_repeat(loop, 1);
    RUN(loop);
    CHECK_SAME(value_of(sum), expected.sum);
    CHECK_SAME(value_of(most), expected.most);
    CHECK_SAME(value_of(least), expected.least);
    tl_loop_destroy(loop);
}

/* Values of both signs over many decades, so that another order of additions gives other bits. */
static void check_tree(tl_context *context, tl_shape shape, int64_t first_x, tl_colour last_colour)
{
    double *values = random_array(elements_of(shape), 3);
    for (int64_t i = 0; i < elements_of(shape); i++)
        values[i] = ldexp(values[i] - 0.5, (int)(i * 7 % 11));
    tl_field *u = field_from(context, shape, values);
    for (tl_colour colour = TL_ALL_POINTS; colour <= last_colour; colour++) {
        note("%d x %d x %d from %d, colour %d", (int)shape.x, (int)shape.y, (int)shape.z, (int)first_x,
             (int)colour);
        const tl_box box =
            tl_box_colour(tl_box_3d(first_x, shape.x, shape.y > 1, shape.y, 0, shape.z), colour);
        check_reduction(u, context, box, reduce_by_hand(values, shape, box));
    }
}

static void check_trees(tl_context *context)
{
    check_tree(context, (tl_shape){1, 1, 1, 1}, 0, TL_BLACK);
    check_tree(context, (tl_shape){37, 1, 1, 1}, 3, TL_BLACK);
    check_tree(context, (tl_shape){1031, 1, 1, 1}, 255, TL_BLACK);
    check_tree(context, (tl_shape){3, 271, 1, 1}, 2, TL_BLACK);
    check_tree(context, (tl_shape){521, 23, 7, 1}, 77, TL_BLACK);
}

SCENARIO(sums_follow_the_tree, ON_ALL)
{
    check_trees(context);
}

SCENARIO(a_tree_of_four_levels_follows_it_too, ON_ALL)
{
    check_tree(context, (tl_shape){1, 263, 257, 1}, 0, TL_ALL_POINTS);
}

SCENARIO(threads_and_vectors_do_not_change_the_tree, ON_CPU)
{
    const int threads[] = {1, 2, 3, 7};
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        tl_context *other =
            context_like(context, (tl_options){.threads = threads[i], .vector_bits = 128 << i % 3});
        check_trees(other);
        check_tree(other, (tl_shape){300007, 1, 1, 1}, 5, TL_BLACK);
        tl_context_destroy(other);
    }
}

SCENARIO(one_nan_survives_every_reduction, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        const int64_t places[] = {0, size / 2, size - 1};
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            double *values = random_array(size, 1);
            values[places[i]] = i % 2 ? NAN : -NAN;
            check_reduction(field_from(context, (tl_shape){.x = size}, values), context, tl_box_1d(0, size),
                            (reduced){NAN, NAN, NAN});
        }
    }
}

SCENARIO(minus_zero_is_below_plus_zero, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        for (int sign = -1; sign <= 1; sign += 2) {
            double *values = constant_array(size, sign * 0.0);
            values[size / 3] = -values[0];
            check_reduction(field_from(context, (tl_shape){.x = size}, values), context, tl_box_1d(0, size),
                            (reduced){0.0, 0.0, -0.0});
        }
    }
}

SCENARIO(a_reduction_that_only_a_condition_reads_is_done_between_checks, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        tl_field *u = field_from(context, (tl_shape){.x = size}, constant_array(size, 3));
        tl_scalar *most = tl_scalar_create(context, 0);
        tl_loop *loop = tl_loop_create(context, NULL);
        TL_ADD_STEP(loop, reduce, tl_box_of(u, 0), .u = u, .most = most, .sum = tl_scalar_create(context, 0),
                    .least = tl_scalar_create(context, 0));
        TL_ADD_STEP(tl_loop_when(loop, most), affine, tl_box_of(u, 0), .u = u, .factor = 1, .amount = -1);
        tl_loop_repeat(loop, 7);
        RUN(loop);
        CHECK_FIELD(u, constant_array(size, 0));
    }
}

SCENARIO(a_reduction_that_a_step_reads_is_done_between_checks, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        double *u = random_array(size, 1), largest = 0;
        tl_field *field = field_from(context, (tl_shape){.x = size}, u);
        tl_scalar *sum = tl_scalar_create(context, 0), *most = tl_scalar_create(context, 2);
        tl_loop *loop = tl_loop_create(context, NULL);
        TL_ADD_STEP(loop, divide, tl_box_of(field, 0), .u = field, .by = most);
        TL_ADD_STEP(loop, affine, tl_box_of(field, 0), .u = field, .factor = 3, .amount = 1);
        TL_ADD_STEP(loop, reduce, tl_box_of(field, 0), .u = field, .sum = sum, .most = most,
                    .least = tl_scalar_create(context, 0));
        tl_loop_until(loop, sum, (tl_stop){.max_iterations = 7, .check_every = 5});
        RUN(loop);
        for (int n = 0; n < 7; n++) {
            const double by = n ? largest : 2;
            largest = 0;
            for (int64_t i = 0; i < size; i++)
                largest = fmax(largest, u[i] = 3 * (u[i] / by) + 1);
        }
        CHECK_FIELD(field, u);
        CHECK_SAME(value_of(most), largest);
    }
}
