/* Steps that break the rules: what every engine refuses, and what serial finds as it runs. */
#include "conformance_steps.h"
#include "fixtures.h"

static const tl_shape grid = {.x = 13, .y = 11};

static tl_loop *once(tl_context *context)
{
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_loop_repeat(loop, 1);
    return loop;
}

static tl_status plan_relax(tl_context *context, tl_box box, tl_field *u, tl_field *next)
{
    tl_loop *loop = once(context);
    TL_ADD_STEP(loop, relax, box, .u = u, .next = next, .change = tl_scalar_create(context, 0));
    return tl_plan(loop);
}

SCENARIO(a_box_must_hold_a_point_and_fit_its_fields, ON_ALL)
{
    tl_field *u = tl_field_create(context, TL_F64, grid), *next = tl_field_create_like(u);
    CHECK_OK(plan_relax(context, tl_box_2d(1, 12, 1, 10), u, next));
    CHECK_REFUSED(plan_relax(context, tl_box_2d(0, 12, 1, 10), u, next), TL_ERROR_ARGUMENT, "relax", "\"u\"");
    CHECK_REFUSED(plan_relax(context, tl_box_2d(1, 12, 1, 11), u, next), TL_ERROR_ARGUMENT, "relax", "\"u\"");
    CHECK_REFUSED(plan_relax(context, tl_box_3d(1, 12, 1, 10, 0, 2), u, next), TL_ERROR_ARGUMENT, "relax");
    CHECK_REFUSED(plan_relax(context, tl_box_2d(5, 5, 1, 10), u, next), TL_ERROR_ARGUMENT, "relax", "empty");
    CHECK_REFUSED(plan_relax(context, tl_box_2d(INT64_MIN, INT64_MAX, 1, 10), u, next), TL_ERROR_ARGUMENT,
                  "relax");
    tl_field *strided = tl_field_view(u, (tl_view){.origin = {1}, .stride = {2}});
    CHECK_REFUSED(plan_relax(context, tl_box_2d(1, INT64_MAX, 1, 10), strided, next), TL_ERROR_ARGUMENT,
                  "relax");
    CHECK_REFUSED(plan_relax(context, tl_box_2d(1, 6, 1, 10), strided, next), TL_ERROR_ARGUMENT, "relax",
                  "\"u\"");
}

SCENARIO(every_argument_must_be_bound_with_its_type, ON_ALL)
{
    tl_field *u = tl_field_create(context, TL_F64, grid), *narrow = tl_field_create(context, TL_F32, grid);
    CHECK_REFUSED(plan_relax(context, tl_box_of(u, 1), u, NULL), TL_ERROR_ARGUMENT, "relax", "next");
    CHECK_REFUSED(plan_relax(context, tl_box_of(u, 1), u, narrow), TL_ERROR_ARGUMENT, "relax", "next");
    tl_loop *loop = once(context);
    TL_ADD_STEP(loop, stamp, tl_box_of(u, 0), .u = u, .n = once(context));
    CHECK_REFUSED(tl_plan(loop), TL_ERROR_ARGUMENT, "stamp", "\"n\"");
}

SCENARIO(only_one_point_may_write_a_scalar, ON_ALL)
{
    tl_loop *loop = once(context);
    TL_ADD_STEP(loop, increase, tl_box_1d(0, 2), .value = tl_scalar_create(context, 0));
    CHECK_REFUSED(tl_plan(loop), TL_ERROR_ARGUMENT, "increase", "one point");
}

SCENARIO(declared_reads_of_what_other_points_write_are_refused, ON_ALL)
{
    tl_field *u = tl_field_create(context, TL_F64, grid);
    CHECK_REFUSED(plan_relax(context, tl_box_of(u, 1), u, u), TL_ERROR_STEP, "relax", "\"u\"", "next");
    tl_field *shifted = tl_field_view(u, (tl_view){.origin = {6}});
    CHECK_REFUSED(plan_relax(context, tl_box_2d(1, 7, 1, 10), u, shifted), TL_ERROR_STEP, "relax");
    CHECK_OK(plan_relax(context, tl_box_2d(1, 6, 1, 10), u, shifted));
    CHECK_OK(plan_relax(context, tl_box_2d(5, 6, 3, 4), u, u));
}

static tl_status run_stray(tl_context *context, int dx, int component)
{
    tl_field *u = tl_field_create(context, TL_F64, grid);
    tl_loop *loop = once(context);
    TL_ADD_STEP(loop, stray, tl_box_of(u, 1), .pressure = u, .out = tl_field_create_like(u), .dx = dx,
                .component = component);
    return tl_run(loop, NULL);
}

SCENARIO(a_read_beyond_the_declaration_is_found, ON_SERIAL)
{
    CHECK_OK(run_stray(context, -1, 0));
    CHECK_REFUSED(run_stray(context, -2, 0), TL_ERROR_STEP, "stray", "pressure", "(5, 3");
    CHECK_REFUSED(run_stray(context, 1 << 30, 0), TL_ERROR_STEP, "stray", "pressure", "(5, 3");
    CHECK_REFUSED(run_stray(context, 0, 1), TL_ERROR_STEP, "stray", "pressure", "(5, 3", "component");
}

SCENARIO(a_write_to_a_neighbour_is_found, ON_SERIAL)
{
    tl_field *u = tl_field_create(context, TL_F64, grid);
    tl_loop *loop = once(context);
    TL_ADD_STEP(loop, spill, tl_box_of(u, 1), .velocity = u);
    CHECK_REFUSED(tl_run(loop, NULL), TL_ERROR_STEP, "spill", "velocity", "(5, 3");
}

/* Every point copies its own element, but point 2 reads element `from` and writes element `to`. */
static tl_status run_shuffle(tl_context *context, double from, double to)
{
    const tl_shape five = {.x = 5};
    tl_field *source = tl_field_create(context, TL_F64, five);
    tl_loop *loop = once(context);
    TL_ADD_STEP(loop, shuffle, tl_box_1d(0, 5), .source = source, .trace = tl_field_create_like(source),
                .from = field_from(context, five, (double[]){0, 1, from, 3, 4}),
                .to = field_from(context, five, (double[]){0, 1, to, 3, 4}));
    return tl_run(loop, NULL);
}

SCENARIO(an_element_outside_a_table_or_a_scatter_is_found, ON_SERIAL)
{
    CHECK_OK(run_shuffle(context, 4, 2));
    CHECK_REFUSED(run_shuffle(context, 5, 2), TL_ERROR_STEP, "shuffle", "source", "(2");
    CHECK_REFUSED(run_shuffle(context, 2, -1), TL_ERROR_STEP, "shuffle", "trace", "(2");
}

SCENARIO(two_points_that_scatter_to_one_element_are_found, ON_SERIAL)
{
    CHECK_REFUSED(run_shuffle(context, 2, 4), TL_ERROR_STEP, "shuffle", "trace", "(2", "(4");
}

SCENARIO(a_colour_that_reads_its_own_colour_is_found, ON_SERIAL)
{
    tl_field *u = tl_field_create(context, TL_F64, grid);
    tl_loop *loop = once(context);
    TL_ADD_STEP(loop, relax, tl_box_colour(tl_box_2d(1, 11, 1, 10), TL_RED), .u = u,
                .next = tl_field_view(u, (tl_view){.origin = {1}}), .change = tl_scalar_create(context, 0));
    CHECK_REFUSED(tl_run(loop, NULL), TL_ERROR_STEP, "relax", "point");
}
