#include "discretise.h"

#include "conductivity.h"
#include "fields.h"
#include "regions.h"
#include "sides.h"
#include "table.h"
#include "values.h"

#include <stdlib.h>

static tl_field *held_points(solve_system *system, const uint8_t *fixed)
{
    if (!fixed)
        return tl_solve_row(system, TL_U8, 0);
    tl_field *field = tl_solve_field(system, TL_U8, tl_solve_shape(&system->a.grid, 1));
    return field && tl_field_upload(tl_field_view(field, tl_solve_whole(system)), fixed,
                                    tl_solve_point_count(system)) == TL_OK
               ? field
               : NULL;
}

static bool make_sink(solve_system *system, const tl_problem *problem, const solve_conductivity *k)
{
    enum { FREE_POINTS, LEAST_C, MOST_C, FINDINGS };
    const solve_grid *grid = &system->a.grid;
    tl_field *c = tl_solve_coefficient(system, "c", problem->c),
             *fixed = c ? held_points(system, problem->fixed) : NULL;
    tl_field *sink = system->a.sink = fixed ? tl_solve_grid_field(system, grid, 1) : NULL;
    if (!sink)
        return false;

    tl_loop *once = tl_solve_once(system);
    for (int side = 0; side < 2 * grid->axes; side++)
        tl_loop_add_step(
            once, system->steps->fill,
            tl_solve_layer(tl_solve_with_ghosts(grid), side / 2, side % 2 ? grid->count[side / 2] + 1 : 0),
            &(fill_arguments){.out = sink, .value = SINK_GHOST});
    if (!tl_solve_run_once(once, 0, NULL, NULL))
        return false;

    once = tl_solve_once(system);
    tl_scalar *scalars[FINDINGS];
    double found[FINDINGS];
    for (int i = 0; i < FINDINGS; i++)
        scalars[i] = tl_loop_scalar(once, 0);
    tl_loop_add_step(once, system->steps->classify, tl_solve_inside(grid),
                     &(classify_arguments){.k = k->fields[0],
                                           .k_is_array = k->is_array[0],
                                           .c = c,
                                           .c_is_array = problem->c.array != NULL,
                                           .fixed = fixed,
                                           .fixed_is_array = problem->fixed != NULL,
                                           .sink = sink,
                                           .free_points = scalars[FREE_POINTS],
                                           .least_c = scalars[LEAST_C],
                                           .most_c = scalars[MOST_C]});
    if (!tl_solve_run_once(once, FINDINGS, scalars, found) || !tl_solve_wrap_all(system, grid, sink))
        return false;
    tl_field_destroy(c);
    tl_field_destroy(fixed);
    system->most_c = found[MOST_C];
    system->least_c = found[LEAST_C];
    const double widest =
        fmax(system->spacing[0], fmax(system->spacing[1], grid->axes == 3 ? system->spacing[2] : 0));
    system->contrast = fmax(fmax(system->most_k / k->weakest, 1),
                            found[MOST_C] / (found[LEAST_C] + k->weakest / widest / widest));
    return found[FREE_POINTS] > 0 ||
           REFUSE("the grid has no free point: every point is held, or has k = 0 and c = 0");
}

static bool make_faces(solve_system *system, const solve_conductivity *k)
{
    const solve_grid *grid = &system->a.grid;
    tl_field *faces = system->a.faces = tl_solve_grid_field(system, grid, grid->axes);
    if (!faces)
        return false;
    tl_loop *once = tl_solve_once(system);
    for (int axis = 0; axis < grid->axes; axis++) {
        tl_box box = tl_solve_inside(grid);
        box.end[axis]++;
        if (!grid->periodic[axis] || grid->count[axis] > 1)
            tl_loop_add_step(once, system->steps->connect, box,
                             &(connect_arguments){
                                 .k = k->fields[axis],
                                 .k_is_array = k->is_array[axis],
                                 .axis = axis,
                                 .count = grid->count[axis],
                                 .h = system->spacing[axis],
                                 .low_resistance = tl_solve_side_resistance(system, (tl_side)(2 * axis)),
                                 .high_resistance = tl_solve_side_resistance(system, (tl_side)(2 * axis + 1)),
                                 .faces = faces});
    }
    return tl_solve_run_once(once, 0, NULL, NULL) && tl_solve_wrap_all(system, grid, faces);
}

/* Whether a side or c holds the whole grid, given that k is nowhere 0. */
static bool is_anchored(const solve_system *system)
{
    const solve_grid *grid = &system->a.grid;
    for (int side = 0; side < 2 * grid->axes; side++)
        if (!grid->periodic[side / 2] && tl_solve_side_face(system, (tl_side)side) > 0)
            return true;
    return system->least_c > 0;
}

static bool find_floating_by_roles(solve_system *system, tl_field *roles)
{
    const solve_grid *grid = &system->a.grid;
    const tl_view inside = {.origin = {1, 1, grid->axes == 3},
                            .size = {grid->count[0], grid->count[1], grid->count[2]}};
    const size_t count = (size_t)(grid->count[0] * grid->count[1] * grid->count[2]);
    uint8_t *copy = tl_solve_allocate(count, 1);
    const bool found = copy && tl_field_download(tl_field_view(roles, inside), copy, count) == TL_OK &&
                       tl_solve_find_floating(system, copy);
    free(copy);
    return found;
}

static bool find_variable_floating(solve_system *system, tl_field *k, int k_is_array)
{
    const solve_operator *a = &system->a;
    tl_field *roles = tl_solve_field(system, TL_U8, tl_solve_shape(&a->grid, 1));
    if (!roles)
        return false;
    tl_loop *once = tl_solve_once(system);
    tl_scalar *highest = tl_loop_scalar(once, 0);
    tl_loop_add_step(once, system->steps->find_roles, tl_solve_inside(&a->grid),
                     &(find_roles_arguments){.k = k,
                                             .k_is_array = k_is_array,
                                             .faces = a->faces,
                                             .sink = a->sink,
                                             .axes = a->grid.axes,
                                             .roles = roles,
                                             .highest = highest});
    double role;
    /* Where k is nowhere 0, only held points can cut a region off, and they anchor it. */
    const bool found =
        tl_solve_run_once(once, 1, &highest, &role) &&
        (system->has_inert_points ? find_floating_by_roles(system, roles)
                                  : role >= ROLE_ANCHOR || tl_solve_find_floating(system, NULL));
    tl_field_destroy(roles);
    return found;
}

/* A conductance that overflows or vanishes would quietly change the problem. */
static bool check_range(const solve_system *system)
{
    const bool single = system->options.precision == TL_F32;
    for (int axis = 0; axis < system->a.grid.axes && system->most_k > 0; axis++) {
        const double h = system->spacing[axis], face = system->most_k / h / h;
        if (!(face > (single ? FLT_MIN : 1e-140) && face < (single ? FLT_MAX / 16 : 1e140)))
            return REFUSE(
                "k over the squared spacing along %c is %g, which is out of range for %s: change the units",
                "xyz"[axis], face, single ? "f32" : "f64");
    }
    return true;
}

/* Makes the points of the floating regions inert. */
static bool drop_floating(solve_system *system)
{
    solve_regions *floating = &system->floating;
    if (!floating->beside_anchored)
        return REFUSE("dropping the isolated regions leaves no point: nothing has a path to a held point, a "
                      "wall or a convective side");
    if (tl_field_fill(floating->kept, SINK_INERT) != TL_OK || tl_field_fill(floating->sums, 1) != TL_OK)
        return false;
    tl_loop *once = tl_solve_once(system);
    tl_loop_add_step(once, system->steps->shift_runs, tl_box_1d(0, floating->run_count),
                     &(shift_runs_arguments){.runs = floating->runs,
                                             .sums = floating->sums,
                                             .kept = floating->kept,
                                             .restore = 1,
                                             .v = system->a.sink});
    const bool dropped =
        tl_solve_run_once(once, 0, NULL, NULL) && tl_solve_wrap_all(system, &system->a.grid, system->a.sink);
    tl_field *const lists[] = {floating->runs,     floating->first_run,  floating->first_group,
                               floating->run_sums, floating->group_sums, floating->sums,
                               floating->kept};
    for (size_t i = 0; i < sizeof lists / sizeof(tl_field *); i++)
        tl_field_destroy(lists[i]);
    *floating = (solve_regions){0};
    return dropped;
}

static bool make_variable(solve_system *system, const tl_problem *problem)
{
    solve_conductivity k = {0};
    const bool made = tl_solve_load_conductivity(system, problem, &k) && make_sink(system, problem, &k) &&
                      check_range(system) && make_faces(system, &k) &&
                      ((is_anchored(system) && !system->has_inert_points) ||
                       find_variable_floating(system, k.fields[0], k.is_array[0]));
    tl_solve_drop_conductivity(&k);
    return made;
}

static bool make_constant(solve_system *system, const tl_problem *problem)
{
    system->a.faces = system->a.sink = system->table;
    if (problem->k.number == 0 && problem->c.number == 0)
        return REFUSE("the grid has no free point: k and c are both 0");
    return check_range(system) && (is_anchored(system) || tl_solve_find_floating(system, NULL));
}

bool tl_solve_discretise(solve_system *system, const tl_problem *problem)
{
    return tl_solve_make_table(system) &&
           (system->variable ? make_variable(system, problem) : make_constant(system, problem)) &&
           (!system->drops_isolated || system->floating.count == 0 || drop_floating(system));
}
