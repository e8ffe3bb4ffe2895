/* A solver with no steps of the user's: between walls at 1 and 0, u falls in a straight line. */
#include <math.h>
#include <stdio.h>
#include <tailloop/solve.h>

enum { WIDTH = 40, HEIGHT = 23 };

int main(void)
{
    const tl_boundary sides[] = {{.side = TL_ALL_SIDES, .kind = TL_INSULATED},
                                 {.side = TL_X0, .kind = TL_WALL, .value = 1},
                                 {.side = TL_X1, .kind = TL_WALL, .value = 0}};
    const tl_problem problem = {.size = sizeof problem,
                                .points = {WIDTH, HEIGHT},
                                .spacing = {1, 1},
                                .k.number = 3,
                                .boundaries = sides,
                                .boundary_count = 3};
    static double u[HEIGHT][WIDTH];
    tl_solve_result result = {.size = sizeof result};
    tl_solver *solver = tl_solver_create(&problem, NULL);
    if (!solver || tl_solver_run(solver, &result) != TL_OK || tl_solver_get_solution(solver, u) != TL_OK) {
        fprintf(stderr, "%s\n", tl_error());
        return 1;
    }
    tl_solver_destroy(solver);

    int wrong = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            wrong += !(fabs(u[y][x] - (1 - (x + 0.5) / WIDTH)) < 1e-6);
    printf("%s, with %d points off the line\n", tl_solve_reason_name(result.reason), wrong);
    return result.reason != TL_SOLVE_CONVERGED || wrong != 0;
}
