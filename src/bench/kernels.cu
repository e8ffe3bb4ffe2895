/* Slabs, Jacobi and CG by hand for a GPU, and the three-kernels loop for the library. */
#include "gpu_work.cuh"

#include <tailloop/kernel.cuh>

static __global__ void add_product(double *__restrict__ sum, const double *__restrict__ factor,
                                   const double *__restrict__ other, int count)
{
    if (THREAD_X < count)
        sum[THREAD_X] += factor[THREAD_X] * other[THREAD_X];
}

static __global__ void scale_box(double *corner, int nx, int width, int height, double factor)
{
    if (THREAD_X < width && THREAD_Y < height)
        corner[THREAD_Y * nx + THREAD_X] *= factor;
}

static void slabs(gpu_work *work, int64_t)
{
    double *a = work->arrays[0], *b = work->arrays[1], *c = work->arrays[2];
    const int nx = (int)work->job.size.x, ny = (int)work->job.size.y, count = nx * ny;
    launch(work, TL_HOST_ADDRESS(add_product), blocks_for(count, THREADS), THREADS, a, c, b, count);
    for (int s = 0; s < 100 && s + 10 < nx; s += 10)
        launch(work, TL_HOST_ADDRESS(scale_box), OVER(11, ny, 1), a + s, nx, 11, ny, 0.9);
    launch(work, TL_HOST_ADDRESS(add_product), blocks_for(count, THREADS), THREADS, b, c, a, count);
    for (int s = 0; s < 300 && s + 10 < ny; s += 10)
        launch(work, TL_HOST_ADDRESS(scale_box), OVER(nx, 11, 1), b + (int64_t)s * nx, nx, nx, 11, 1.1);
}

/* Scales a value once for each of the one or two slabs that hold its index. */
static __device__ double in_slabs(double value, double factor, int index, int limit, int size)
{
    for (int s = index > 0 ? (index - 1) / 10 * 10 : 0; s <= index && s < limit && s + 10 < size; s += 10)
        value *= factor;
    return value;
}

static __global__ void all_slabs(double *__restrict__ a, double *__restrict__ b, const double *__restrict__ c,
                                 int nx, int ny)
{
    if (THREAD_X >= nx || THREAD_Y >= ny)
        return;
    const int i = THREAD_Y * nx + THREAD_X;
    a[i] = in_slabs(a[i] + c[i] * b[i], 0.9, THREAD_X, 100, nx);
    b[i] = in_slabs(b[i] + c[i] * a[i], 1.1, THREAD_Y, 300, ny);
}

static void slabs_in_one_kernel(gpu_work *work, int64_t)
{
    const int nx = (int)work->job.size.x, ny = (int)work->job.size.y;
    launch(work, TL_HOST_ADDRESS(all_slabs), OVER(nx, ny, 1), work->arrays[0], work->arrays[1],
           work->arrays[2], nx, ny);
}

template <bool solid, bool check>
static __global__ void relax(double *__restrict__ next, const double *__restrict__ u, int nx, int ny,
                             double *change)
{
    const int64_t slice = (int64_t)nx * ny,
                  i = (solid ? blockIdx.z + 1 : 0) * slice + (int64_t)THREAD_Y * nx + THREAD_X;
    double moved = 0;
    if (THREAD_X > 0 && THREAD_X < nx - 1 && THREAD_Y > 0 && THREAD_Y < ny - 1) {
        const double sum = u[i - 1] + u[i + 1] + u[i - nx] + u[i + nx];
        next[i] = solid ? (1.0 / 6) * (sum + u[i - slice] + u[i + slice]) : 0.25 * sum;
        moved = fabs(next[i] - u[i]);
    }
    if (check)
        max_over_block(change, moved);
}

static void jacobi(gpu_work *work, int64_t n)
{
    static const void *const kernels[2][2] = {
        {TL_HOST_ADDRESS(relax<false, false>), TL_HOST_ADDRESS(relax<false, true>)},
        {TL_HOST_ADDRESS(relax<true, false>), TL_HOST_ADDRESS(relax<true, true>)}};
    const grid size = work->job.size;
    const bool check = (n + 1) % work->job.check_every == 0;
    if (check && work->error == cudaSuccess)
        work->error = cudaMemsetAsync(work->scalars, 0, sizeof(double), work->stream);
    launch(work, kernels[size.z > 1][check], OVER(size.x, size.y, size.z > 1 ? size.z - 2 : 1),
           work->arrays[1 - n % 2], work->arrays[n % 2], (int)size.x, (int)size.y, work->scalars);
}

static __global__ void cg_start(double *r, double *p, int nx, int ny, double *rr)
{
    if (IS_INNER)
        r[THREAD_Y * nx + THREAD_X] = p[THREAD_Y * nx + THREAD_X] = 1;
    add_over_block(rr, IS_INNER);
}

static __global__ void cg_apply(double *__restrict__ q, const double *__restrict__ p, int nx, int ny,
                                double *pq)
{
    const int i = THREAD_Y * nx + THREAD_X;
    if (IS_INNER)
        q[i] = 4 * p[i] - (p[i - 1] + p[i + 1] + p[i - nx] + p[i + nx]);
    add_over_block(pq, IS_INNER ? p[i] * q[i] : 0);
}

/* The dot products rotate through four places, and this clears the next ones: no launch is spent on scalars.
 */
static __global__ void cg_residual(double *__restrict__ r, const double *__restrict__ q, int count,
                                   double *rr, double *pq, int turn)
{
    if (THREAD_X < count)
        r[THREAD_X] -= rr[turn] / pq[turn] * q[THREAD_X];
    add_over_block(&rr[(turn + 1) % 4], THREAD_X < count ? r[THREAD_X] * r[THREAD_X] : 0);
    if (THREAD_X == 0)
        rr[(turn + 2) % 4] = pq[(turn + 1) % 4] = 0;
}

static __global__ void cg_direction(double *__restrict__ u, double *__restrict__ p,
                                    const double *__restrict__ r, int count, const double *rr,
                                    const double *pq, int turn)
{
    if (THREAD_X >= count)
        return;
    u[THREAD_X] += rr[turn] / pq[turn] * p[THREAD_X];
    p[THREAD_X] = r[THREAD_X] + rr[(turn + 1) % 4] / rr[turn] * p[THREAD_X];
}

static void cg_begin(gpu_work *work)
{
    const int nx = (int)work->job.size.x, ny = (int)work->job.size.y;
    launch(work, TL_HOST_ADDRESS(cg_start), OVER(nx, ny, 1), work->arrays[1], work->arrays[2], nx, ny,
           work->scalars);
}

static void cg(gpu_work *work, int64_t n)
{
    double *u = work->arrays[0], *r = work->arrays[1], *p = work->arrays[2], *q = work->arrays[3],
           *rr = work->scalars, *pq = rr + 4;
    const int nx = (int)work->job.size.x, ny = (int)work->job.size.y, count = nx * ny, turn = (int)(n % 4);
    launch(work, TL_HOST_ADDRESS(cg_apply), OVER(nx, ny, 1), q, p, nx, ny, pq + turn);
    launch(work, TL_HOST_ADDRESS(cg_residual), blocks_for(count, THREADS), THREADS, r, q, count, rr, pq,
           turn);
    launch(work, TL_HOST_ADDRESS(cg_direction), blocks_for(count, THREADS), THREADS, u, p, r, count, rr, pq,
           turn);
}

/* Three kernels on different grids. The third counts in the first element of the second array, and decides.
 */
__global__ void bench_halve(double *values, int count)
{
    if (THREAD_X < count)
        values[THREAD_X] *= 0.5;
}

__global__ void bench_mix(double *values, const double *others, int pairs)
{
    if (THREAD_X < pairs)
        values[2 * (int64_t)THREAD_X] += others[THREAD_X];
}

__global__ void bench_decide(double *counter, double iterations, int *done)
{
    *counter += 1;
    if (*counter >= iterations)
        *done = 1;
}

TL_KERNEL(bench_halve);
TL_KERNEL(bench_mix);
TL_KERNEL(bench_decide);

static void three_kernels(gpu_work *work, int64_t)
{
    const int count = (int)points_of(work->job.size);
    launch(work, TL_HOST_ADDRESS(bench_halve), blocks_for(count, THREADS), THREADS, work->arrays[0], count);
    launch(work, TL_HOST_ADDRESS(bench_mix), blocks_for(count / 2, 64), 64, work->arrays[0], work->arrays[1],
           count / 2);
    launch(work, TL_HOST_ADDRESS(bench_decide), 1, 1, work->arrays[1], (double)work->job.iterations,
           (int *)work->scalars);
}

void describe_three_kernels(const bench_job *job, tl_context *, tl_loop *loop, tl_field **fields)
{
    const int count = (int)points_of(job->size);
    tl_loop_kernel(loop, &bench_halve_kernel, tl_launch{{blocks_for(count, THREADS)}, {THREADS}, {}, 0},
                   TL_ARG(fields[0]), TL_ARG(count));
    tl_loop_kernel(loop, &bench_mix_kernel, tl_launch{{blocks_for(count / 2, 64)}, {64}, {}, 0},
                   TL_ARG(fields[0]), TL_ARG(fields[1]), TL_ARG(count / 2));
    tl_loop_kernel(loop, &bench_decide_kernel, tl_launch{{1}, {1}, {}, 0}, TL_ARG(fields[1]),
                   TL_ARG((double)job->iterations), TL_FLAG);
    tl_loop_until_flag(loop, tl_stop{});
}

const gpu_loop *gpu_loop_of(const bench_workload *workload)
{
    static const gpu_loop loops[] = {{&slabs_workload, NULL, slabs, slabs_in_one_kernel, NULL, NULL},
                                     {&jacobi_workload, NULL, jacobi, NULL, NULL, NULL},
                                     {&cg_workload, cg_begin, cg, NULL, NULL, NULL},
                                     *gpu_vcycle_loop(),
                                     *gpu_cavity_loop(),
                                     {&three_kernels_workload, NULL, three_kernels, NULL, NULL, NULL}};
    for (const gpu_loop &loop : loops)
        if (loop.workload == workload)
            return &loop;
    return NULL;
}
