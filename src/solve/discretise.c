/* The finest level's operator, and which of its regions float. */
#include "build.h"

#include <stdlib.h>

static tl_field *coefficient(tl_solver *solver, const char *name, tl_values values)
{
    if (!values.array)
        return tl_solve_row(solver, solver->options.precision, values.number);
    tl_field *field = tl_solve_level_field(solver, &solver->levels->grid, 1);
    tl_solve_load(solver, name, tl_solve_whole(solver, field), values.array, 0);
    return field;
}

static tl_field *held_points(tl_solver *solver, const uint8_t *fixed)
{
    if (!fixed)
        return tl_solve_row(solver, TL_U8, 0);
    tl_field *field = tl_solve_field(solver, TL_U8, tl_solve_shape(&solver->levels->grid, 1));
    TRY(tl_field_upload(tl_solve_whole(solver, field), fixed, tl_solve_point_count(solver)));
    return field;
}

static void make_sink(tl_solver *solver, const tl_problem *problem, tl_field *k)
{
    solve_level *level = solver->levels;
    const solve_grid *grid = &level->grid;
    tl_field *c = coefficient(solver, "c", problem->c), *fixed = held_points(solver, problem->fixed);
    level->sink = tl_solve_level_field(solver, grid, 1);

    tl_loop *once = tl_solve_open(solver);
    for (int side = 0; side < 2 * grid->axes; side++)
        ADD(once, fill,
            tl_solve_layer(tl_solve_with_ghosts(grid), side / 2, side % 2 ? grid->count[side / 2] + 1 : 0),
            .out = level->sink, .value = SINK_GHOST);
    tl_solve_close(solver, once, NULL);
    ONCE(classify, tl_solve_inside(grid), .k = k, .k_is_array = problem->k.array != NULL, .c = c,
         .c_is_array = problem->c.array != NULL, .fixed = fixed, .fixed_is_array = problem->fixed != NULL,
         .sink = level->sink, .free_points = SCALAR(temporary[0]), .least_k = SCALAR(temporary[1]),
         .most_k = SCALAR(temporary[2]), .least_c = SCALAR(temporary[3]));
    tl_solve_wrap_all(solver, grid, level->sink, 1);
    tl_solve_drop(solver, c);
    tl_solve_drop(solver, fixed);

    if (tl_solve_get(solver, SCALAR(temporary[0])) == 0)
        REFUSE("the grid has no free point: every point is held, or has k = 0 and c = 0");
    solver->has_inert_points = tl_solve_get(solver, SCALAR(temporary[1])) == 0;
    solver->most_k = tl_solve_get(solver, SCALAR(temporary[2]));
    solver->least_c = tl_solve_get(solver, SCALAR(temporary[3]));
}

static void make_faces(tl_solver *solver, tl_field *k, int k_is_array)
{
    solve_level *level = solver->levels;
    const solve_grid *grid = &level->grid;
    level->faces = tl_solve_level_field(solver, grid, grid->axes);
    if (k_is_array)
        tl_solve_wrap_all(solver, grid, k, 1);
    for (int axis = 0; axis < grid->axes; axis++) {
        if (grid->periodic[axis] && grid->count[axis] == 1)
            continue;
        tl_box box = tl_solve_inside(grid);
        box.end[axis]++;
        ONCE(connect, box, .k = k, .k_is_array = k_is_array, .axis = axis, .count = grid->count[axis],
             .h = solver->spacing[axis],
             .low_resistance = tl_solve_side_resistance(solver, (tl_side)(2 * axis)),
             .high_resistance = tl_solve_side_resistance(solver, (tl_side)(2 * axis + 1)),
             .faces = level->faces);
    }
    tl_solve_wrap_all(solver, grid, level->faces, grid->axes);
}

/* Whether a side or c holds the whole grid, given that k is nowhere 0. */
static bool is_anchored(const tl_solver *solver)
{
    const solve_grid *grid = &solver->levels->grid;
    for (int side = 0; side < 2 * grid->axes; side++)
        if (!grid->periodic[side / 2] && tl_solve_side_face(solver, (tl_side)side, solver->most_k) > 0)
            return true;
    return solver->least_c > 0;
}

static void find_variable_floating(tl_solver *solver, tl_field *k, int k_is_array)
{
    const solve_level *level = solver->levels;
    const solve_grid *grid = &level->grid;
    const tl_box inside = tl_solve_inside(grid);
    tl_field *roles = tl_solve_field(solver, TL_U8, tl_solve_shape(grid, 1));
    ONCE(find_roles, inside, .k = k, .k_is_array = k_is_array, .faces = level->faces, .sink = level->sink,
         .axes = grid->axes, .roles = roles, .highest = SCALAR(temporary[0]));
    /* Where k is nowhere 0, only held points can cut a region off, and they anchor it. */
    if (solver->has_inert_points) {
        const tl_view view = {.origin = {1, 1, inside.begin[2]},
                              .size = {grid->count[0], grid->count[1], grid->count[2]}};
        const size_t count = (size_t)(grid->count[0] * grid->count[1] * grid->count[2]);
        uint8_t *copy = tl_solve_allocate(solver, count, 1);
        TRY(tl_field_download(tl_solve_view(solver, roles, view), copy, count));
        if (!FAILED)
            tl_solve_find_floating(solver, copy);
        free(copy);
    } else if (tl_solve_get(solver, SCALAR(temporary[0])) != ROLE_ANCHOR && !FAILED) {
        tl_solve_find_floating(solver, NULL);
    }
    tl_solve_drop(solver, roles);
}

/* A conductance that overflows or vanishes would quietly change the problem. */
static void check_range(tl_solver *solver)
{
    const bool single = solver->options.precision == TL_F32;
    for (int axis = 0; axis < solver->levels->grid.axes && solver->most_k > 0; axis++) {
        const double h = solver->spacing[axis], face = solver->most_k / h / h;
        if (!(face > (single ? FLT_MIN : 1e-140) && face < (single ? FLT_MAX / 16 : 1e140)))
            REFUSE(
                "k over the squared spacing along %c is %g, which is out of range for %s: change the units",
                "xyz"[axis], face, single ? "f32" : "f64");
    }
}

void tl_solve_discretise(tl_solver *solver, const tl_problem *problem)
{
    tl_solve_make_table(solver);
    if (solver->variable) {
        const int k_is_array = problem->k.array != NULL;
        tl_field *k = coefficient(solver, "k", problem->k);
        make_sink(solver, problem, k);
        check_range(solver);
        make_faces(solver, k, k_is_array);
        if (solver->has_inert_points || !is_anchored(solver))
            find_variable_floating(solver, k, k_is_array);
        tl_solve_drop(solver, k);
        return;
    }
    solver->levels->faces = solver->levels->sink = solver->table;
    if (problem->k.number == 0 && problem->c.number == 0)
        REFUSE("the grid has no free point: k and c are both 0");
    check_range(solver);
    if (!FAILED && !is_anchored(solver))
        tl_solve_find_floating(solver, NULL);
}
