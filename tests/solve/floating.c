/* Regions with no path to a held value. */
#include "cases.h"

static double mean_of(const double *values, const double *region, double label, int64_t count)
{
    double sum = 0, points = 0;
    for (int64_t p = 0; p < count; p++) {
        sum += region[p] == label ? values[p] : 0;
        points += region[p] == label;
    }
    return sum / points;
}

SCENARIO(a_closed_box_keeps_its_mean_and_loses_the_remainder, ON_CPU | ON_SERIAL)
{
    for (tl_boundary_kind kind = TL_INSULATED; kind <= TL_PERIODIC; kind += 3) {
        solve_case *test = new_case(context, 71, 9, 0, kind);
        const double *all = constant_array(test->count, 0);
        double *f = random_array(test->count, 1), *balanced = constant_array(test->count, 0);
        const double mean = mean_of(f, all, 0, test->count);
        for (int64_t p = 0; p < test->count; p++) {
            balanced[p] = f[p] - mean;
            f[p] = balanced[p] + 1e-7;
        }
        test->guess.array = random_array(test->count, 2);
        for (tl_method method = TL_METHOD_MGCG; method != TL_METHOD_JACOBI; method++) {
            note("kind %d, %s", (int)kind, tl_method_name(method));
            test->options.method = method;
            test->f.array = f;
            const solution found = solve(test);
            test->f.array = balanced;
            CHECK_EQUAL(found.result.reason, TL_SOLVE_CONVERGED);
            CHECK_BELOW(residual_of(test, found.u), 1.001e-8);
            CHECK_BELOW(
                fabs(mean_of(found.u, all, 0, test->count) - mean_of(test->guess.array, all, 0, test->count)),
                1e-12);
        }
        test->options.method = TL_METHOD_JACOBI;
        CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "jacobi", "floating", "mgcg");
    }
}

/* Rows 0 to 2 reach the wall. Above a barrier are a pore that crosses the periodic seam, and a lone point. */
static solve_case *pores(tl_context *context)
{
    solve_case *test = new_case(context, 9, 8, 0, TL_PERIODIC);
    set_side(test, TL_Y0, TL_WALL, 1);
    set_side(test, TL_Y1, TL_INSULATED, 0);
    double *k = constant_array(test->count, 0);
    for (int64_t p = 0; p < test->count; p++)
        k[p] = p / 9 < 3 ? 1 : p / 9 > 3 && (p % 9 < 2 || p % 9 > 6) ? 2 : p == 5 * 9 + 4 ? 3 : 0;
    test->problem.k.array = k;
    test->f.number = 0;
    test->guess.array = random_array(test->count, 3);
    return test;
}

SCENARIO(each_pore_settles_at_its_own_mean, ON_CPU | ON_SERIAL)
{
    solve_case *test = pores(context);
    const double *k = test->problem.k.array, *guess = test->guess.array;
    double *expected = constant_array(test->count, 1);
    for (int64_t p = 0; p < test->count; p++)
        expected[p] = k[p] == 1 ? 1 : k[p] == 2 ? mean_of(guess, k, 2, test->count) : guess[p];
    FOR_EACH_METHOD(method)
    {
        note("%s", tl_method_name(method));
        test->options.method = method;
        const solution found = solve(test);
        CHECK_EQUAL(found.result.reason, TL_SOLVE_CONVERGED);
        CHECK_BELOW(largest_difference(test, found.u, expected), 1e-6);
    }
}

SCENARIO(sources_must_balance_in_each_pore, ON_CPU)
{
    solve_case *test = pores(context);
    double *f = constant_array(test->count, 0);
    test->f.array = f;
    f[4 * 9 + 0] = 1;
    CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "no solution", "x=0, y=4", "sum to 1");
    f[7 * 9 + 8] = -1;
    CHECK_BELOW(residual_of(test, solve(test).u), 1e-8);
    f[3 * 9 + 2] = 5;
    CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "no solution", "x=2, y=3", "both 0");
}

SCENARIO(flux_sides_count_as_sources, ON_CPU)
{
    solve_case *test = new_case(context, 10, 6, 0, TL_INSULATED);
    set_side(test, TL_X1, TL_FLUX, -10.000001);
    const solution found = solve(test);
    CHECK_EQUAL(found.result.reason, TL_SOLVE_CONVERGED);
    CHECK_BELOW(fabs(found.balance.flux[TL_X1] + 60), 1e-5);
    set_side(test, TL_X1, TL_FLUX, -9);
    CHECK_REFUSED(try_to_solve(test), TL_ERROR_ARGUMENT, "no solution", "floats");
}

SCENARIO(a_closed_box_stays_finite_at_the_rounding_floor, ON_CPU)
{
    solve_case *test = new_case(context, 40, 31, 0, TL_INSULATED);
    set_side(test, TL_X0, TL_FLUX, 1);
    set_side(test, TL_X1, TL_FLUX, -1);
    test->problem.k.array = random_blocks(test, 3);
    test->f.number = 0;
    test->options.stop = TL_BY_COUNT;
    test->options.max_iterations = 300;
    CHECK_BELOW(solve(test).result.value, 1e-9);
}
