/* The cavity by hand for a GPU. The time step stays on the device; only the inner solve's defect comes back.
 */
#include "gpu_work.cuh"

/* Places in the scalars. The greatest speed has one for even steps and one for odd. */
enum { DEFECT = 0, SPEED = 1 };

/* One pass sets the walls' vorticity by Thom's formula, and finds the greatest speed. */
static __global__ void walls_and_speed(double *__restrict__ w, const double *__restrict__ psi, int nx, int ny,
                                       double h, double *most)
{
    const int x = THREAD_X, y = THREAD_Y, i = y * nx + x;
    double speed = 0;
    if (IS_INNER) {
        speed = fabs(psi[i + nx] - psi[i - nx]) + fabs(psi[i + 1] - psi[i - 1]);
        if (x == 1)
            w[i - 1] = -2 * psi[i] / (h * h);
        if (x == nx - 2)
            w[i + 1] = -2 * psi[i] / (h * h);
        if (y == 1)
            w[i - nx] = -2 * psi[i] / (h * h);
        if (y == ny - 2)
            w[i + nx] = -2 * (psi[i] + h) / (h * h);
    }
    max_over_block(most, speed);
}

static __global__ void transport(double *__restrict__ next, const double *__restrict__ w,
                                 const double *__restrict__ psi, int nx, int ny, double h, const double *most,
                                 double *next_most)
{
    const int i = THREAD_Y * nx + THREAD_X;
    if (i == 0)
        *next_most = 0;
    if (!IS_INNER)
        return;
    const double viscosity = 1 / CAVITY_REYNOLDS;
    const double dt = fmin(0.2 * h * h / viscosity, 0.5 * h / (1 + *most / (2 * h)));
    const double carried = (psi[i + nx] - psi[i - nx]) * (w[i + 1] - w[i - 1]) -
                           (psi[i + 1] - psi[i - 1]) * (w[i + nx] - w[i - nx]);
    const double spread = w[i - 1] + w[i + 1] + w[i - nx] + w[i + nx] - 4 * w[i];
    next[i] = w[i] + dt / (h * h) * (viscosity * spread - 0.25 * carried);
}

static __device__ double defect_at(const double *psi, const double *w, int i, int nx, double h)
{
    return 0.25 * (psi[i - 1] + psi[i + 1] + psi[i - nx] + psi[i + nx] + h * h * w[i]) - psi[i];
}

/* A thread for each point of one colour. */
static __global__ void overrelax(double *psi, const double *__restrict__ w, int nx, int ny, double h,
                                 int colour, double *defect)
{
    const int y = THREAD_Y, x = 2 * THREAD_X + (y + colour) % 2;
    if (x == 0 && y == 0)
        *defect = 0;
    if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1)
        psi[y * nx + x] += CAVITY_OMEGA * defect_at(psi, w, y * nx + x, nx, h);
}

static __global__ void find_defect(const double *__restrict__ psi, const double *__restrict__ w, int nx,
                                   int ny, double h, double *defect)
{
    max_over_block(defect, IS_INNER ? fabs(defect_at(psi, w, THREAD_Y * nx + THREAD_X, nx, h)) : 0);
}

static void time_step(gpu_work *work, int64_t n)
{
    const int nx = (int)work->job.size.x, ny = (int)work->job.size.y;
    const double h = 1.0 / (nx - 1);
    double *psi = work->arrays[0], *w = work->arrays[1 + n % 2], *next = work->arrays[2 - n % 2];
    double *most = work->scalars + SPEED;
    launch(work, TL_HOST_ADDRESS(walls_and_speed), OVER(nx, ny, 1), w, psi, nx, ny, h, most + n % 2);
    launch(work, TL_HOST_ADDRESS(transport), OVER(nx, ny, 1), next, w, psi, nx, ny, h, most + n % 2,
           most + 1 - n % 2);
}

static void sweep(gpu_work *work, int64_t n)
{
    const int nx = (int)work->job.size.x, ny = (int)work->job.size.y;
    const double h = 1.0 / (nx - 1);
    double *psi = work->arrays[0], *w = work->arrays[2 - n / CAVITY_CHECK_EVERY % 2];
    for (int colour = 0; colour < 2; colour++)
        launch(work, TL_HOST_ADDRESS(overrelax), OVER((nx + 1) / 2, ny, 1), psi, w, nx, ny, h, colour,
               work->scalars + DEFECT);
    if ((n + 1) % CAVITY_CHECK_EVERY == 0)
        launch(work, TL_HOST_ADDRESS(find_defect), OVER(nx, ny, 1), psi, w, nx, ny, h,
               work->scalars + DEFECT);
}

const gpu_loop *gpu_cavity_loop()
{
    static const gpu_inner_loop solve = {sweep, CAVITY_CHECK_EVERY, CAVITY_MOST_SWEEPS, CAVITY_TOLERANCE};
    static const gpu_loop loop = {&cavity_workload, NULL, time_step, NULL, &solve, NULL};
    return &loop;
}
