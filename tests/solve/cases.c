#include "cases.h"

solve_case *new_case(tl_context *context, int64_t x, int64_t y, int64_t z, tl_boundary_kind kind)
{
    solve_case *test = scratch(sizeof *test);
    test->problem = (tl_problem){.size = sizeof(tl_problem),
                                 .points = {x, y, z},
                                 .spacing = {1, 1, 1},
                                 .k.number = 1,
                                 .boundaries = test->sides,
                                 .boundary_count = z ? 6 : 4};
    for (int side = 0; side < 6; side++)
        set_side(test, (tl_side)side, kind, 0);
    test->options = (tl_solve_options){.size = sizeof(tl_solve_options), .context = context};
    test->f.number = 1;
    test->count = x * y * (z ? z : 1);
    return test;
}

void set_side(solve_case *test, tl_side side, tl_boundary_kind kind, double value)
{
    test->sides[side] = (tl_boundary){side, kind, value, .transfer = 3};
}

void position_of(const solve_case *test, int64_t p, int64_t at[3])
{
    const int64_t *points = test->problem.points;
    at[0] = p % points[0];
    at[1] = p / points[0] % points[1];
    at[2] = p / points[0] / points[1];
}

double *random_blocks(const solve_case *test, int64_t shift)
{
    const int64_t across = test->problem.points[0] / 8 + 2, down = test->problem.points[1] / 8 + 2;
    const int64_t blocks = across * down * (test->problem.points[2] / 8 + 2);
    double *block = random_array(blocks, 5), *k = constant_array(test->count, 0);
    for (int64_t i = 0; i < blocks; i++)
        block[i] = pow(1000, block[i]);
    for (int64_t p = 0, at[3]; p < test->count; p++) {
        position_of(test, p, at);
        k[p] = block[(at[0] + shift) / 8 + across * ((at[1] + shift) / 8 + down * ((at[2] + shift) / 8))];
    }
    return k;
}

solve_case *random_case(tl_context *context, uint64_t seed)
{
    static const int64_t sizes[] = {1, 2, 3, 4, 5, 7, 8, 11};
    uint64_t state = seed;
    const bool solid = next_random(&state) % 2;
    tl_boundary_kind kinds[6];
    int64_t n[3];
    for (size_t axis = 0; axis < 3; axis++) {
        kinds[2 * axis] = (tl_boundary_kind)(next_random(&state) % 8);
        kinds[2 * axis + 1] = (tl_boundary_kind)(next_random(&state) % 6);
        if (kinds[2 * axis] >= TL_PERIODIC)
            kinds[2 * axis] = kinds[2 * axis + 1] = TL_PERIODIC;
        n[axis] = sizes[next_random(&state) % 8] + (kinds[2 * axis] <= TL_FIXED_AT) +
                  (kinds[2 * axis + 1] <= TL_FIXED_AT);
    }
    solve_case *test = new_case(context, n[0] + 2, n[1], solid ? n[2] : 0, TL_FIXED);
    for (int side = 0; side < 6; side++) {
        set_side(test, (tl_side)side, kinds[side], random_fraction(&state));
        test->problem.spacing[side / 2] = 0.5 + random_fraction(&state);
    }
    test->guess.array = random_array(test->count, seed + 1);
    test->problem.c.number = 0.05;
    if (next_random(&state) % 2)
        test->f.array = random_array(test->count, seed + 2);
    if (next_random(&state) % 2)
        return test;
    double *k = random_array(test->count, seed + 3);
    uint8_t *fixed = scratch((size_t)test->count);
    for (int64_t p = 0; p < test->count; p++) {
        k[p] = k[p] < 0.1 ? 0 : pow(10, k[p]);
        fixed[p] = p % 7 == 5;
    }
    test->problem.k.array = k;
    test->problem.fixed = next_random(&state) % 2 ? fixed : NULL;
    if (next_random(&state) % 2)
        test->problem.c.array = random_array(test->count, seed + 4);
    return test;
}

static tl_values in_precision(const solve_case *test, tl_values values)
{
    if (!values.array || test->options.precision != TL_F32)
        return values;
    float *narrow = scratch((size_t)test->count * sizeof *narrow);
    for (int64_t p = 0; p < test->count; p++)
        narrow[p] = (float)((const double *)values.array)[p];
    return (tl_values){.array = narrow};
}

tl_solver *solver_for(const solve_case *test)
{
    tl_problem problem = test->problem;
    problem.k = in_precision(test, problem.k);
    problem.c = in_precision(test, problem.c);
    tl_solver *solver = tl_solver_create(&problem, &test->options);
    if (solver && tl_solver_set_rhs(solver, in_precision(test, test->f)) == TL_OK &&
        tl_solver_set_guess(solver, in_precision(test, test->guess)) == TL_OK)
        return solver;
    tl_solver_destroy(solver);
    return NULL;
}

solution run_solver(const solve_case *test, tl_solver *solver)
{
    solution found = {.result.size = sizeof found.result, .balance.size = sizeof found.balance};
    found.u = constant_array(test->count, NAN);
    if (!CHECK_OK(status_of(solver)) || !CHECK_OK(tl_solver_run(solver, &found.result)))
        return found;
    CHECK_OK(tl_solver_balance(solver, &found.balance));
    const bool single = test->options.precision == TL_F32;
    float *narrow = single ? scratch((size_t)test->count * sizeof *narrow) : NULL;
    CHECK_OK(tl_solver_get_solution(solver, single ? (void *)narrow : found.u));
    for (int64_t p = 0; single && p < test->count; p++)
        found.u[p] = narrow[p];
    return found;
}

solution solve(const solve_case *test)
{
    tl_solver *solver = solver_for(test);
    const solution found = run_solver(test, solver);
    tl_solver_destroy(solver);
    return found;
}

tl_status try_to_solve(const solve_case *test)
{
    tl_solver *solver = solver_for(test);
    const tl_status status = solver ? tl_solver_run(solver, NULL) : tl_error_status();
    tl_solver_destroy(solver);
    return status;
}

static double at_point(tl_values values, int64_t p)
{
    return values.array ? ((const double *)values.array)[p] : values.number;
}

static bool is_free(const solve_case *test, int64_t p)
{
    int64_t at[3];
    position_of(test, p, at);
    for (size_t side = 0; side < test->problem.boundary_count; side++)
        if (test->sides[side].kind <= TL_FIXED_AT &&
            at[side / 2] == (side % 2 ? test->problem.points[side / 2] - 1 : 0))
            return false;
    return !(test->problem.fixed && test->problem.fixed[p]) &&
           (at_point(test->problem.k, p) > 0 || at_point(test->problem.c, p) > 0);
}

static double residual_at(const solve_case *test, const double *u, int64_t p)
{
    const tl_problem *problem = &test->problem;
    const int64_t stride[3] = {1, problem->points[0], problem->points[0] * problem->points[1]};
    const double k = at_point(problem->k, p);
    double r = at_point(test->f, p) - at_point(problem->c, p) * u[p];
    int64_t at[3];
    position_of(test, p, at);
    for (size_t side = 0; side < problem->boundary_count; side++) {
        const size_t axis = side / 2;
        const tl_boundary *beyond = &test->sides[side];
        const int64_t n = problem->points[axis], to = at[axis] + (side % 2 ? 1 : -1);
        const double h = problem->spacing[axis];
        if ((to >= 0 && to < n) || beyond->kind == TL_PERIODIC) {
            const int64_t q = p + ((to + n) % n - at[axis]) * stride[axis];
            const double other = at_point(problem->k, q);
            r += k > 0 && other > 0 ? 2 * k * other / (k + other) / (h * h) * (u[q] - u[p]) : 0;
        } else if (beyond->kind == TL_WALL) {
            r += 2 * k / (h * h) * (beyond->value - u[p]);
        } else if (beyond->kind == TL_CONVECTIVE && k > 0) {
            r += (beyond->value - u[p]) / (h * (h / (2 * k) + 1 / beyond->transfer));
        } else if (beyond->kind == TL_FLUX) {
            r += beyond->value / h;
        }
    }
    return r;
}

double residual_of(const solve_case *test, const double *u)
{
    double *zero = constant_array(test->count, 0), *one = constant_array(test->count, 1);
    double *first = constant_array(test->count, 0);
    for (int64_t p = 0; p < test->count; p++) {
        first[p] = at_point(test->guess, p);
        if (!is_free(test, p))
            zero[p] = one[p] = first[p] = u[p];
    }
    double rr = 0, first_rr = 0, bb = 0, bs = 0, ss = 0;
    for (int64_t p = 0; p < test->count; p++) {
        if (!is_free(test, p))
            continue;
        const double r = residual_at(test, u, p), b = residual_at(test, zero, p),
                     s = b - residual_at(test, one, p);
        rr += r * r;
        first_rr += pow(residual_at(test, first, p), 2);
        bb += b * b;
        bs += b * s;
        ss += s * s;
    }
    const double flat = ss > 0 ? bb - bs * bs / ss : bb;
    return sqrt(rr / (flat > 1e-13 * bb ? flat : first_rr));
}

double largest_difference(const solve_case *test, const double *one, const double *other)
{
    double largest = 0;
    for (int64_t p = 0; p < test->count; p++)
        largest = tl_max(largest, fabs(one[p] - other[p]));
    return largest;
}

bool check_below(const char *file, int line, const char *what, double actual, double bound)
{
    return actual <= bound || shim_fail(file, line, "%s is %g, which is not at most %g", what, actual, bound);
}
