/* Reductions along axes, against the order that the manual defines. */
#include "fixtures.h"

/* A dense array that shrinks. */
typedef struct block {
    int64_t size[4];
    double *values;
} block;

static int64_t count_of(const int64_t size[4])
{
    return size[0] * size[1] * size[2] * size[3];
}

static int64_t index_in(const int64_t size[4], const int64_t from[4], int64_t i, const int64_t origin[3])
{
    int64_t index = 0, stride = 1;
    for (int axis = 0; axis < 4; i /= from[axis], stride *= size[axis], axis++)
        index += stride * (i % from[axis] + (axis < 3 ? origin[axis] : 0));
    return index;
}

static double combine(tl_reduction kind, double a, double b)
{
    return kind == TL_REDUCE_SUM ? a + b : (kind == TL_REDUCE_MAX) == (a > b) ? a : b;
}

static block next_level(block terms, int axis, tl_reduction kind)
{
    block level = terms;
    const int64_t n = terms.size[axis], m = level.size[axis] = (n + 31) / 32;
    int64_t stride = 1;
    for (int below = 0; below < axis; below++)
        stride *= terms.size[below];
    level.values = constant_array(count_of(level.size), 0);
    for (int64_t i = 0; i < count_of(terms.size); i++) {
        const int64_t j = i / stride % n;
        double *result = &level.values[i % stride + stride * (j % m + m * (i / stride / n))];
        *result = j < m ? terms.values[i] : combine(kind, *result, terms.values[i]);
    }
    return level;
}

/* `axes` has a bit for each axis to reduce along. Results outside the box must stay as they were. */
static void check_profile(tl_context *context, tl_type type, tl_shape shape, tl_box box, int axes,
                          tl_reduction kind)
{
    const int64_t size[4] = {shape.x, shape.y, shape.z, shape.components};
    double *values = random_array(count_of(size), 1);
    float *floats = scratch((size_t)count_of(size) * sizeof(float));
    for (int64_t i = 0; i < count_of(size); i++) {
        floats[i] = (float)(values[i] - 0.5);
        values[i] = type == TL_F32 ? floats[i] : values[i] - 0.5;
    }
    block terms = {.size[3] = size[3]};
    int64_t kept[4] = {[3] = size[3]}, origin[3];
    for (int axis = 0; axis < 3; axis++) {
        terms.size[axis] = box.end[axis] - box.begin[axis];
        kept[axis] = axes >> axis & 1 ? 1 : size[axis];
        origin[axis] = axes >> axis & 1 ? 0 : box.begin[axis];
    }
    tl_field *from = tl_field_create(context, type, shape);
    CHECK_OK(tl_field_upload(from, type == TL_F32 ? (void *)floats : values, bytes_of(from)));
    double *expected = constant_array(count_of(kept), 7);
    tl_field *into = field_from(context, (tl_shape){kept[0], kept[1], kept[2], kept[3]}, expected);
    tl_loop *loop = tl_loop_create(context, NULL);
    CHECK_OK(tl_loop_reduce(loop, kind, from, box, into));
    tl_loop_repeat(loop, 2);
    RUN(loop);

    terms.values = constant_array(count_of(terms.size), 0);
    for (int64_t i = 0; i < count_of(terms.size); i++)
        terms.values[i] = values[index_in(size, terms.size, i, box.begin)];
    for (int axis = 2; axis >= 0; axis--)
        while ((axes >> axis & 1) && terms.size[axis] > 1)
            terms = next_level(terms, axis, kind);
    for (int64_t i = 0; i < count_of(terms.size); i++)
        expected[index_in(kept, terms.size, i, origin)] = terms.values[i];
    CHECK_FIELD(into, expected);
    tl_loop_destroy(loop);
}

SCENARIO(any_axes_reduce_in_the_order_of_the_manual, ON_ALL)
{
    for (int axes = 0; axes < 8; axes++) {
        note("axes %d", axes);
        check_profile(context, axes % 3 ? TL_F64 : TL_F32, (tl_shape){37, 35, 5, 2},
                      tl_box_3d(1, 36, 2, 35, 1, 4), axes, TL_REDUCE_SUM);
    }
}

SCENARIO(a_long_axis_takes_several_levels, ON_ALL)
{
    for (tl_reduction kind = TL_REDUCE_SUM; kind <= TL_REDUCE_MIN; kind++) {
        note("kind %d", (int)kind);
        check_profile(context, TL_F64, (tl_shape){1031, 3, 1, 1}, tl_box_2d(0, 1031, 0, 3), 1, kind);
        check_profile(context, TL_F32, (tl_shape){3, 1, 1031, 1}, tl_box_3d(0, 3, 0, 1, 0, 1031), 4, kind);
    }
}

SCENARIO(a_profile_follows_swaps_and_keeps_nan, ON_ALL & ~ON_PERSISTENT)
{
    const tl_shape shape = {.x = 3, .y = 2};
    tl_field *u = field_from(context, shape, (double[]){1, 2, 3, 4, 5, 6});
    tl_field *other = field_from(context, shape, (double[]){9, NAN, 7, 6, 5, 8});
    tl_field *table = tl_field_create(context, TL_F64, shape);
    tl_loop *loop = tl_loop_create(context, NULL);
    for (int64_t row = 0; row < 2; row++) {
        tl_field *into = tl_loop_view(loop, table, (tl_view){.origin = {0, row}, .size = {0, 1}});
        tl_loop_reduce(loop, TL_REDUCE_MAX, u, tl_box_of(u, 0), into);
        tl_loop_swap(loop, u, other);
    }
    tl_loop_repeat(loop, 1);
    CHECK_TEXT(tl_plan_explain(loop, TL_FORMAT_TEXT), "max along y");
    RUN(loop);
    CHECK_FIELD(table, ((double[]){4, 5, 6, 9, NAN, 8}));
}

static tl_status sum_of(tl_context *context, tl_field *from, tl_box box, tl_field *into)
{
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_loop_repeat(loop, 1);
    const tl_status status = tl_loop_reduce(loop, TL_REDUCE_SUM, from, box, into);
    CHECK_EQUAL(tl_plan(loop), status);
    return status;
}

SCENARIO(a_profile_that_cannot_be_is_refused, ON_CPU)
{
    const tl_shape shape = {.x = 5, .y = 4};
    tl_field *u = tl_field_create(context, TL_F64, shape);
    tl_field *row = tl_field_create(context, TL_F64, (tl_shape){.x = 5});
    const tl_box all = tl_box_of(u, 0);
    const tl_status bad = TL_ERROR_ARGUMENT;
    CHECK_REFUSED(sum_of(context, tl_field_create(context, TL_I32, shape), all, row), bad, "not of int32_t");
    CHECK_REFUSED(sum_of(context, u, all, tl_field_create(context, TL_F32, (tl_shape){.x = 5})), bad,
                  "not of float");
    CHECK_REFUSED(sum_of(context, u, all, tl_field_create(context, TL_F64, (tl_shape){.x = 4})), bad,
                  "4 points along x", "at least 5");
    CHECK_REFUSED(
        sum_of(context, u, all, tl_field_create(context, TL_F64, (tl_shape){.x = 5, .components = 2})), bad,
        "1 component(s) into 2");
    CHECK_REFUSED(sum_of(context, u, all, tl_field_view(u, (tl_view){.size = {0, 1}})), bad, "into itself");
    CHECK_REFUSED(sum_of(context, u, tl_box_2d(0, 5, 0, 5), row), bad, "0 to 5 along y");
    CHECK_REFUSED(sum_of(context, u, tl_box_colour(all, TL_RED), row), bad, "colour");
    CHECK_REFUSED(sum_of(context, u, all, NULL), bad, "the field to reduce into");
    CHECK_REFUSED(tl_loop_reduce(tl_loop_create(context, NULL), (tl_reduction)3, u, all, row), bad,
                  "number 3");
}
