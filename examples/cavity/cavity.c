/* Nested loops: the lid-driven cavity at Re = 100.
 *     cavity [ENGINE [CELLS]]          runs to the steady state and compares it with a published table
 *     cavity ENGINE CELLS TIME_STEPS   runs that long and compares with the serial engine */
#include "../example.h"
#include "cavity_loop.h"

/* Returns u, ghost cells included. */
static double *run(tl_engine engine, int n, int time_steps)
{
    tl_context *context = open_context(engine);
    const cavity flow = cavity_create(context, n, 100);
    const tl_test steady[] = {{.scalar = flow.u_rate, .atol = 2e-3}, {.scalar = flow.v_rate, .atol = 2e-3}};
    if (time_steps)
        tl_loop_repeat(flow.loop, time_steps);
    else
        tl_loop_until_all(flow.loop, steady, 2, (tl_stop){0});

    tl_result outer, inner;
    double time;
    check(tl_run(flow.loop, &outer));
    check(tl_loop_result(flow.pressure_loop, &inner));
    check(tl_scalar_get(flow.time, &time));
    printf("%s: %s at t = %.4f: %lld time steps, %lld pressure sweeps, %lld solves capped, %.3g s, host "
           "launches: %lld\n",
           tl_engine_name(engine), tl_reason_name(outer.reason), time, (long long)outer.iterations,
           (long long)inner.total_iterations, (long long)inner.failed_entries, outer.seconds,
           (long long)outer.host_launches);

    const size_t points = (size_t)(n + 2) * (size_t)(n + 2);
    double *u = allocate(points, sizeof(double));
    check(tl_field_download(flow.u, u, points * sizeof(double)));
    tl_context_destroy(context);
    return u;
}

/* u on the vertical centre line, from Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982), table I. */
static int compare_with_table(const double *u, int n)
{
    static const double table[][2] = {{0.0547, -0.03717}, {0.1719, -0.10150}, {0.2813, -0.15662},
                                      {0.4531, -0.21090}, {0.5000, -0.20581}, {0.6172, -0.13641},
                                      {0.7344, 0.00332},  {0.8516, 0.23151},  {0.9531, 0.68717}};
    bool close = true;
    printf("     y         u  published\n");
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        const double row = table[i][0] * n + 0.5, weight = row - floor(row);
        const double *below = u + (int)row * (n + 2), *above = below + n + 2;
        /* For an odd n the line lies between two faces. */
        const int west = n / 2, east = (n + 1) / 2;
        const double found =
            0.5 * ((1 - weight) * (below[west] + below[east]) + weight * (above[west] + above[east]));
        printf("%.4f  %8.5f   %8.5f\n", table[i][0], found, table[i][1]);
        close = close && fabs(found - table[i][1]) <= 0.01;
    }
    return verdict(close, "within 0.01 of the table");
}

static int compare_with_serial(const double *u, int n, int time_steps)
{
    double *reference = run(TL_ENGINE_SERIAL, n, time_steps);
    const bool same = memcmp(u, reference, (size_t)(n + 2) * (size_t)(n + 2) * sizeof(double)) == 0;
    free(reference);
    return verdict(same, "the bits of the serial engine");
}

int main(int argc, char **argv)
{
    const int n = number_argument(argc, argv, 2, 4, 128), time_steps = number_argument(argc, argv, 3, 1, 0);
    double *u = run(engine_argument(argc, argv, TL_ENGINE_AUTO), n, time_steps);
    const int status = time_steps ? compare_with_serial(u, n, time_steps) : compare_with_table(u, n);
    free(u);
    return status;
}
