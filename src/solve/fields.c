/* A solver's fields, views and boxes. */
#include "build.h"

#include <stdlib.h>

static tl_field *remember(tl_solver *solver, solve_field_list *list, tl_field *field)
{
    if (field && list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 64;
        tl_field **longer = tl_solve_allocate(solver, capacity, sizeof(tl_field *));
        if (!longer) {
            tl_field_destroy(field);
            return NULL;
        }
        for (size_t i = 0; i < list->count; i++)
            longer[i] = list->fields[i];
        free(list->fields);
        *list = (solve_field_list){longer, list->count, capacity};
    }
    if (field)
        list->fields[list->count++] = field;
    return field;
}

tl_field *tl_solve_field(tl_solver *solver, tl_type type, tl_shape shape)
{
    return remember(solver, &solver->owned, MADE(tl_field_create(solver->options.context, type, shape)));
}

tl_shape tl_solve_shape(const solve_grid *grid, int components)
{
    return (tl_shape){grid->count[0] + 2, grid->count[1] + 2, grid->axes == 3 ? grid->count[2] + 2 : 1,
                      components};
}

tl_field *tl_solve_level_field(tl_solver *solver, const solve_grid *grid, int components)
{
    return tl_solve_field(solver, solver->options.precision, tl_solve_shape(grid, components));
}

tl_field *tl_solve_row(tl_solver *solver, tl_type type, double number)
{
    tl_field *row = tl_solve_field(solver, type, (tl_shape){.x = solver->levels->grid.count[0] + 2});
    if (number != 0)
        TRY(tl_field_fill(row, number));
    return row;
}

void tl_solve_drop(tl_solver *solver, tl_field *field)
{
    for (size_t i = 0; field && i < solver->owned.count; i++) {
        if (solver->owned.fields[i] == field) {
            tl_field_destroy(field);
            solver->owned.fields[i] = NULL;
        }
    }
}

void tl_solve_drop_from(tl_solver *solver, size_t first)
{
    for (size_t i = first; i < solver->owned.count; i++) {
        tl_field *field = solver->owned.fields[i];
        /* The array for f is made on demand, so it may come late in the list. It outlives the work fields. */
        if (first == 0 || field != solver->sources[1])
            tl_solve_drop(solver, field);
    }
}

tl_field *tl_solve_view(tl_solver *solver, tl_field *field, tl_view view)
{
    return remember(solver, &solver->views, MADE(tl_field_view(field, view)));
}

tl_field *tl_solve_shifted(tl_solver *solver, tl_field *field, int axis, int64_t origin, int64_t stride)
{
    tl_view view = {.origin = {0}};
    view.origin[axis] = origin;
    view.stride[axis] = stride;
    return tl_solve_view(solver, field, view);
}

tl_field *tl_solve_whole(tl_solver *solver, tl_field *field)
{
    tl_view view = {.origin = {0}};
    for (int axis = 0; axis < 3; axis++) {
        view.origin[axis] = solver->offset[axis];
        view.size[axis] = solver->points[axis];
    }
    return tl_solve_view(solver, field, view);
}

tl_box tl_solve_inside(const solve_grid *grid)
{
    const int64_t first_z = grid->axes == 3;
    return tl_box_3d(1, grid->count[0] + 1, 1, grid->count[1] + 1, first_z, first_z + grid->count[2]);
}

tl_box tl_solve_with_ghosts(const solve_grid *grid)
{
    const tl_shape shape = tl_solve_shape(grid, 1);
    return tl_box_3d(0, shape.x, 0, shape.y, 0, shape.z);
}

tl_box tl_solve_whole_box(const tl_solver *solver)
{
    return tl_box_3d(0, solver->points[0], 0, solver->points[1], 0, solver->points[2]);
}

tl_box tl_solve_layer(tl_box box, int axis, int64_t index)
{
    box.begin[axis] = index;
    box.end[axis] = index + 1;
    return box;
}
