/* Problems for the solvers' tests, and the discrete equation written a second time, plainly, to check them
 * by. */
#ifndef TESTS_SOLVE_CASES_H
#define TESTS_SOLVE_CASES_H

#include "fixtures.h"

#include <tailloop/solve.h>

typedef struct solve_case {
    tl_problem problem;
    tl_boundary sides[6];
    tl_solve_options options;
    tl_values f, guess; /* arrays are doubles here, whatever the precision */
    int64_t count;
} solve_case;

typedef struct solution {
    tl_solve_result result;
    tl_balance balance;
    double *u;
} solution;

#define FOR_EACH_METHOD(method) for (tl_method method = 0; tl_method_name(method); (method)++)

/* k = 1, spacing 1 and f = 1, with one kind of side all round; z = 0 for 2D. It lives in scratch memory. */
solve_case *new_case(tl_context *context, int64_t x, int64_t y, int64_t z, tl_boundary_kind kind);
void set_side(solve_case *test, tl_side side, tl_boundary_kind kind, double value);
void position_of(const solve_case *test, int64_t p, int64_t at[3]);
/* Log-uniform from 1 to 1000, in blocks of 8 points that start `shift` points early. */
double *random_blocks(const solve_case *test, int64_t shift);
/* Any sides, spacing and small size, with or without arrays for k, c, f and the held points. */
solve_case *random_case(tl_context *context, uint64_t seed);

/* NULL if the problem, f or the guess is refused. */
tl_solver *solver_for(const solve_case *test);
solution run_solver(const solve_case *test, tl_solver *solver);
solution solve(const solve_case *test);
/* The status of the first call that fails on the way to a solution. */
tl_status try_to_solve(const solve_case *test);

/* The residual as the stop rule defines it. */
double residual_of(const solve_case *test, const double *u);
double largest_difference(const solve_case *test, const double *one, const double *other);

#define CHECK_BELOW(actual, bound) check_below(HERE, #actual, actual, bound)
bool check_below(const char *file, int line, const char *what, double actual, double bound);

#endif
