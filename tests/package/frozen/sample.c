/* A k for one axis, dropping what is isolated, transport, and the choice of the default stop. */
#include <math.h>
#include <stdio.h>
#include <tailloop/solve.h>

int main(void)
{
    const double k[] = {1, 1, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0}, kx[] = {1, 1e9, 1e9, 1, 0, 0, 0, 0, 0, 1, 0, 0};
    const tl_boundary sides[] = {
        {TL_ALL_SIDES, TL_INSULATED, 0, 0}, {TL_X0, TL_WALL, 1, 0}, {TL_X1, TL_WALL, 0, 0}};
    const tl_problem problem = {.size = sizeof problem,
                                .points = {4, 3},
                                .spacing = {1, 1},
                                .k.array = k,
                                .boundaries = sides,
                                .boundary_count = 3,
                                .k_along = {&(tl_values){.array = kx}},
                                .drop_isolated = true};
    const tl_solve_options options = {
        .size = sizeof options, .engine = TL_ENGINE_CPU, .residual_only = false};
    tl_solve_result result = {.size = sizeof result};
    tl_transport transport = {.size = sizeof transport};
    tl_solver *solver = tl_solver_create(&problem, &options);
    const bool ran =
        solver && tl_solver_run(solver, &result) == TL_OK && tl_solver_transport(solver, &transport) == TL_OK;
    tl_solver_destroy(solver);
    printf("%s: effective k %g, tortuosity %g\n", ran ? "ran" : tl_error(), transport.effective_k,
           transport.tortuosity);
    return !(ran && result.contrast == 1e9 && !result.error_may_be_large && transport.axis == 0 &&
             transport.percolates && fabs(transport.effective_k - 2.0 / 3) < 1e-6 &&
             transport.conducting_fraction == 5.0 / 12);
}
