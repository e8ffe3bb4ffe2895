/* A launch still does several iterations of a loop that has scalar steps, rare blocks and periodic faces.
 *
 * Compiling is what takes time here, so a scenario nests several such loops in one plan. */
#include "compiled.h"
#include "tiles_steps.h"

#include <stdlib.h>

enum { MOST_PARTS = 8 };

typedef struct part {
    tl_loop *loop;
    tl_shape shape;
    tl_box interior;
    tl_field *u, *next;
    tl_scalar *time, *amplitude, *most, *sum, *seen;
} part;

typedef struct simulation {
    tl_context *context;
    tl_loop *loop;
    part parts[MOST_PARTS];
    int count;
} simulation;

static tl_field *random_field(tl_context *context, tl_shape shape, tl_edges edges, uint64_t seed)
{
    tl_field *field = tl_field_create_with_edges(context, TL_F64, shape, edges);
    CHECK_OK(tl_field_upload(field, random_array(elements_of(shape), seed), bytes_of(field)));
    return field;
}

/* The faces of periodic fields are the planner's to copy. */
static const part *add_part(simulation *all, tl_shape shape, bool periodic, int64_t iterations)
{
    const tl_edges edges = {.periodic = {periodic, periodic, periodic && shape.z > 1}};
    part *added = &all->parts[all->count++];
    *added = (part){.loop = tl_loop_nest(all->loop, "part"),
                    .shape = shape,
                    .u = random_field(all->context, shape, edges, 1),
                    .next = random_field(all->context, shape, edges, 2)};
    added->interior = tl_box_of(added->u, !periodic);
    tl_scalar **scalars[] = {&added->time, &added->amplitude, &added->most, &added->sum, &added->seen};
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        *scalars[i] = tl_loop_scalar(all->loop, 1);
    tl_loop_repeat(added->loop, iterations);
    return added;
}

static void add_clock(const part *own)
{
    TL_ADD_STEP(own->loop, increase, TL_ONE_POINT, .value = own->time, .amount = 0.1);
}

static void add_force(const part *own)
{
    TL_ADD_STEP(own->loop, force, TL_ONE_POINT, .amplitude = own->amplitude, .time = own->time,
                .n = own->loop);
}

static void add_stream(const part *own)
{
    TL_ADD_STEP(own->loop, stream, own->interior, .u = own->u, .next = own->next, .amplitude = own->amplitude,
                .components = (int)own->shape.components, .z = own->shape.z > 1, .most = own->most);
}

/* It reads a reduction and the time, and changes a scalar that the launch replays. */
static void add_rare_block(const part *own, int64_t period, int64_t phase)
{
    tl_loop *block = tl_loop_every_from(own->loop, period, phase);
    TL_ADD_STEP(block, force, TL_ONE_POINT, .amplitude = own->seen, .time = own->most, .n = own->loop);
    TL_ADD_STEP(block, force, TL_ONE_POINT, .amplitude = own->time, .time = own->seen, .n = own->loop);
}

static tl_field *layer_of(const part *own, tl_field *field, int axis, int64_t index)
{
    tl_view view = {0};
    view.origin[axis] = index;
    return tl_loop_view(own->loop, field, view);
}

/* After the faces of the lower axes, whose ghosts it takes along. */
static void add_faces(const part *own, tl_field *field, int axis, bool in_one_step)
{
    tl_box box = tl_box_of(field, 0);
    const int64_t size = box.end[axis];
    box.end[axis] = 1;
    tl_field *first = layer_of(own, field, axis, 1), *last = layer_of(own, field, axis, size - 2),
             *above = layer_of(own, field, axis, size - 1);
    if (in_one_step) {
        TL_ADD_STEP(own->loop, both_faces, box, .first = first, .last = last, .below = field, .above = above,
                    .components = (int)own->shape.components);
        return;
    }
    TL_ADD_STEP(own->loop, copy, box, .from = last, .to = field);
    TL_ADD_STEP(own->loop, copy, box, .from = first, .to = above);
}

static void check_part(const part *actual, const part *expected)
{
    const size_t bytes = bytes_of(expected->u);
    void *values = scratch(bytes);
    CHECK_OK(tl_field_download(expected->u, values, bytes));
    CHECK_FIELD(actual->u, values);
    CHECK_OK(tl_field_download(expected->next, values, bytes));
    CHECK_FIELD(actual->next, values);
    CHECK_SAME(value_of(actual->time), value_of(expected->time));
    CHECK_SAME(value_of(actual->amplitude), value_of(expected->amplitude));
    CHECK_SAME(value_of(actual->most), value_of(expected->most));
    CHECK_SAME(value_of(actual->sum), value_of(expected->sum));
    CHECK_SAME(value_of(actual->seen), value_of(expected->seen));
}

static void check_against_serial(tl_context *context, int multiprocessors, void (*build)(simulation *all))
{
    shim_set_multiprocessors(multiprocessors);
    simulation both[] = {{.context = context_like(context, (tl_options){.compile = TL_COMPILE_ALWAYS})},
                         {.context = tl_context_create((tl_options){.engine = TL_ENGINE_SERIAL})}};
    int64_t passes = 0, iterations = 0;
    for (int i = 1; i >= 0; i--) {
        both[i].loop = tl_loop_create(both[i].context, "all parts");
        tl_loop_repeat(both[i].loop, 1);
        build(&both[i]);
        passes = RUN(both[i].loop).passes;
    }
    const char *key = "\"iterations_per_launch\":",
               *plan = strstr(tl_plan_explain(both[0].loop, TL_FORMAT_JSON), key);
    for (int i = 0; i < both[0].count; i++) {
        note("part %d on %d multiprocessors", i, multiprocessors);
        plan = strstr(plan + 1, key);
        CHECK(strtol(plan + strlen(key), NULL, 10) > 1);
        check_part(&both[0].parts[i], &both[1].parts[i]);
        iterations += RESULT_OF(both[0].parts[i].loop).iterations;
    }
    CHECK_AT_MOST(passes, iterations * 2 / 3);
    for (int i = 0; i < 2; i++)
        tl_context_destroy(both[i].context);
}

static const tl_shape plane = {.x = 101, .y = 53, .components = 1};

static void build_with_scalar_steps(simulation *all)
{
    const part *own = add_part(all, plane, false, 29);
    add_rare_block(own, 17, 0);
    add_force(own);
    add_stream(own);
    add_clock(own);
    tl_loop_swap(own->loop, own->u, own->next);

    /* Blocks keep these scalar steps out of the launch's own run of steps. */
    own = add_part(all, plane, false, 29);
    add_force(own);
    add_rare_block(own, 19, 3);
    add_stream(own);
    add_rare_block(own, 14, 13);
    add_clock(own);
    tl_loop_swap(own->loop, own->u, own->next);

    /* Points on their own: of all colours, and of each in turn. */
    for (int coloured = 0; coloured < 2; coloured++) {
        own = add_part(all, plane, false, 29);
        add_force(own);
        for (int colour = coloured; colour <= 2 * coloured; colour++)
            TL_ADD_STEP(own->loop, divide, tl_box_colour(tl_box_of(own->u, 0), (tl_colour)colour),
                        .u = own->u, .by = colour == TL_BLACK ? own->time : own->amplitude);
        TL_ADD_STEP(own->loop, reduce, tl_box_of(own->u, 0), .u = own->u, .sum = own->sum, .most = own->most,
                    .least = tl_loop_scalar(own->loop, 0));
        TL_ADD_STEP(own->loop, increase, TL_ONE_POINT, .value = own->seen, .amount = 1);
        add_clock(own);
        add_rare_block(own, 11, 10);
    }
}

/* On persistent, a block of this card takes several tiles in each round. */
SCENARIO(each_iteration_of_a_launch_has_its_own_scalars, ON_DEVICE_DRIVEN)
{
    check_against_serial(context, 2, build_with_scalar_steps);
}

static void add_doubly_periodic(simulation *all, tl_shape shape)
{
    const part *own = add_part(all, shape, false, 9);
    add_stream(own);
    for (int axis = 0; axis < 2; axis++)
        add_faces(own, own->next, axis, true);
    tl_loop_swap(own->loop, own->u, own->next);
}

static void build_with_faces(simulation *all)
{
    const part *own = add_part(all, plane, false, 29);
    add_force(own);
    add_stream(own);
    tl_loop_swap(own->loop, own->u, own->next);
    add_faces(own, own->u, 0, false);
    add_faces(own, own->u, 1, false);
    add_clock(own);
    TL_ADD_STEP(own->loop, reduce, tl_box_of(own->u, 0), .u = own->u, .sum = own->sum, .most = own->most,
                .least = tl_loop_scalar(own->loop, 0));
    add_rare_block(own, 17, 16);

    /* A table keeps the margins in which every point is right. */
    own = add_part(all, plane, true, 15);
    add_stream(own);
    TL_ADD_STEP(own->loop, look_up, own->interior, .u = own->next, .table = all->parts[0].u);
    tl_loop_swap(own->loop, own->u, own->next);

    add_doubly_periodic(all, (tl_shape){.x = 67, .y = 41, .components = 9});

    own = add_part(all, (tl_shape){.x = 19, .y = 17, .z = 13, .components = 1}, true, 7);
    add_stream(own);
    tl_loop_swap(own->loop, own->u, own->next);
}

SCENARIO(tiles_reach_across_periodic_faces, ON_CDP)
{
    check_against_serial(context, 16, build_with_faces);
}

static void build_with_wide_cores(simulation *all)
{
    add_doubly_periodic(all, (tl_shape){.x = 211, .y = 241, .components = 1});
}

/* This card has a block for each tile, and their cores have points that no neighbour reads. */
SCENARIO(cores_that_stay_on_chip_hand_their_rims_across_a_seam, ON_PERSISTENT)
{
    check_against_serial(context, 16, build_with_wide_cores);
}
