/* Loops that run once, the choice among a step's forms, and the items that keep ghosts up to date. */
#include "build.h"

tl_loop *tl_solve_open(tl_solver *solver)
{
    solver->first_passing_view = solver->views.count;
    return MADE(tl_loop_create(solver->options.context, "solver set-up"));
}

void tl_solve_close(tl_solver *solver, tl_loop *loop, tl_result *result)
{
    TRY(tl_loop_repeat(loop, 1));
    TRY(tl_run(loop, result));
    tl_loop_destroy(loop);
    while (solver->views.count > solver->first_passing_view)
        tl_field_destroy(solver->views.fields[--solver->views.count]);
}

double tl_solve_get(tl_solver *solver, tl_scalar *scalar)
{
    double value = 0;
    TRY(tl_scalar_get(scalar, &value));
    return value;
}

#define FORMS_IN(step, precision)                                                     \
    &STEP_OF(step##_constant_2d, precision), &STEP_OF(step##_constant_3d, precision), \
        &STEP_OF(step##_variable_2d, precision), &STEP_OF(step##_variable_3d, precision)
#define DEFINE_FORMS(unused, step) \
    const tl_step *const tl_solve_forms_of_##step[8] = {FORMS_IN(step, f64), FORMS_IN(step, f32)};
TL_EACH(DEFINE_FORMS, , STENCIL_STEPS)

const tl_step *tl_solve_form(const tl_solver *solver, const tl_step *const forms[8])
{
    return forms[4 * (solver->options.precision == TL_F32) + 2 * solver->variable +
                 (solver->levels->grid.axes == 3)];
}

static void add_wrap(tl_solver *solver, tl_loop *loop, const solve_grid *grid, tl_box box, tl_field *field,
                     int component)
{
    tl_field_info info = {.type = TL_F64};
    TRY(tl_field_describe(field, &info));
    const tl_step *copy = info.type == TL_F32 ? &STEP_OF(copy, f32) : &STEP_OF(copy, f64);
    for (int axis = 0; axis < grid->axes; axis++) {
        if (!grid->periodic[axis])
            continue;
        const tl_box layer = tl_solve_layer(box, axis, 0);
        const int64_t last = grid->count[axis];
        ADD_ONE_OF(loop, copy, copy, layer, .from = tl_solve_shifted(solver, field, axis, last, 1),
                   .out = field, .component = component);
        ADD_ONE_OF(loop, copy, copy, layer, .from = tl_solve_shifted(solver, field, axis, 1, 1),
                   .out = tl_solve_shifted(solver, field, axis, last + 1, 1), .component = component);
    }
}

void tl_solve_add_wrap(tl_solver *solver, tl_loop *loop, const solve_grid *grid, tl_field *field)
{
    add_wrap(solver, loop, grid, tl_solve_inside(grid), field, 0);
}

void tl_solve_wrap_all(tl_solver *solver, const solve_grid *grid, tl_field *field, int components)
{
    if (!grid->periodic[0] && !grid->periodic[1] && !grid->periodic[2])
        return;
    tl_loop *once = tl_solve_open(solver);
    for (int component = 0; component < components; component++)
        add_wrap(solver, once, grid, tl_solve_with_ghosts(grid), field, component);
    tl_solve_close(solver, once, NULL);
}

void tl_solve_add_sides(tl_solver *solver, tl_loop *loop)
{
    const solve_grid *grid = &solver->levels->grid;
    tl_box whole = tl_solve_whole_box(solver);
    for (int axis = 0; axis < 3; axis++) {
        whole.begin[axis] += solver->offset[axis];
        whole.end[axis] += solver->offset[axis];
    }
    for (int i = 0; i < 6; i++) {
        const tl_side side = solver->side_order[i];
        const tl_boundary *boundary = &solver->sides[side];
        const int axis = (int)side / 2;
        if (boundary->kind == TL_FIXED_AT || boundary->kind == TL_WALL || boundary->kind == TL_CONVECTIVE)
            ADD(loop, fill, tl_solve_layer(whole, axis, side % 2 ? grid->count[axis] + 1 : 0),
                .out = solver->u, .value = boundary->value);
    }
}
