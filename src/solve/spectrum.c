/* The slowest mode of a box with constant k, which sets the parameters of sor and pt. */
#include "build.h"

/* How far beyond the outermost point a straight line reaches the side's value. */
static double reach(const tl_solver *solver, tl_side side)
{
    const double h = solver->spacing[side / 2], face = tl_solve_side_face(solver, side, solver->most_k);
    return face > 0 && !solver->levels->grid.periodic[side / 2] ? solver->most_k / (face * h) : HUGE_VAL;
}

/* The least w for which a sine fits the axis:  w length + atan(w low reach) + atan(w high reach) = pi. */
static double wave_number(const tl_solver *solver, int axis)
{
    const double h = solver->spacing[axis], length = (double)(solver->levels->grid.count[axis] - 1) * h;
    const double low = reach(solver, (tl_side)(2 * axis)), high = reach(solver, (tl_side)(2 * axis + 1));
    if (isinf(low) && isinf(high))
        return 0;
    double below = 0, above = M_PI / (2 * h);
    for (int i = 0; i < 64; i++) {
        const double middle = (below + above) / 2;
        if (middle * length + atan(middle * low) + atan(middle * high) < M_PI)
            below = middle;
        else
            above = middle;
    }
    return below;
}

double tl_solve_least_eigenvalue(const tl_solver *solver)
{
    const solve_grid *grid = &solver->levels->grid;
    double least = solver->least_c, diagonal = solver->least_c, longest = 0;
    for (int axis = 0; axis < grid->axes; axis++) {
        const double h = solver->spacing[axis], face = solver->most_k / (h * h);
        const double half_angle = sin(wave_number(solver, axis) * h / 2);
        least += 4 * face * half_angle * half_angle;
        diagonal += grid->count[axis] > 1 || half_angle > 0 ? 2 * face : 0;
        longest = fmax(longest, (double)grid->count[axis] * h);
    }
    /* With no side to hold it, half a wave fits a box that floats, and about a quarter one held somewhere
     * inside. */
    if (least == 0)
        least = solver->most_k * pow(M_PI / longest, 2) / (solver->floating.count > 0 ? 1 : 4);
    /* Varying k slows the slowest mode, and guessing too low costs less than guessing too high. */
    if (solver->variable)
        least /= 2;
    return least < diagonal ? least / diagonal : 1;
}
