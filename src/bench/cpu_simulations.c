/* More workloads by hand for a CPU, compiled as cpu_baselines.c is. They wrap indices, and have no ghosts. */
#include "workload.h"

#include <math.h>
#include <stdlib.h>

#define INLINED static inline __attribute__((always_inline))

static volatile double tested;

/* The rows around one: before and after it along y, and along z. */
typedef struct around {
    const double *rows[4];
} around;

INLINED double gain_at(const double *u, around near, int64_t x, double sides, double t, bool solid)
{
    const double ring = sides + near.rows[0][x] + near.rows[1][x];
    return 0.125 * (solid ? ring + near.rows[2][x] + near.rows[3][x] - 6 * u[x] : ring - 4 * u[x]) + t;
}

INLINED double diffuse_row(double *restrict next, const double *restrict u, around near, int64_t nx, double t,
                           bool wraps, bool solid, bool check)
{
    const double first = gain_at(u, near, 0, (wraps ? u[nx - 1] : 0) + u[1], t, solid);
    const double last = gain_at(u, near, nx - 1, u[nx - 2] + (wraps ? u[0] : 0), t, solid);
    double change = fmax(fabs(first), fabs(last));
    next[0] = u[0] + first;
#pragma omp simd reduction(max : change)
    for (int64_t x = 1; x < nx - 1; x++) {
        const double gain = gain_at(u, near, x, u[x - 1] + u[x + 1], t, solid);
        next[x] = u[x] + gain;
        if (check)
            change = fabs(gain) > change ? fabs(gain) : change;
    }
    next[nx - 1] = u[nx - 1] + last;
    return change;
}

static const double *row_beside(const double *row, int64_t at, int64_t step, int64_t count, int64_t stride,
                                const double *outside)
{
    return at + step >= 0 && at + step < count ? row + step * stride
           : outside                           ? outside
                                               : row - step * (count - 1) * stride;
}

/* Of the additions, only time and the periodic axes change the field. */
int64_t diffusion_by_hand(const bench_job *job, double *const *arrays)
{
    const int64_t nx = job->size.x, ny = job->size.y, nz = job->size.z;
    const unsigned wraps = job->additions / ADD_FACES % 8 | job->additions / ADD_PERIODIC;
    double *zeros = calloc((size_t)nx, sizeof *zeros), t = 0;
    for (int64_t n = 0; zeros && n < job->iterations; n++) {
        const bool check = (n + 1) % job->check_every == 0;
        double change = 0;
        t += job->additions & ADD_TIME ? DIFFUSION_STEP : 0;
#pragma omp parallel for reduction(max : change) num_threads(job->threads)
        for (int64_t row = 0; row < ny * nz; row++) {
            const double *u = arrays[n % 2] + row * nx;
            double *next = arrays[1 - n % 2] + row * nx;
            around near;
            for (int side = 0; side < 2; side++) {
                near.rows[side] = row_beside(u, row % ny, 2 * side - 1, ny, nx, wraps & 2 ? NULL : zeros);
                near.rows[2 + side] =
                    row_beside(u, row / ny, 2 * side - 1, nz, nx * ny, wraps & 4 ? NULL : zeros);
            }
            const double most = nz > 1  ? check ? diffuse_row(next, u, near, nx, t, wraps & 1, true, true)
                                                : diffuse_row(next, u, near, nx, t, wraps & 1, true, false)
                                 : check ? diffuse_row(next, u, near, nx, t, wraps & 1, false, true)
                                        : diffuse_row(next, u, near, nx, t, wraps & 1, false, false);
            change = most > change ? most : change;
        }
        tested = change;
    }
    free(zeros);
    return job->iterations;
}

int64_t swing_by_hand(const bench_job *job, double *const *arrays)
{
    double x = 1, v = 0;
    for (int64_t n = 0; n < job->iterations; n++) {
        v -= SWING_STEP * x;
        x += SWING_STEP * v;
        if (!(x * x + v * v > SWING_TOLERANCE))
            break;
    }
    for (int64_t i = 0; i < points_of(job->size); i++)
        arrays[0][i] = x;
    return 0;
}

/* `from[q]` is the row from which direction q arrives, and `left` and `right` are x's neighbours. */
INLINED void collide(double *restrict to, int64_t plane, const double *const from[9], int64_t left, int64_t x,
                     int64_t right)
{
    const double rest = from[0][x], e = from[1][left], n = from[2][x], w = from[3][right], s = from[4][x];
    const double ne = from[5][left], nw = from[6][right], sw = from[7][right], se = from[8][left];
    const double eastward = e + ne + se, westward = w + nw + sw;
    const double density = rest + n + s + eastward + westward, volume = 1 / density;
    const double u = (eastward - westward) * volume, v = ((n + ne + nw) - (s + se + sw)) * volume;
    const double isotropic = 1 - 1.5 * (u * u + v * v), kept = 1 - LATTICE_OMEGA;
    const double straight = LATTICE_OMEGA * density * (1.0 / 9), diagonal = 0.25 * straight;
    const double pulled[] = {e, n, w, s, ne, nw, sw, se},
                 along[] = {u, v, -u, -v, u + v, v - u, -u - v, u - v};
    to[x] = kept * rest + 4 * straight * isotropic;
#pragma GCC unroll 8
    for (int q = 0; q < 8; q++)
        to[(q + 1) * plane + x] =
            kept * pulled[q] + (q < 4 ? straight : diagonal) * (isotropic + along[q] * (3 + 4.5 * along[q]));
}

/* One pass that streams and collides. The first vector of a row is done apart, so that the stores align. */
int64_t lattice_by_hand(const bench_job *job, double *const *arrays)
{
    static const int north[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const int64_t nx = job->size.x, ny = job->size.y, plane = component_stride(job), head = nx > 8 ? 8 : 1;
    for (int64_t n = 0; n < job->iterations; n++) {
#pragma omp parallel for num_threads(job->threads)
        for (int64_t y = 0; y < ny; y++) {
            const double *from[9];
            double *to = arrays[1 - n % 2] + y * nx;
            for (int q = 0; q < 9; q++)
                from[q] = arrays[n % 2] + q * plane + (y - north[q] + ny) % ny * nx;
            for (int64_t x = 0; x < head; x++)
                collide(to, plane, from, x ? x - 1 : nx - 1, x, x + 1);
#pragma GCC ivdep
            for (int64_t x = head; x < nx - 1; x++)
                collide(to, plane, from, x - 1, x, x + 1);
            collide(to, plane, from, nx - 2, nx - 1, 0);
        }
    }
    return job->iterations;
}
