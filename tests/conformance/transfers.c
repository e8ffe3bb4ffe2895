/* Steps between a grid and one twice as fine, against plain loops. */
#include "field_steps.h"
#include "fixtures.h"

/* A field beside the values that it should hold. */
typedef struct grid {
    tl_shape shape;
    double *values;
    tl_field *field;
} grid;

static grid grid_create(tl_context *context, tl_shape shape)
{
    double *values = random_array(elements_of(shape), (uint64_t)shape.x);
    return (grid){shape, values, field_from(context, shape, values)};
}

static double *at(const grid *on, int64_t x, int64_t y, int64_t z)
{
    return &on->values[x + on->shape.x * (y + on->shape.y * z)];
}

/* Between grids whose index 0 lies `ghosts` from the edge. */
static void transfer(const grid *from, const grid *to, tl_box box, weights rule, int ghosts)
{
    const bool coarsens = from->shape.x > to->shape.x;
    const int64_t edge[3] = {ghosts, ghosts, rule.deep ? ghosts : 0};
    for (int64_t n = 0; n < box.end[0] * box.end[1] * box.end[2]; n++) {
        const int64_t here[3] = {n % box.end[0], n / box.end[0] % box.end[1], n / box.end[0] / box.end[1]};
        if (here[0] < box.begin[0] || here[1] < box.begin[1] || here[2] < box.begin[2])
            continue;
        double sum = 0;
        for (int k = rule.deep ? 0 : 9; k < (rule.deep ? 27 : 18); k++) {
            const int place[3] = {k % 3, k / 3 % 3, k / 9};
            double weight = 1;
            int64_t there[3];
            for (int axis = 0; axis < 3; axis++) {
                weight *= rule.at[here[axis] % 2][place[axis]];
                there[axis] = edge[axis] + (coarsens ? 2 * here[axis] : here[axis] / 2) + place[axis] - 1;
            }
            sum += weight * *at(from, there[0], there[1], there[2]);
        }
        *at(to, edge[0] + here[0], edge[1] + here[1], edge[2] + here[2]) = sum;
    }
}

static tl_field *inside(const grid *on)
{
    const int64_t deep = on->shape.z > 1;
    return tl_field_view(on->field,
                         (tl_view){.origin = {1, 1, deep},
                                   .size = {on->shape.x - 2, on->shape.y - 2, on->shape.z - 2 * deep}});
}

/* Down and up again, with a layer of ghosts around the cells, or of fixed vertices. */
static void add_cycle(tl_context *context, tl_loop *loop, tl_shape cells, bool of_vertices, grid pair[2])
{
    const int deep = cells.z > 1, more = of_vertices ? 1 : 2;
    const weights down = of_vertices ? (weights){{{0.25, 0.5, 0.25}, {0.25, 0.5, 0.25}}, deep}
                                     : (weights){{{0, 0.5, 0.5}, {0, 0.5, 0.5}}, deep};
    const weights up = of_vertices ? (weights){{{0, 1, 0}, {0, 0.5, 0.5}}, deep}
                                   : (weights){{{0.25, 0.75, 0}, {0, 0.75, 0.25}}, deep};
    tl_field *fields[2];
    tl_box boxes[2];
    for (int level = 0; level < 2; level++) {
        const int64_t times = 2 - level;
        pair[level] = grid_create(context, (tl_shape){.x = times * cells.x + more,
                                                      .y = times * cells.y + more,
                                                      .z = deep ? times * cells.z + more : 1});
        fields[level] = of_vertices ? pair[level].field : inside(&pair[level]);
        boxes[level] = tl_box_of(fields[level], of_vertices ? 2 - level : 0);
    }
    TL_ADD_STEP(loop, from_fine, boxes[1], .from = fields[0], .to = fields[1], .rule = down);
    TL_ADD_STEP(loop, from_coarse, boxes[0], .from = fields[1], .to = fields[0], .rule = up);
    for (int iteration = 0; iteration < 2; iteration++) {
        transfer(&pair[0], &pair[1], boxes[1], down, !of_vertices);
        transfer(&pair[1], &pair[0], boxes[0], up, !of_vertices);
    }
}

/* The steps of the manual. The coarse field is swapped, and the prolongation takes one colour at a time. */
static void add_manual(tl_context *context, tl_loop *loop, grid three[3])
{
    enum { WIDTH = 151, HEIGHT = 21 };
    three[0] = grid_create(context, (tl_shape){.x = 2 * WIDTH, .y = 2 * HEIGHT});
    for (int i = 1; i < 3; i++)
        three[i] = grid_create(context, (tl_shape){.x = WIDTH, .y = HEIGHT});
    tl_field *fine = three[0].field, *coarse = three[1].field, *spare = three[2].field;
    TL_ADD_STEP(loop, restrict_cells, tl_box_of(spare, 0), .fine = fine, .coarse = spare);
    tl_loop_swap(loop, coarse, spare);
    const tl_box box = tl_box_of(fine, 2);
    TL_ADD_STEP(loop, prolong_vertices, box, .coarse = coarse, .fine = fine);
    TL_ADD_STEP(loop, prolong_vertices, tl_box_colour(box, TL_RED), .coarse = coarse, .fine = fine);
    for (int iteration = 0; iteration < 2; iteration++) {
        double *newer = three[2].values;
        three[2].values = three[1].values;
        three[1].values = newer;
        for (int64_t y = 0; y < 2 * HEIGHT; y += 2)
            for (int64_t x = 0; x < 2 * WIDTH; x += 2)
                *at(&three[1], x / 2, y / 2, 0) =
                    0.25 * (*at(three, x, y, 0) + *at(three, x + 1, y, 0) + *at(three, x, y + 1, 0) +
                            *at(three, x + 1, y + 1, 0));
        for (int64_t y = 2; y < box.end[1]; y++)
            for (int64_t x = 2; x < box.end[0]; x++)
                for (int64_t turn = (x + y) % 2; turn < 2; turn++)
                    *at(three, x, y, 0) +=
                        0.25 *
                        (*at(&three[1], x / 2, y / 2, 0) + *at(&three[1], (x + 1) / 2, y / 2, 0) +
                         *at(&three[1], x / 2, (y + 1) / 2, 0) + *at(&three[1], (x + 1) / 2, (y + 1) / 2, 0));
    }
}

static void check_transfers(tl_context *context, tl_compile compile)
{
    const tl_shape cells[] = {
        {.x = 7, .y = 5}, {.x = 67, .y = 19}, {.x = 5, .y = 4, .z = 3}, {.x = 19, .y = 7, .z = 5}};
    grid grids[2 * COUNT_OF(cells) + 3];
    for (int other = 0; other <= (compile == TL_COMPILE_NEVER); other++) {
        tl_loop *loop = tl_loop_create(context, NULL);
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            add_cycle(context, loop, cells[i], (int)(i + i / 2) % 2 == other, &grids[2 * i]);
        add_manual(context, loop, &grids[2 * COUNT_OF(cells)]);
        tl_loop_repeat(loop, 2);
        tl_loop_compile(loop, compile);
        RUN(loop);
        for (size_t i = 0; i < COUNT_OF(grids); i++) {
            note("grid %zu of loop %d", i, other);
            CHECK_FIELD(grids[i].field, grids[i].values);
        }
    }
}

SCENARIO(cells_and_vertices_go_down_and_up, ON_ALL)
{
    check_transfers(context, TL_COMPILE_NEVER);
}

SCENARIO(they_do_in_a_compiled_plan, ON_CDP | ON_CPU)
{
    check_transfers(context, TL_COMPILE_ALWAYS);
}

static tl_status run_one(tl_context *context, const tl_step *step, tl_box box, const void *bindings)
{
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_loop_add_step(loop, step, box, bindings);
    tl_loop_repeat(loop, 1);
    return tl_run(loop, NULL);
}

SCENARIO(the_other_grid_must_hold_what_is_read, ON_CPU)
{
    tl_field *fine = tl_field_create(context, TL_F64, (tl_shape){.x = 9, .y = 8});
    tl_field *coarse = tl_field_create(context, TL_F64, (tl_shape){.x = 5, .y = 4});
    const TL_BINDINGS(restrict_cells) down = {fine, coarse};
    const TL_BINDINGS(prolong_vertices) up = {coarse, fine};
    const TL_BINDINGS(from_coarse) around = {.from = coarse, .to = fine};
    CHECK_OK(run_one(context, TL_STEP_OF(restrict_cells), tl_box_2d(0, 4, 0, 4), &down));
    CHECK_REFUSED(run_one(context, TL_STEP_OF(restrict_cells), tl_box_2d(0, 5, 0, 4), &down),
                  TL_ERROR_ARGUMENT, "\"fine\"", "x = 9");
    CHECK_OK(run_one(context, TL_STEP_OF(prolong_vertices), tl_box_2d(0, 8, 0, 6), &up));
    CHECK_REFUSED(run_one(context, TL_STEP_OF(prolong_vertices), tl_box_2d(0, 8, 0, 7), &up),
                  TL_ERROR_ARGUMENT, "\"coarse\"", "y = 4");
    CHECK_REFUSED(run_one(context, TL_STEP_OF(from_coarse), tl_box_2d(1, 8, 2, 6), &around),
                  TL_ERROR_ARGUMENT, "\"from\"", "x = -1");
}

SCENARIO(serial_finds_what_the_declarations_hide, ON_SERIAL)
{
    tl_field *fine = tl_field_create(context, TL_F64, (tl_shape){.x = 16, .y = 16}),
             *coarse = tl_field_create_like(fine);
    const TL_BINDINGS(from_fine) too_deep = {fine, coarse, {.deep = 1}};
    CHECK_REFUSED(run_one(context, TL_STEP_OF(from_fine), tl_box_2d(1, 4, 1, 4), &too_deep), TL_ERROR_STEP,
                  "\"from\" at offset (-1, -1, -1)", "bounds");
    const TL_BINDINGS(restrict_cells) in_place = {fine, fine};
    CHECK_OK(run_one(context, TL_STEP_OF(restrict_cells), tl_box_2d(4, 8, 4, 8), &in_place));
    CHECK_REFUSED(run_one(context, TL_STEP_OF(restrict_cells), tl_box_2d(3, 8, 3, 8), &in_place),
                  TL_ERROR_STEP, "point (6, 6, 0)", "race", "point (3, 3, 0)");
}
