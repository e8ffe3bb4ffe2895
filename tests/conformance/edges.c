/* Ghost layers and periodic axes, against plain loops with modulo indices. The persistent engine compiles
 * each such plan, so it takes part in few. */
#include "edges_steps.h"
#include "fixtures.h"

enum { ON_UNCOMPILED = ON_ALL & ~ON_PERSISTENT };
static const tl_edges torus = {.periodic = {true, true}};

/* A field and its twin, beside the values that the first should hold. Ghosts that are not periodic are 0. */
typedef struct grid {
    tl_shape shape;
    tl_edges edges;
    tl_field *u, *next;
    double *expected;
} grid;

static grid grid_create(tl_context *context, tl_shape shape, tl_edges edges)
{
    grid made = {.edges = edges, .u = tl_field_create_with_edges(context, TL_F64, shape, edges)};
    tl_field_info info = {0};
    CHECK_OK(tl_field_describe(made.u, &info));
    made.shape = info.shape;
    made.next = tl_field_create_like(made.u);
    made.expected = random_array(elements_of(shape), 1);
    CHECK_OK(tl_field_upload(made.u, made.expected, bytes_of(made.u)));
    return made;
}

static double at(const grid *g, int64_t x, int64_t y, int64_t z, int64_t component)
{
    const int64_t size[3] = {g->shape.x, g->shape.y, g->shape.z}, point[3] = {x, y, z};
    int64_t index = component;
    for (int axis = 2; axis >= 0; axis--) {
        if (!g->edges.periodic[axis] && (point[axis] < 0 || point[axis] >= size[axis]))
            return 0;
        index = index * size[axis] + (point[axis] + size[axis]) % size[axis];
    }
    return g->expected[index];
}

static double mean_around(const grid *g, int64_t x, int64_t y, int64_t stride)
{
    return 0.25 * (at(g, x + stride, y, 0, 0) + at(g, x - stride, y, 0, 0) + at(g, x, y + stride, 0, 0) +
                   at(g, x, y - stride, 0, 0));
}

static void expect_relax(grid *g)
{
    double *next = constant_array(elements_of(g->shape), 0);
    for (int64_t i = 0; i < elements_of(g->shape); i++)
        next[i] = mean_around(g, i % g->shape.x, i / g->shape.x, 1);
    g->expected = next;
}

static void add_relax(tl_loop *loop, tl_field *from, tl_field *to)
{
    TL_ADD_STEP(loop, relax, tl_box_of(to, 0), .u = from, .next = to, .change = tl_loop_scalar(loop, 0));
}

static tl_loop *relaxing(tl_context *context, const grid *g, int64_t sweeps)
{
    tl_loop *loop = tl_loop_create(context, NULL);
    add_relax(loop, g->u, g->next);
    tl_loop_swap(loop, g->u, g->next);
    tl_loop_repeat(loop, sweeps);
    return loop;
}

static void expect_blend(grid *g, tl_point reach)
{
    const tl_shape n = g->shape;
    double *next = constant_array(elements_of(n), 0);
    for (int64_t i = 0; i < elements_of(n); i++) {
        double weight = 0;
        for (int64_t z = -reach.z; z <= reach.z; z++)
            for (int64_t y = -reach.y; y <= reach.y; y++)
                for (int64_t x = -reach.x; x <= reach.x; x++)
                    next[i] += ++weight * at(g, i % n.x + x, i / n.x % n.y + y, i / n.x / n.y % n.z + z,
                                             i / n.x / n.y / n.z);
        next[i] /= weight * weight;
    }
    g->expected = next;
}

static void check_blend(tl_context *context, tl_shape shape, tl_edges edges, tl_compile mode)
{
    grid g = grid_create(context, shape, edges);
    const tl_point reach = {edges.ghosts[0], edges.ghosts[1], edges.ghosts[2]};
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, blend, tl_box_of(g.u, 0), .from = g.u, .to = g.next, .reach = reach,
                .components = (int)g.shape.components);
    tl_loop_swap(loop, g.u, g.next);
    tl_loop_repeat(loop, 3);
    tl_loop_compile(loop, mode);
    RUN(loop);
    for (int sweep = 0; sweep < 3; sweep++)
        expect_blend(&g, reach);
    CHECK_FIELD(g.u, g.expected);
}

SCENARIO(a_step_reads_across_faces_edges_and_corners, ON_UNCOMPILED)
{
    static const struct {
        tl_shape shape;
        tl_edges edges;
    } cases[] = {{{.x = 2}, {{2}, {true}}},
                 {{.x = LARGE}, {{2}, {true}}},
                 {{.x = 131, .y = 23, .components = 2}, {{2, 2}, {true, true}}},
                 {{.x = 13, .y = 11}, {{2, 2}, {false, true}}},
                 {{7, 5, 3, 2}, {{2, 2, 2}, {true, true, true}}},
                 {{.x = 67, .y = 3, .z = 5}, {{2, 2, 2}, {true, false, true}}},
                 {{.x = 5, .y = 3, .z = 2}, {{2, 2, 2}, {false, false, false}}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        note("case %zu", i);
        check_blend(context, cases[i].shape, cases[i].edges, TL_COMPILE_NEVER);
    }
}

/* Also a shifted view as a table, and a reach to one side. */
static void add_narrow(tl_context *context, tl_loop *loop, tl_field *to)
{
    const tl_shape shape = {.x = 3};
    const tl_edges ring = {.periodic = {true}};
    tl_field *bytes = tl_field_create_with_edges(context, TL_U8, shape, ring);
    tl_field *shorts = tl_field_create_with_edges(context, TL_I16, shape, ring);
    tl_field *floats = tl_field_create_with_edges(context, TL_F32, shape, ring);
    CHECK_OK(tl_field_upload(bytes, (uint8_t[]){1, 2, 3}, bytes_of(bytes)));
    CHECK_OK(tl_field_upload(shorts, (int16_t[]){400, 500, 600}, bytes_of(shorts)));
    CHECK_OK(tl_field_upload(floats, (float[]){7.5F, 8.5F, 9.5F}, bytes_of(floats)));
    TL_ADD_STEP(loop, join_narrow, tl_box_of(to, 0), .bytes = bytes, .shorts = shorts,
                .floats = tl_field_view(floats, (tl_view){.origin = {-1}, .size = {3}}), .to = to);
}

/* Complex numbers, on grids that are coarser and finer than the step's. */
static void add_pairs(tl_context *context, tl_loop *loop, tl_field *to)
{
    const tl_edges ring = {.periodic = {true}};
    tl_field *coarse = tl_field_create_with_edges(context, TL_C128, (tl_shape){.x = 2}, ring);
    tl_field *fine = tl_field_create_with_edges(context, TL_C64, (tl_shape){.x = 6}, ring);
    CHECK_OK(tl_field_upload(coarse, (double[]){1, 2, 3, 4}, bytes_of(coarse)));
    CHECK_OK(tl_field_upload(fine, (float[]){1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, bytes_of(fine)));
    TL_ADD_STEP(loop, join_pairs, tl_box_of(to, 0), .coarse = coarse, .fine = fine, .to = to);
}

static void check_each_type(tl_context *context, tl_compile mode)
{
    grid g = grid_create(context, (tl_shape){.x = 131, .y = 37}, torus);
    tl_field *joined = tl_field_create(context, TL_F64, (tl_shape){.x = 3});
    tl_field *row = tl_field_create(context, TL_F64, (tl_shape){.x = g.shape.x});
    tl_loop *loop = relaxing(context, &g, 5);
    add_narrow(context, loop, joined);
    tl_field *paired = tl_field_create_like(joined);
    add_pairs(context, loop, paired);
    tl_loop_reduce(loop, TL_REDUCE_MAX, g.u, tl_box_of(g.u, 0), row);
    tl_loop_compile(loop, mode);
    RUN(loop);
    for (int sweep = 0; sweep < 5; sweep++)
        expect_relax(&g);
    double *most = constant_array(g.shape.x, 0);
    for (int64_t i = 0; i < elements_of(g.shape); i++)
        most[i % g.shape.x] = tl_max(most[i % g.shape.x], g.expected[i]);
    CHECK_FIELD(g.u, g.expected);
    CHECK_FIELD(joined, ((double[]){3500009.5, 1600007.5, 2400008.5}));
    CHECK_FIELD(paired, ((double[]){412, 404, 208}));
    CHECK_FIELD(row, most);
}

SCENARIO(elements_of_each_size_wrap, ON_ALL)
{
    check_each_type(context, TL_COMPILE_NEVER);
}

SCENARIO(a_compiled_plan_wraps_and_reduces, ON_CPU | ON_CDP)
{
    check_each_type(context, TL_COMPILE_ALWAYS);
}

SCENARIO(a_strided_view_reads_across_a_seam, ON_UNCOMPILED)
{
    const grid fine = grid_create(context, (tl_shape){.x = 74, .y = 10}, (tl_edges){{2, 2}, {true, true}});
    for (int64_t origin = 0; origin < 2; origin++) {
        tl_field *view = tl_field_view(fine.u, (tl_view){.origin = {origin, 1 - origin}, .stride = {2, 2}});
        tl_field *coarse = tl_field_create_like(view);
        tl_loop *loop = tl_loop_create(context, NULL);
        add_relax(loop, view, coarse);
        tl_loop_repeat(loop, 1);
        RUN(loop);
        double expected[5 * 37];
        for (int64_t i = 0; i < (int64_t)COUNT_OF(expected); i++)
            expected[i] = mean_around(&fine, 2 * (i % 37) + origin, 2 * (i / 37) + 1 - origin, 2);
        CHECK_FIELD(coarse, expected);
    }
}

static tl_loop *red_and_black(tl_context *context, tl_field *u)
{
    tl_loop *loop = tl_loop_create(context, NULL);
    for (tl_colour colour = TL_RED; colour <= TL_BLACK; colour++)
        TL_ADD_STEP(loop, relax, tl_box_colour(tl_box_of(u, 0), colour), .u = u, .next = u,
                    .change = tl_loop_scalar(loop, 0));
    tl_loop_repeat(loop, 2);
    return loop;
}

SCENARIO(colours_work_in_place_across_an_even_period_only, ON_UNCOMPILED)
{
    const grid g = grid_create(context, (tl_shape){.x = 134, .y = 38}, torus);
    RUN(red_and_black(context, g.u));
    for (int half = 0; half < 4; half++)
        for (int64_t y = 0; y < g.shape.y; y++)
            for (int64_t x = (y + half) % 2; x < g.shape.x; x += 2)
                g.expected[y * g.shape.x + x] = mean_around(&g, x, y, 1);
    CHECK_FIELD(g.u, g.expected);
    const grid odd = grid_create(context, (tl_shape){.x = 6, .y = 5}, torus);
    CHECK_REFUSED(tl_plan(red_and_black(context, odd.u)), TL_ERROR_STEP, "relax", "period of 5 along y");
}

/* A wall along a periodic axis is read at its corners too. */
SCENARIO(other_ghosts_are_set_through_views_and_wrap_with_their_row, ON_UNCOMPILED)
{
    const grid g = grid_create(context, (tl_shape){.x = 3, .y = 2}, (tl_edges){{0, 1}, {true}});
    tl_field *below = tl_field_view(g.u, (tl_view){.origin = {0, -1}, .size = {0, 1}});
    tl_field *above = tl_field_view(g.u, (tl_view){.origin = {0, 2}});
    tl_field *walls = tl_field_create(context, TL_F64, (tl_shape){.x = 3, .y = 2});
    CHECK_OK(tl_field_upload(below, (double[]){1, 2, 3}, bytes_of(below)));
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, copy, tl_box_of(above, 0), .from = below, .to = above, .amount = 10);
    const tl_view corners = {.origin = {1, -1}, .stride = {1, 3}, .size = {3, 2}};
    TL_ADD_STEP(loop, copy, tl_box_of(walls, 0), .from = tl_field_view(g.u, corners), .to = walls);
    tl_loop_repeat(loop, 1);
    RUN(loop);
    CHECK_FIELD(walls, ((double[]){2, 3, 1, 12, 13, 11}));
    CHECK_FIELD(g.u, g.expected);
}

static int start_again(const tl_call *call)
{
    const grid *g = call->user;
    return tl_field_upload(g->u, g->expected, bytes_of(g->u)) != TL_OK;
}

/* The field is read, changed in one of these ways, and read again. */
SCENARIO(whatever_changes_a_field_makes_its_ghosts_stale, ON_UNCOMPILED)
{
    enum { BY_STEP, BY_SWAP, BY_ALIAS, BY_CALL, BY_BLOCK, BY_INNER_LOOP, WAYS };
    for (int way = 0; way < WAYS; way++) {
        note("way %d", way);
        grid g = grid_create(context, (tl_shape){.x = 13, .y = 11}, torus);
        tl_field *source = field_from(context, g.shape, g.expected), *out = tl_field_create_like(source);
        tl_field *target = g.u;
        CHECK_OK(tl_field_upload(g.next, g.expected, bytes_of(g.u)));
        CHECK_OK(tl_field_fill(g.u, 5));
        if (way == BY_ALIAS)
            target = tl_field_wrap(context, TL_F64, g.shape,
                                   (tl_memory){.data = tl_field_data(g.u), .row_pitch = 15 * sizeof(double)});
        tl_loop *loop = tl_loop_create(context, NULL);
        add_relax(loop, g.u, out);
        tl_loop *holder = way == BY_BLOCK        ? tl_loop_every(loop, 1)
                          : way == BY_INNER_LOOP ? tl_loop_nest(loop, NULL)
                                                 : loop;
        if (way == BY_SWAP)
            tl_loop_swap(loop, g.u, g.next);
        else if (way == BY_CALL)
            tl_loop_call(loop, NULL, start_again, &g);
        else
            TL_ADD_STEP(holder, copy, tl_box_of(source, 0), .from = source, .to = target);
        add_relax(loop, g.u, out);
        tl_loop_repeat(way == BY_INNER_LOOP ? holder : loop, 1);
        tl_loop_repeat(loop, 1);
        RUN(loop);
        expect_relax(&g);
        CHECK_FIELD(out, g.expected);
    }
}

SCENARIO(a_block_that_does_not_run_leaves_no_fresh_ghosts, ON_UNCOMPILED)
{
    grid g = grid_create(context, (tl_shape){.x = 13, .y = 11}, torus);
    tl_loop *loop = tl_loop_create(context, NULL);
    add_relax(tl_loop_every(loop, 2), g.u, g.next);
    add_relax(loop, g.u, g.next);
    tl_loop_repeat(loop, 1);
    RUN(loop);
    expect_relax(&g);
    CHECK_FIELD(g.next, g.expected);
}

SCENARIO(a_resumed_loop_sees_what_was_uploaded_meanwhile, ON_UNCOMPILED)
{
    grid g = grid_create(context, (tl_shape){.x = 131, .y = 37}, torus);
    tl_loop *loop = relaxing(context, &g, 3);
    RUN(loop);
    CHECK_OK(tl_field_upload(g.u, g.expected, bytes_of(g.u)));
    tl_loop_repeat(loop, 5);
    CHECK_STOPPED(RESUME(loop), TL_COMPLETED, 5);
    expect_relax(&g);
    expect_relax(&g);
    CHECK_FIELD(g.u, g.expected);
}

static int count_of(const char *text, const char *words)
{
    int count = 0;
    for (const char *found = text; found && (found = strstr(found, words)); found++)
        count++;
    return count;
}

/* The second reader needs no copy, and a step that stays inside none either. */
SCENARIO(fresh_ghosts_are_not_filled_again, ON_SERIAL | ON_CDP)
{
    const grid g = grid_create(context, (tl_shape){.x = 13, .y = 11}, torus);
    tl_loop *loop = tl_loop_create(context, NULL);
    add_relax(loop, g.u, g.next);
    add_relax(loop, g.u, tl_field_create_like(g.u));
    TL_ADD_STEP(loop, relax, tl_box_of(g.u, 1), .u = g.next, .next = g.u, .change = tl_loop_scalar(loop, 0));
    tl_loop_repeat(loop, 1);
    const char *plan = tl_plan_explain(loop, TL_FORMAT_JSON);
    const int in_reasons = count_of(plan, "\\\"wrap u");
    CHECK_EQUAL(count_of(plan, "\"wrap u") - in_reasons, info_of(context).on_gpu ? 8 : 4);
}

SCENARIO(wrapped_memory_includes_the_ghosts_and_only_those_read_are_filled, ON_UNCOMPILED)
{
    tl_field *owner = field_from(context, (tl_shape){.x = 9}, (double[]){-1, -2, -3, 1, 2, 3, -4, -5, -6});
    double *data = tl_field_data(owner);
    tl_field *ring = tl_field_wrap_with_edges(context, TL_F64, (tl_shape){.x = 3}, (tl_edges){{3}, {true}},
                                              (tl_memory){.data = data});
    tl_field *shifted = tl_field_create_like(ring);
    CHECK(tl_field_data(ring) == data + 3);
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, copy, tl_box_of(ring, 0), .from = tl_field_view(ring, (tl_view){.origin = {-2}}),
                .to = shifted);
    tl_loop_repeat(loop, 1);
    RUN(loop);
    CHECK_FIELD(shifted, ((double[]){2, 3, 1}));
    CHECK_FIELD(owner, ((double[]){-1, 2, 3, 1, 2, 3, -4, -5, -6}));
}

SCENARIO(a_description_has_the_edges_and_the_interiors_shape, ON_ALL)
{
    const tl_edges edges = {.ghosts = {0, 3}, .periodic = {true}};
    tl_field *first = tl_field_create_with_edges(context, TL_F32, (tl_shape){.x = 200, .y = 5}, edges);
    tl_field *like = tl_field_create_like(first), *view = tl_field_view(like, (tl_view){0});
    tl_field_destroy(first);
    tl_field_info info;
    CHECK_OK(tl_field_describe(like, &info));
    CHECK(info.shape.x == 200 && info.shape.y == 5 && info.shape.z == 1);
    CHECK(info.edges.ghosts[0] == 1 && info.edges.ghosts[1] == 3 && info.edges.ghosts[2] == 0);
    CHECK(info.edges.periodic[0] && !info.edges.periodic[1]);
    if (info_of(context).on_gpu)
        CHECK_EQUAL(info.stride[1], 202);
    else
        CHECK((uintptr_t)tl_field_data(like) % 64 == 0 && info.stride[1] % 16 == 0);
    tl_field_destroy(like);
    CHECK_REFUSED(tl_field_describe(view, &info), TL_ERROR_STATE, "destroyed");
}

SCENARIO(the_fastest_engine_measures_a_copy_with_the_same_edges, ON_CPU)
{
    tl_context *measuring =
        tl_context_create((tl_options){.engine = TL_ENGINE_FASTEST, .measure_seconds = 0.01});
    grid g = grid_create(measuring, (tl_shape){.x = 67, .y = 5}, torus);
    tl_loop *loop = relaxing(measuring, &g, 2);
    tl_plan_info info = {.why = ""};
    CHECK_OK(tl_plan_describe(loop, &info));
    CHECK_TEXT(info.why, "it was the fastest");
    RUN(loop);
    expect_relax(&g);
    expect_relax(&g);
    CHECK_FIELD(g.u, g.expected);
    tl_context_destroy(measuring);
}

static tl_status create(tl_context *context, tl_edges edges)
{
    return status_of(tl_field_create_with_edges(context, TL_F64, (tl_shape){.x = 4, .y = 2}, edges));
}

static tl_status swap(tl_context *context, tl_field *first, tl_field *second)
{
    return tl_loop_swap(tl_loop_create(context, NULL), first, second);
}

SCENARIO(edges_that_cannot_be_are_refused, ON_CPU)
{
    CHECK_REFUSED(create(context, (tl_edges){.ghosts = {0, -1}}), TL_ERROR_ARGUMENT,
                  "-1 ghost layers along y");
    CHECK_REFUSED(create(context, (tl_edges){.ghosts = {INT64_MAX}}), TL_ERROR_ARGUMENT, "ghost layers");
    CHECK_REFUSED(create(context, (tl_edges){{0, 3}, {false, true}}), TL_ERROR_ARGUMENT, "period of 2",
                  "3 ghost");
    const tl_shape shape = {.x = 100, .y = 2};
    tl_field *u = tl_field_create_with_edges(context, TL_F64, shape, torus);
    tl_field *walled = tl_field_create_with_edges(context, TL_F64, shape, (tl_edges){{1, 1}, {true}});
    const tl_memory memory = {.data = constant_array((shape.x + 2) * (shape.y + 2), 0)};
    CHECK_REFUSED(swap(context, u, walled), TL_ERROR_ARGUMENT, "edges along y");
    CHECK_REFUSED(swap(context, u, tl_field_wrap_with_edges(context, TL_F64, shape, torus, memory)),
                  TL_ERROR_ARGUMENT, "padding", "tl_field_create_like");
    CHECK_REFUSED(swap(context, u, tl_field_view(u, (tl_view){0})), TL_ERROR_ARGUMENT, "a view cannot");
    CHECK_REFUSED(status_of(tl_field_view(u, (tl_view){.origin = {-2}})), TL_ERROR_ARGUMENT, "its ghosts");
    CHECK_REFUSED(status_of(tl_field_view(u, (tl_view){.size = {102}})), TL_ERROR_ARGUMENT, "its ghosts");
}

SCENARIO(periodic_ghosts_are_only_read_and_no_deeper_than_they_are, ON_CPU)
{
    const grid g = grid_create(context, (tl_shape){.x = 100, .y = 2}, torus);
    tl_field *shifted = tl_field_view(g.u, (tl_view){.origin = {1}, .size = {100}});
    CHECK_REFUSED(tl_field_download(shifted, g.expected, bytes_of(g.u)), TL_ERROR_ARGUMENT,
                  "periodic axis x");
    CHECK_REFUSED(tl_field_fill(shifted, 1), TL_ERROR_ARGUMENT, "periodic axis x");
    tl_loop *writing = tl_loop_create(context, NULL), *reaching = tl_loop_create(context, NULL);
    TL_ADD_STEP(writing, affine, tl_box_of(shifted, 0), .u = shifted);
    tl_loop_repeat(writing, 1);
    CHECK_REFUSED(tl_run(writing, NULL), TL_ERROR_STEP, "affine", "write ghosts of the periodic axis x");
    TL_ADD_STEP(reaching, blend, tl_box_of(g.u, 0), .from = g.u, .to = g.next);
    CHECK_REFUSED(tl_run(reaching, NULL), TL_ERROR_ARGUMENT, "x = -2", "bounds of -1 to 100");
    CHECK_FIELD(g.u, g.expected);
}
