/* What a step can declare, against the same arithmetic in plain loops. */
#include "conformance_steps.h"
#include "fixtures.h"

static tl_field *typed_field(tl_context *context, tl_type type, tl_shape shape, const void *values)
{
    tl_field *field = tl_field_create(context, type, shape);
    CHECK_OK(tl_field_upload(field, values, bytes_of(field)));
    return field;
}

#define REAL float
#define TYPE TL_F32
#define NAMED(name) name##_f32
#define SQRT sqrtf
#define FMA fmaf
#include "every_kind.h"

#define REAL double
#define TYPE TL_F64
#define NAMED(name) name##_f64
#define SQRT sqrt
#define FMA fma
#include "every_kind.h"

static void check_both_types(tl_context *context)
{
    const tl_shape shapes[] = {{.x = 11, .y = 7, .z = 5}, {.x = 269, .y = 13, .z = 7}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        check_every_kind_f32(context, shapes[i]);
        check_every_kind_f64(context, shapes[i]);
    }
}

SCENARIO(every_kind_works_in_float_and_double, ON_ALL)
{
    check_both_types(context);
}

SCENARIO(narrower_vectors_give_the_same_bits, ON_CPU)
{
    for (int bits = 128; bits <= 256; bits *= 2) {
        tl_context *narrow = context_like(context, (tl_options){.vector_bits = bits, .threads = 3});
        CHECK_AT_MOST(info_of(narrow).vector_bits, bits);
        check_both_types(narrow);
        tl_context_destroy(narrow);
    }
}

static tl_field *filled(tl_context *context, tl_type type, double value)
{
    tl_field *field = tl_field_create(context, type, (tl_shape){.x = 3});
    CHECK_OK(tl_field_fill(field, value));
    return field;
}

SCENARIO(integer_fields_keep_their_width_and_sign, ON_ALL)
{
    tl_field *total = filled(context, TL_I64, 0), *bits = filled(context, TL_U64, 5);
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, widen, tl_box_1d(1, 3), .a = filled(context, TL_I8, -128),
                .b = filled(context, TL_U16, 65535), .c = filled(context, TL_I16, -32768),
                .d = filled(context, TL_U32, 4294967295.0), .total = total, .bits = bits);
    tl_loop_repeat(loop, 1);
    RUN(loop);
    const int64_t sum = INT64_C(4294967295) - 128 + 65535 - 32768, totals[] = {0, sum, sum};
    const uint64_t flipped[] = {5, UINT64_MAX - 5, UINT64_MAX - 5};
    CHECK_FIELD(total, totals);
    CHECK_FIELD(bits, flipped);
}

SCENARIO(components_are_planes, ON_ALL)
{
    FOR_EACH_PLATE(shape)
    {
        const tl_shape planes = {shape.x, shape.y, .components = 3};
        const int64_t plane = elements_of(shape);
        double *values = random_array(3 * plane, 1), *expected = constant_array(3 * plane, 0);
        tl_field *from = field_from(context, planes, values), *to = tl_field_create_like(from);
        tl_loop *loop = tl_loop_create(context, NULL);
        TL_ADD_STEP(loop, stream_components, tl_box_of(to, 1), .from = from, .to = to);
        tl_loop_repeat(loop, 1);
        RUN(loop);
        for (int64_t component = 0; component < 3; component++)
            for (int64_t y = 1; y < shape.y - 1; y++)
                for (int64_t i = y * shape.x + 1; i < (y + 1) * shape.x - 1; i++)
                    expected[component * plane + i] = values[(component + 1) % 3 * plane + i + component - 1];
        CHECK_FIELD(to, expected);
    }
}

SCENARIO(red_then_black_relaxes_in_place, ON_ALL)
{
    FOR_EACH_PLATE(shape)
    {
        double *u = random_array(elements_of(shape), 1);
        tl_field *field = field_from(context, shape, u);
        tl_scalar *change = tl_scalar_create(context, 0);
        tl_loop *loop = tl_loop_create(context, NULL);
        for (tl_colour colour = TL_RED; colour <= TL_BLACK; colour++)
            TL_ADD_STEP(loop, relax, tl_box_colour(tl_box_of(field, 1), colour), .u = field, .next = field,
                        .change = change);
        tl_loop_repeat(loop, 3);
        RUN(loop);
        for (int64_t half = 0; half < 6; half++)
            for (int64_t y = 1; y < shape.y - 1; y++)
                for (int64_t x = 1, i = y * shape.x + 1; x < shape.x - 1; x++, i++)
                    if ((x + y) % 2 == half % 2)
                        u[i] = 0.25 * (u[i + 1] + u[i - 1] + u[i + shape.x] + u[i - shape.x]);
        CHECK_FIELD(field, u);
    }
}
