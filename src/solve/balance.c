/* The flow through each side, and how well all flows add up. */
#include "fields.h"
#include "sides.h"
#include "solver.h"

#define BALANCE SOLVE_STRUCT(tl_balance, imbalance)

/* Sums per unit volume. A size is the sum of the magnitudes of a flow's terms. */
enum { HELD, MADE, INNER_SIZE, SIDE_FLOW, SIDE_SIZE = SIDE_FLOW + 6, SUM_COUNT = SIDE_SIZE + 6 };

static bool find_sums(const solve_system *system, double *sums)
{
    const solve_operator *a = &system->a;
    const tl_box inside = tl_solve_inside(&a->grid);
    /* Before a run, or after a new guess, the ghosts do not hold the sides' values yet. */
    tl_loop *once = tl_solve_once(system);
    tl_solve_add_sides(once, system);
    tl_solve_add_wrap(once, system, &a->grid, system->u);
    if (!tl_solve_run_once(once, 0, NULL, NULL))
        return false;

    once = tl_solve_once(system);
    tl_scalar *scalars[SUM_COUNT];
    for (int i = 0; i < SUM_COUNT; i++)
        scalars[i] = tl_loop_scalar(once, 0);
    tl_loop_add_step(once, system->steps->inner_flow, inside,
                     &(inner_flow_arguments){.faces = a->faces,
                                             .sink = a->sink,
                                             .variable = system->variable,
                                             .grid = a->grid,
                                             .u = system->u,
                                             .f = system->f,
                                             .f_is_array = system->f_is_array,
                                             .held = scalars[HELD],
                                             .made = scalars[MADE],
                                             .size = scalars[INNER_SIZE]});
    for (int side = 0; side < 2 * a->grid.axes; side++)
        tl_loop_add_step(once, system->steps->side_flow,
                         tl_solve_layer(inside, side / 2, side % 2 ? a->grid.count[side / 2] : 1),
                         &(side_flow_arguments){.faces = a->faces,
                                                .sink = a->sink,
                                                .variable = system->variable,
                                                .grid = a->grid,
                                                .u = system->u,
                                                .side = side,
                                                .constant_face = tl_solve_side_face(system, (tl_side)side),
                                                .inflow = tl_solve_side_inflow(system, (tl_side)side),
                                                .flow = scalars[SIDE_FLOW + side],
                                                .size = scalars[SIDE_SIZE + side]});
    return tl_solve_run_once(once, SUM_COUNT, scalars, sums);
}

tl_status tl_solver_balance(tl_solver *solver, tl_balance *balance)
{
    if (!solver)
        return tl_solve_no_solver(__func__);
    const solve_system *system = &solver->system;
    const fenv_t callers = tl_solve_enter();
    double sums[SUM_COUNT];
    if (!tl_solve_check_struct(BALANCE, balance) || !find_sums(system, sums))
        return tl_solve_leave(&callers, false);

    const double volume = system->spacing[0] * system->spacing[1] * system->spacing[2];
    tl_balance found = {.fixed_flux = volume * sums[HELD] + 0.0};
    double sum = volume * sums[HELD] + volume * sums[MADE], sizes = volume * sums[INNER_SIZE];
    for (int side = 0; side < 2 * system->a.grid.axes; side++) {
        found.flux[side] = volume * sums[SIDE_FLOW + side] + 0.0;
        sum += found.flux[side];
        /* A layer held at many values may rightly let in as much as it lets out. Beside a single value that
         * is more likely to be error, which must not hide the imbalance. */
        sizes +=
            system->sides[side].kind == TL_FIXED ? volume * sums[SIDE_SIZE + side] : fabs(found.flux[side]);
    }
    /* Where a constant solves the problem and nothing is made, every flow is mere error, and so is their
     * ratio. */
    found.imbalance = sizes == 0 || (solver->is_solved && solver->solved_to_constant) ? 0 : fabs(sum) / sizes;
    /* Nor does anything flow where no path joins the sides that drive it. */
    const int driven = tl_solve_driven_axis(system);
    if (solver->is_solved && driven >= 0 && system->blocked[driven])
        found = (tl_balance){.size = 0};
    tl_solve_write_struct(BALANCE, balance, &found);
    return tl_solve_leave(&callers, true);
}
