#include "conductivity.h"

#include "fields.h"
#include "sides.h"
#include "values.h"

tl_field *tl_solve_coefficient(solve_system *system, const char *name, tl_values values)
{
    if (!values.array)
        return tl_solve_check_number(system, name, values.number, 0)
                   ? tl_solve_row(system, system->options.precision, values.number)
                   : NULL;
    tl_field *field = tl_solve_grid_field(system, &system->a.grid, 1);
    return field && tl_solve_load(system, name, tl_field_view(field, tl_solve_whole(system)), values, 0)
               ? field
               : NULL;
}

/* Regions are told apart by their points, so a point conducts along all axes or along none. */
static bool survey(solve_system *system, solve_conductivity *k, int axis)
{
    enum { TOTAL, CONDUCTING, UNLIKE, WEAKEST, MOST, FINDINGS };
    const int64_t *count = system->a.grid.count;
    const double points = (double)count[0] * (double)count[1] * (double)count[2];
    tl_loop *once = tl_solve_once(system);
    tl_scalar *scalars[FINDINGS];
    double found[FINDINGS];
    for (int i = 0; i < FINDINGS; i++)
        scalars[i] = tl_loop_scalar(once, 0);
    tl_loop_add_step(once, system->steps->survey, tl_solve_inside(&system->a.grid),
                     &(survey_arguments){.k = k->fields[axis],
                                         .k_is_array = k->is_array[axis],
                                         .other = k->fields[0],
                                         .other_is_array = k->is_array[0],
                                         .total = scalars[TOTAL],
                                         .conducting = scalars[CONDUCTING],
                                         .unlike = scalars[UNLIKE],
                                         .weakest = scalars[WEAKEST],
                                         .most = scalars[MOST]});
    if (!tl_solve_run_once(once, FINDINGS, scalars, found))
        return false;
    k->weakest = fmin(k->weakest, found[WEAKEST]);
    system->most_k = fmax(system->most_k, found[MOST]);
    system->mean_k[axis] = found[TOTAL] / points;
    system->conducting_fraction = found[CONDUCTING] / points;
    system->has_inert_points = found[CONDUCTING] < points;
    return found[UNLIKE] == 0 ||
           REFUSE(
               "at %.0f point(s) k is 0 along one of x and %c but not along the other: give it a small value "
               "there instead",
               found[UNLIKE], "xyz"[axis]);
}

bool tl_solve_load_conductivity(solve_system *system, const tl_problem *problem, solve_conductivity *k)
{
    static const char *const names[] = {"kx", "ky", "kz"};
    k->weakest = HUGE_VAL;
    system->most_k = 0;
    for (int axis = 0, common = -1; axis < (system->a.grid.axes == 3 ? 3 : 2); axis++) {
        const tl_values *own = problem->k_along[axis], values = own ? *own : problem->k;
        k->is_array[axis] = values.array != NULL;
        if (!own && common >= 0) {
            k->fields[axis] = k->fields[common];
            system->mean_k[axis] = system->mean_k[common];
            continue;
        }
        common = own ? common : axis;
        k->fields[axis] = tl_solve_coefficient(system, own ? names[axis] : "k", values);
        if (!k->fields[axis] || !survey(system, k, axis) ||
            (values.array && !tl_solve_wrap_all(system, &system->a.grid, k->fields[axis])))
            return false;
    }
    return true;
}

void tl_solve_drop_conductivity(solve_conductivity *k)
{
    for (int axis = 0; axis < 3; axis++)
        tl_field_destroy(k->fields[axis]);
}
