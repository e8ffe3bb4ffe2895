/* The workloads by hand for a CPU: OpenMP loops, compiled with -O3 -march=native and free to use FMA. */
#include "workload.h"

#include <math.h>

/* Where a solver would test a value. A store to this keeps the compiler from dropping the reduction. */
static volatile double tested;

static void add_product(double *restrict sum, const double *restrict factor, const double *restrict other,
                        int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        sum[i] += factor[i] * other[i];
}

static void scale(double *values, double factor, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        values[i] *= factor;
}

int64_t slabs_by_steps(const bench_job *job, double *const *arrays)
{
    double *a = arrays[0], *b = arrays[1], *c = arrays[2];
    const int64_t nx = job->size.x, ny = job->size.y;
    int64_t loops = 0;
    for (int64_t n = 0; n < job->iterations; n++, loops += 2) {
#pragma omp parallel for num_threads(job->threads)
        for (int64_t y = 0; y < ny; y++)
            add_product(a + y * nx, c + y * nx, b + y * nx, nx);
        for (int64_t s = 0; s < 100 && s + 10 < nx; s += 10, loops++) {
#pragma omp parallel for num_threads(job->threads)
            for (int64_t y = 0; y < ny; y++)
                scale(a + y * nx + s, 0.9, 11);
        }
#pragma omp parallel for num_threads(job->threads)
        for (int64_t y = 0; y < ny; y++)
            add_product(b + y * nx, c + y * nx, a + y * nx, nx);
        for (int64_t s = 0; s < 300 && s + 10 < ny; s += 10, loops++) {
#pragma omp parallel for num_threads(job->threads)
            for (int64_t y = s; y <= s + 10; y++)
                scale(b + y * nx, 1.1, nx);
        }
    }
    return loops;
}

int64_t slabs_fused(const bench_job *job, double *const *arrays)
{
    const int64_t nx = job->size.x, ny = job->size.y;
    for (int64_t n = 0; n < job->iterations; n++) {
#pragma omp parallel for num_threads(job->threads)
        for (int64_t y = 0; y < ny; y++) {
            double *a = arrays[0] + y * nx, *b = arrays[1] + y * nx, *c = arrays[2] + y * nx;
            add_product(a, c, b, nx);
            for (int64_t s = 0; s < 100 && s + 10 < nx; s += 10)
                scale(a + s, 0.9, 11);
            add_product(b, c, a, nx);
            for (int64_t s = y > 0 ? (y - 1) / 10 * 10 : 0; s <= y && s < 300 && s + 10 < ny; s += 10)
                scale(b, 1.1, nx);
        }
    }
    return job->iterations;
}

/* `slice` is 0 in 2D. Both it and `check` are constants where this is inlined. */
static inline __attribute__((always_inline)) double
relax_row(double *restrict next, const double *restrict u, int64_t nx, bool solid, int64_t slice, bool check)
{
    double change = 0;
#pragma omp simd reduction(max : change)
    for (int64_t x = 1; x < nx - 1; x++) {
        const double sum = u[x - 1] + u[x + 1] + u[x - nx] + u[x + nx];
        next[x] = solid ? (1.0 / 6) * (sum + u[x - slice] + u[x + slice]) : 0.25 * sum;
        if (check)
            change = fabs(next[x] - u[x]) > change ? fabs(next[x] - u[x]) : change;
    }
    return change;
}

int64_t jacobi_by_hand(const bench_job *job, double *const *arrays)
{
    const int64_t nx = job->size.x, ny = job->size.y, nz = job->size.z, slice = nx * ny;
    for (int64_t n = 0; n < job->iterations; n++) {
        const double *u = arrays[n % 2];
        double *next = arrays[1 - n % 2], change = 0;
        if ((n + 1) % job->check_every == 0) {
#pragma omp parallel for collapse(2) reduction(max : change) num_threads(job->threads)
            for (int64_t z = nz > 1; z < nz - (nz > 1); z++)
                for (int64_t y = 1; y < ny - 1; y++) {
                    const int64_t row = z * slice + y * nx;
                    const double most = nz > 1 ? relax_row(next + row, u + row, nx, true, slice, true)
                                               : relax_row(next + row, u + row, nx, false, 0, true);
                    change = most > change ? most : change;
                }
            tested = change;
        } else if (nz > 1) {
#pragma omp parallel for num_threads(job->threads)
            for (int64_t z = 1; z < nz - 1; z++)
                for (int64_t y = 1; y < ny - 1; y++)
                    relax_row(next + z * slice + y * nx, u + z * slice + y * nx, nx, true, slice, false);
        } else {
#pragma omp parallel for num_threads(job->threads)
            for (int64_t y = 1; y < ny - 1; y++)
                relax_row(next + y * nx, u + y * nx, nx, false, 0, false);
        }
    }
    return job->iterations;
}

/* Three passes an iteration, with each dot product in the pass that makes its vector. */
int64_t cg_by_hand(const bench_job *job, double *const *arrays)
{
    double *restrict u = arrays[0], *restrict r = arrays[1], *restrict p = arrays[2], *restrict q = arrays[3];
    const int64_t nx = job->size.x, ny = job->size.y;
    double rr = (double)((nx - 2) * (ny - 2));
#pragma omp parallel for num_threads(job->threads)
    for (int64_t y = 1; y < ny - 1; y++)
        for (int64_t i = y * nx + 1; i < (y + 1) * nx - 1; i++)
            r[i] = p[i] = 1;
    for (int64_t n = 0; n < job->iterations && rr > 0; n++) {
        double pq = 0, new_rr = 0;
#pragma omp parallel for reduction(+ : pq) num_threads(job->threads)
        for (int64_t y = 1; y < ny - 1; y++) {
#pragma omp simd reduction(+ : pq) simdlen(16)
            for (int64_t i = y * nx + 1; i < (y + 1) * nx - 1; i++) {
                q[i] = 4 * p[i] - (p[i - 1] + p[i + 1] + p[i - nx] + p[i + nx]);
                pq += p[i] * q[i];
            }
        }
        const double alpha = rr / pq;
#pragma omp parallel for simd reduction(+ : new_rr) simdlen(16) num_threads(job->threads)
        for (int64_t i = nx; i < (ny - 1) * nx; i++) {
            r[i] -= alpha * q[i];
            new_rr += r[i] * r[i];
        }
        const double beta = new_rr / rr;
#pragma omp parallel for simd num_threads(job->threads)
        for (int64_t i = nx; i < (ny - 1) * nx; i++) {
            u[i] += alpha * p[i];
            p[i] = r[i] + beta * p[i];
        }
        rr = new_rr;
    }
    return 3 * job->iterations;
}

static int64_t solve_stream_function(const bench_job *job, double *psi, const double *restrict w, double h)
{
    const int64_t nx = job->size.x, ny = job->size.y;
    int64_t loops = 0;
    for (int sweep = 1; sweep <= CAVITY_MOST_SWEEPS; sweep++) {
        for (int colour = 0; colour < 2; colour++, loops++) {
#pragma omp parallel for num_threads(job->threads)
            for (int64_t y = 1; y < ny - 1; y++) {
#pragma omp simd
                for (int64_t i = y * nx + 1 + (1 + y + colour) % 2; i < (y + 1) * nx - 1; i += 2)
                    psi[i] += CAVITY_OMEGA *
                              (0.25 * (psi[i - 1] + psi[i + 1] + psi[i - nx] + psi[i + nx] + h * h * w[i]) -
                               psi[i]);
            }
        }
        if (sweep % CAVITY_CHECK_EVERY != 0)
            continue;
        double defect = 0;
#pragma omp parallel for reduction(max : defect) num_threads(job->threads)
        for (int64_t y = 1; y < ny - 1; y++) {
#pragma omp simd reduction(max : defect)
            for (int64_t i = y * nx + 1; i < (y + 1) * nx - 1; i++) {
                const double here = fabs(
                    0.25 * (psi[i - 1] + psi[i + 1] + psi[i - nx] + psi[i + nx] + h * h * w[i]) - psi[i]);
                defect = here > defect ? here : defect;
            }
        }
        loops++;
        if (defect <= CAVITY_TOLERANCE)
            break;
    }
    return loops;
}

int64_t cavity_by_hand(const bench_job *job, double *const *arrays)
{
    const int64_t nx = job->size.x, ny = job->size.y;
    const double h = 1 / (double)(nx - 1), viscosity = 1 / CAVITY_REYNOLDS;
    double *psi = arrays[0];
    int64_t loops = 0;
    for (int64_t n = 0; n < job->iterations; n++) {
        double *restrict w = arrays[1 + n % 2], *restrict next = arrays[2 - n % 2], most = 0;
        for (int64_t x = 1; x < nx - 1; x++) {
            w[x] = -2 * psi[nx + x] / (h * h);
            w[(ny - 1) * nx + x] = -2 * (psi[(ny - 2) * nx + x] + h) / (h * h);
        }
#pragma omp parallel for reduction(max : most) num_threads(job->threads)
        for (int64_t y = 1; y < ny - 1; y++) {
            w[y * nx] = -2 * psi[y * nx + 1] / (h * h);
            w[(y + 1) * nx - 1] = -2 * psi[(y + 1) * nx - 2] / (h * h);
#pragma omp simd reduction(max : most)
            for (int64_t i = y * nx + 1; i < (y + 1) * nx - 1; i++) {
                const double speed = fabs(psi[i + nx] - psi[i - nx]) + fabs(psi[i + 1] - psi[i - 1]);
                most = speed > most ? speed : most;
            }
        }
        const double dt = fmin(0.2 * h * h / viscosity, 0.5 * h / (1 + most / (2 * h)));
#pragma omp parallel for num_threads(job->threads)
        for (int64_t y = 1; y < ny - 1; y++) {
#pragma omp simd
            for (int64_t i = y * nx + 1; i < (y + 1) * nx - 1; i++) {
                const double carried = (psi[i + nx] - psi[i - nx]) * (w[i + 1] - w[i - 1]) -
                                       (psi[i + 1] - psi[i - 1]) * (w[i + nx] - w[i - nx]);
                next[i] = w[i] + dt / (h * h) *
                                     (viscosity * (w[i - 1] + w[i + 1] + w[i - nx] + w[i + nx] - 4 * w[i]) -
                                      0.25 * carried);
            }
        }
        loops += 2 + solve_stream_function(job, psi, next, h);
    }
    return loops;
}

static void stress_row(double *const *arrays, int64_t first, int64_t nx)
{
    double *restrict p = arrays[STOKES_P], *restrict txx = arrays[STOKES_TXX],
                     *restrict tyy = arrays[STOKES_TYY], *restrict txy = arrays[STOKES_TXY];
    const double *vx = arrays[STOKES_VX], *vy = arrays[STOKES_VY], *keep = arrays[STOKES_KEEP];
#pragma omp simd
    for (int64_t i = first + 1; i < first + nx - 1; i++) {
        const double xx = vx[i + 1] - vx[i], yy = vy[i + nx] - vy[i];
        p[i] -= 0.5 * STOKES_MODULUS * (xx + yy);
        txx[i] = keep[i] * (txx[i] + 2 * STOKES_MODULUS * xx);
        tyy[i] = keep[i] * (tyy[i] + 2 * STOKES_MODULUS * yy);
        txy[i] = keep[i] * (txy[i] + STOKES_MODULUS * ((vx[i] - vx[i - nx]) + (vy[i] - vy[i - 1])));
    }
}

static inline __attribute__((always_inline)) double momentum_row(double *const *arrays, int64_t first,
                                                                 int64_t nx, bool check)
{
    double *restrict vx = arrays[STOKES_VX], *restrict vy = arrays[STOKES_VY], residual = 0;
    const double *p = arrays[STOKES_P], *txx = arrays[STOKES_TXX], *tyy = arrays[STOKES_TYY],
                 *txy = arrays[STOKES_TXY], *weight = arrays[STOKES_WEIGHT];
#pragma omp simd reduction(max : residual)
    for (int64_t i = first + 1; i < first + nx - 1; i++) {
        const double along_x = (txx[i] - txx[i - 1]) - (p[i] - p[i - 1]) + (txy[i + nx] - txy[i]);
        const double along_y =
            (tyy[i] - tyy[i - nx]) - (p[i] - p[i - nx]) + (txy[i + 1] - txy[i]) - weight[i];
        vx[i] += STOKES_STEP * along_x;
        vy[i] += STOKES_STEP * along_y;
        if (check)
            residual = fabs(along_x) + fabs(along_y) > residual ? fabs(along_x) + fabs(along_y) : residual;
    }
    return residual;
}

/* Two passes an iteration: all stresses, and then both velocities, with the residual only at a check. */
int64_t stokes_by_hand(const bench_job *job, double *const *arrays)
{
    const int64_t nx = job->size.x, ny = job->size.y;
    for (int64_t n = 0; n < job->iterations; n++) {
        const bool check = (n + 1) % job->check_every == 0;
        double residual = 0;
#pragma omp parallel num_threads(job->threads)
        {
#pragma omp for
            for (int64_t y = 1; y < ny - 1; y++)
                stress_row(arrays, y * nx, nx);
#pragma omp for reduction(max : residual) nowait
            for (int64_t y = 1; y < ny - 1; y++) {
                const double most =
                    check ? momentum_row(arrays, y * nx, nx, true) : momentum_row(arrays, y * nx, nx, false);
                residual = most > residual ? most : residual;
            }
        }
        tested = residual;
    }
    return 2 * job->iterations;
}

void copy_by_hand(double *to, const double *from, int64_t count, int threads)
{
#pragma omp parallel for simd num_threads(threads)
    for (int64_t i = 0; i < count; i++)
        to[i] = from[i];
}
