/* The flow through each side, and how well all flows add up. */
#include "build.h"

#define COEFFICIENTS_OF(level) \
    .faces = (level)->faces, .sink = (level)->sink, .variable = solver->variable, .grid = (level)->grid

tl_status tl_solver_balance(tl_solver *solver, tl_balance *balance)
{
    if (tl_solve_enter(solver, __func__) != TL_OK)
        return TL_ERROR_ARGUMENT;
    tl_solve_check_struct(solver, "tl_balance", balance, sizeof *balance);
    const solve_level *level = solver->levels;
    const tl_box inside = tl_solve_inside(&level->grid);
    const double volume = solver->spacing[0] * solver->spacing[1] * solver->spacing[2];
    tl_scalar *flow = SCALAR(temporary[0]), *made = SCALAR(temporary[1]), *size = SCALAR(temporary[2]);
    tl_balance found = {.size = sizeof found};
    tl_solve_wrap_all(solver, &level->grid, solver->u, 1);

    ONCE(inner_flow, inside, COEFFICIENTS_OF(level), .u = solver->u, .f = solver->sources[solver->f_is_array],
         .f_is_array = solver->f_is_array, .held = flow, .made = made, .size = size);
    found.fixed_flux = volume * tl_solve_get(solver, flow);
    double sum = found.fixed_flux + volume * tl_solve_get(solver, made),
           sizes = volume * tl_solve_get(solver, size);
    for (int side = 0; side < 2 * level->grid.axes; side++) {
        ONCE(side_flow, tl_solve_layer(inside, side / 2, side % 2 ? level->grid.count[side / 2] : 1),
             COEFFICIENTS_OF(level), .u = solver->u, .side = side,
             .constant_face = tl_solve_side_face(solver, (tl_side)side, solver->most_k),
             .inflow = tl_solve_side_inflow(solver, (tl_side)side), .flow = flow, .size = size);
        found.flux[side] = volume * tl_solve_get(solver, flow) + 0.0;
        sum += found.flux[side];
        /* A layer held at many values may rightly let in as much as it lets out. Beside a single value that
         * is more likely to be error, which must not hide the imbalance. */
        sizes += solver->sides[side].kind == TL_FIXED ? volume * tl_solve_get(solver, size)
                                                      : fabs(found.flux[side]);
    }
    found.fixed_flux += 0.0;
    /* Where a constant solves the problem and nothing is made, every flow is mere error, and so is their
     * ratio. */
    found.imbalance = sizes == 0 || solver->solved_to_constant ? 0 : fabs(sum) / sizes;
    if (!FAILED)
        tl_solve_write_struct(balance, &found, sizeof found);
    return tl_solve_leave(solver);
}
