/* How few launches a plan needs, as it says and as a run counts them, with the results of plain loops. */
#include "../../examples/slabs/slabs_steps.h"
#include "fixtures.h"

#include <stdlib.h>

static const tl_shape large_plate = {.x = 263, .y = 37};

/* For the outermost loop, which comes first. */
static int64_t planned(tl_loop *loop, const char *key)
{
    const char *json = tl_plan_explain(loop, TL_FORMAT_JSON);
    return CHECK_TEXT(json, key) ? strtoll(strchr(strstr(json, key), ':') + 1, NULL, 10) : -1;
}

/* On a CPU a pass is a sweep, which may hold more or less than one launch of the plan. */
static void check_launches(tl_context *context, tl_loop *loop, int64_t most)
{
    const tl_result result = RUN(loop);
    if (info_of(context).on_gpu)
        CHECK_AT_MOST(result.passes, most);
}

static void slabs_by_hand(tl_shape shape, double *a, double *b, const double *c)
{
    for (int64_t i = 0; i < elements_of(shape); i++) {
        const int64_t x = i % shape.x, y = i / shape.x;
        a[i] += c[i] * b[i];
        for (int64_t s = 0; s < 100; s += 10)
            a[i] *= s <= x && x <= s + 10 ? 0.9 : 1;
        b[i] += c[i] * a[i];
        for (int64_t s = 0; s < 300; s += 10)
            b[i] *= s <= y && y <= s + 10 ? 1.1 : 1;
    }
}

static void check_slabs(tl_context *context, int64_t launches)
{
    const tl_shape shape = {.x = 263, .y = 307};
    const int64_t count = elements_of(shape), iterations = 3;
    double *a = constant_array(count, 1.5), *b = constant_array(count, 0), *c = random_array(count, 1);
    tl_field *field_a = field_from(context, shape, a), *field_b = field_from(context, shape, b);
    tl_field *field_c = field_from(context, shape, c);
    tl_loop *loop = tl_loop_create(context, "slabs");
    TL_ADD_STEP(loop, add_product, tl_box_of(field_a, 0), .sum = field_a, .left = field_c, .right = field_b);
    for (int64_t s = 0; s < 100; s += 10)
        TL_ADD_STEP(loop, scale_slab, tl_box_2d(s, s + 11, 0, shape.y), .field = field_a, .factor = 0.9);
    TL_ADD_STEP(loop, add_product, tl_box_of(field_b, 0), .sum = field_b, .left = field_c, .right = field_a);
    for (int64_t s = 0; s < 300; s += 10)
        TL_ADD_STEP(loop, scale_slab, tl_box_2d(0, shape.x, s, s + 11), .field = field_b, .factor = 1.1);
    tl_loop_repeat(loop, iterations);
    CHECK_EQUAL(planned(loop, "\"compute_launches\""), launches);
    const int64_t passes = RUN(loop).passes;
    CHECK(launches == 1 ? passes >= 1 && passes <= iterations : passes == launches * iterations);
    for (int64_t n = 0; n < iterations; n++)
        slabs_by_hand(shape, a, b, c);
    CHECK_FIELD(field_a, a);
    CHECK_FIELD(field_b, b);
}

SCENARIO(the_42_steps_of_slabs_are_one_launch, ON_PLANNED)
{
    check_slabs(context, 1);
}

SCENARIO(without_fusion_they_are_42, ON_PLANNED)
{
    tl_context *unfused = context_like(context, (tl_options){.no_fusion = true});
    check_slabs(unfused, 42);
    tl_context_destroy(unfused);
}

SCENARIO(as_they_are_on_the_references, ON_HOST | ON_SERIAL)
{
    check_slabs(context, 42);
}

static plate insulated_plate(tl_context *context, int64_t nx, int64_t ny)
{
    const plate problem = plate_create(context, (tl_shape){.x = nx, .y = ny});
    const int64_t sides[4][4] = {{0, 0, 1, 0}, {nx - 1, 0, nx - 2, 0}, {0, 0, 0, 1}, {0, ny - 1, 0, ny - 2}};
    for (int side = 0; side < 4; side++)
        TL_ADD_STEP(problem.loop, copy, side < 2 ? tl_box_2d(0, 1, 0, ny) : tl_box_2d(0, nx, 0, 1),
                    .to = tl_field_view(problem.u, (tl_view){.origin = {sides[side][0], sides[side][1]}}),
                    .from = tl_field_view(problem.u, (tl_view){.origin = {sides[side][2], sides[side][3]}}));
    return problem;
}

static void check_insulated_plate(plate problem, int64_t nx, int64_t ny, int sweeps)
{
    for (int sweep = 0; sweep < sweeps; sweep++) {
        plate_sweep(&problem, 1);
        double *u = problem.expected;
        for (int64_t y = 0; y < ny; y++)
            u[y * nx] = u[y * nx + 1], u[y * nx + nx - 1] = u[y * nx + nx - 2];
        for (int64_t x = 0; x < nx; x++)
            u[x] = u[nx + x], u[(ny - 1) * nx + x] = u[(ny - 2) * nx + x];
    }
    CHECK_FIELD(problem.u, problem.expected);
}

SCENARIO(jacobi_with_four_boundary_steps_is_at_most_two_launches, ON_PLANNED)
{
    const plate problem = insulated_plate(context, large_plate.x, large_plate.y);
    tl_loop_until(problem.loop, problem.change, (tl_stop){.max_iterations = 7});
    CHECK_AT_MOST(planned(problem.loop, "\"compute_launches\""), 2);
    check_launches(context, problem.loop, 2 * 7);
    check_insulated_plate(problem, large_plate.x, large_plate.y, 7);
}

SCENARIO(boundary_steps_through_views_of_the_far_sides_do_not_stop_tiling, ON_CPU)
{
    const plate problem = insulated_plate(context, 101, 4099);
    tl_loop_repeat(problem.loop, 24);
    CHECK_AT_MOST(RUN(problem.loop).passes, 24 / 2);
    check_insulated_plate(problem, 101, 4099, 24);
}

SCENARIO(independent_steps_on_different_grids_share_a_launch, ON_PLANNED)
{
    plate first = plate_create(context, large_plate),
          second = plate_create(context, (tl_shape){.x = 101, .y = 103});
    TL_ADD_STEP(first.loop, relax, tl_box_of(second.u, 1), .u = second.u, .next = second.next,
                .change = second.change);
    tl_loop_swap(first.loop, second.u, second.next);
    tl_loop_repeat(first.loop, 5);
    CHECK_EQUAL(planned(first.loop, "\"compute_launches\""), 1);
    check_launches(context, first.loop, 5);
    CHECK_SAME(value_of(first.change), plate_sweep(&first, 5));
    CHECK_SAME(value_of(second.change), plate_sweep(&second, 5));
    CHECK_FIELD(first.u, first.expected);
    CHECK_FIELD(second.u, second.expected);
}

SCENARIO(a_tiny_loop_needs_no_launch_for_each_iteration, ON_CDP | ON_GRAPH)
{
    plate problem = plate_create(context, (tl_shape){.x = 37, .y = 31});
    tl_loop_until(problem.loop, problem.change, (tl_stop){.atol = plate_sweep(&problem, 211)});
    const tl_result result = RUN(problem.loop);
    CHECK_STOPPED(result, TL_CONVERGED, 211);
    CHECK_AT_MOST(result.device_launches, 211 / 10);
    CHECK_FIELD(problem.u, problem.expected);
}

SCENARIO(a_check_with_its_reduction_and_scalar_steps_costs_one_launch, ON_CDP)
{
    const plate problem = plate_create(context, large_plate);
    TL_ADD_STEP(problem.loop, increase, TL_ONE_POINT, .value = problem.change, .amount = 1);
    tl_loop_until(problem.loop, problem.change, (tl_stop){.max_iterations = 61});
    /* The tree of relaunchers ends with a few that find the loop stopped. */
    CHECK_AT_MOST(RUN(problem.loop).device_launches, 2 * 61 + 13);
}

SCENARIO(a_body_that_stays_at_its_point_repeats_inside_one_launch, ON_CDP | ON_CPU)
{
    tl_field *u = tl_field_create(context, TL_F64, large_plate), *next = tl_field_create_like(u);
    tl_scalar *most = tl_scalar_create(context, 0);
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, copy, tl_box_of(u, 0), .from = u, .to = next, .amount = 1);
    tl_loop_swap(loop, u, next);
    TL_ADD_STEP(loop, stamp, tl_box_of(u, 0), .u = u, .n = loop);
    TL_ADD_STEP(loop, reduce, tl_box_of(u, 0), .u = u, .most = most, .sum = tl_scalar_create(context, 0),
                .least = tl_scalar_create(context, 0));
    tl_loop_until(loop, most, (tl_stop){.max_iterations = 3 * 13, .check_every = 13});
    const tl_result result = RUN(loop);
    CHECK_AT_MOST(result.passes, 2 * result.checks);
    double hash = 0;
    for (int n = 0; n < 3 * 13; n++)
        hash = stamped(hash + 1, 0, n);
    CHECK_SAME(result.value, hash);
    CHECK_FIELD(u, constant_array(elements_of(large_plate), hash));
}

SCENARIO(steps_of_several_modules_keep_their_order, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = size});
        tl_loop *loop = tl_loop_create(context, NULL);
        TL_ADD_STEP(loop, affine, tl_box_of(u, 0), .u = u, .factor = 1, .amount = 2);
        TL_ADD_STEP(loop, foreign_affine, tl_box_of(u, 0), .u = u, .factor = 2);
        TL_ADD_STEP(loop, affine, tl_box_of(u, 0), .u = u, .factor = 1, .amount = -3);
        tl_loop_repeat(loop, 5);
        if (info_of(context).engine == TL_ENGINE_PERSISTENT) {
            CHECK_REFUSED(tl_plan(loop), TL_ERROR_UNSUPPORTED, "common", "foreign");
            return;
        }
        RUN(loop);
        CHECK_FIELD(u, constant_array(size, 31));
    }
}

SCENARIO(ten_thousand_steps_plan_and_run, ON_PLANNED)
{
    enum { STEPS = 10000 };
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = STEPS + 1});
    double *expected = constant_array(STEPS + 1, 0);
    tl_loop *loop = tl_loop_create(context, NULL);
    for (int64_t i = 0; i < STEPS; i++) {
        TL_ADD_STEP(loop, affine, tl_box_1d(i, i + 2), .u = u, .factor = 2, .amount = (double)i);
        for (int64_t x = i; x < i + 2; x++)
            expected[x] = 2 * expected[x] + (double)i;
    }
    tl_loop_repeat(loop, 1);
    CHECK_AT_MOST(RUN(loop).passes, STEPS / 10);
    CHECK_FIELD(u, expected);
}

SCENARIO(a_plan_names_its_steps_and_what_forced_a_cut, ON_PLANNED)
{
    const plate problem = plate_create(context, large_plate);
    TL_ADD_STEP(problem.loop, affine, tl_box_of(problem.u, 0), .u = problem.u, .factor = 2);
    TL_ADD_STEP(problem.loop, relax, tl_box_of(problem.u, 1), .u = problem.u, .next = problem.next,
                .change = problem.change);
    tl_loop_repeat(problem.loop, 1);
    CHECK_EQUAL(planned(problem.loop, "\"compute_launches\""), 2);
    CHECK_TEXT(tl_plan_explain(problem.loop, TL_FORMAT_TEXT), "plate", "relax", "affine", "\"u\"");
    CHECK_TEXT(tl_plan_explain(problem.loop, TL_FORMAT_JSON), "\"loops\"", "\"plate\"",
               "\"launches_per_iteration\"", "\"launches\"", "\"relax\"", "\"affine\"");
    CHECK_TEXT(tl_plan_explain(problem.loop, TL_FORMAT_DOT), "digraph", "relax", "affine", "->");
    CHECK_REFUSED(status_of(tl_plan_explain(problem.loop, (tl_format)3)), TL_ERROR_ARGUMENT, "format");
}

static int do_nothing(__attribute__((unused)) const tl_call *call)
{
    return 0;
}

/* Whether every string ends on its own line, and no marker lies outside one. */
static bool stays_quoted(const char *text, char marker)
{
    bool quoted = false;
    for (const char *at = text; *at; at++) {
        if (quoted ? (unsigned char)*at < ' ' : *at == marker)
            return false;
        quoted ^= *at == '"';
        at += quoted && *at == '\\' && at[1];
    }
    return !quoted;
}

SCENARIO(names_are_escaped_in_json_and_graphviz, ON_ALL)
{
    tl_loop *loop = tl_loop_create(context, "a\"@\n\t\001b\\"), *inner = tl_loop_nest(loop, "\\\"@");
    tl_loop_call(inner, "c\"@\r%s\\", do_nothing, NULL);
    tl_loop_repeat(inner, 1);
    tl_loop_repeat(loop, 1);
    for (tl_format format = TL_FORMAT_JSON; format <= TL_FORMAT_DOT; format++) {
        const char *text = tl_plan_explain(loop, format);
        if (CHECK_TEXT(text, "a\\\"@", "b\\\\", "\\\\\\\"@", "c\\\"@", "%s\\\\"))
            CHECK(stays_quoted(text, '@'));
    }
}
