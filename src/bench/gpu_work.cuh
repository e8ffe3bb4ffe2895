/* The workloads by hand for a GPU, as iterations that a host loop queues. */
#ifndef TAILLOOP_BENCH_GPU_WORK_CUH
#define TAILLOOP_BENCH_GPU_WORK_CUH

#include "variant.h"

#include <tailloop/kernel.cuh>

enum { GPU_SCALARS = 16 };

typedef struct gpu_work {
    bench_job job;
    double *arrays[MOST_ARRAYS];
    double *scalars; /* zero when a run begins; a check reads the first */
    double *scratch; /* zero before the first run */
    cudaStream_t stream;
    cudaError_t error;
    int64_t launches;
} gpu_work;

/* n counts from the last check, so that a graph can replay what the iterations up to the next one queue. */
typedef void gpu_iteration(gpu_work *work, int64_t n);

/* A solve that follows each iteration, until the first scalar is within the tolerance. Its sweeps get the
 * numbers from check_every * n on, and start from there again after each check. */
typedef struct gpu_inner_loop {
    gpu_iteration *sweep;
    int64_t check_every, most_sweeps;
    double tolerance;
} gpu_inner_loop;

/* All but `workload` and `iterate` may be NULL. */
typedef struct gpu_loop {
    const bench_workload *workload;
    void (*begin)(gpu_work *work);
    gpu_iteration *iterate, *iterate_fused;
    const gpu_inner_loop *inner;
    int64_t (*scratch_doubles)(grid size);
} gpu_loop;

const gpu_loop *gpu_loop_of(const bench_workload *workload);
const gpu_loop *gpu_cavity_loop();
const gpu_loop *gpu_vcycle_loop();

enum { THREADS = 256 };

template <typename... Arguments>
static void launch(gpu_work *work, const void *kernel, dim3 blocks, dim3 threads, Arguments... arguments)
{
    void *addresses[] = {&arguments...};
    if (work->error == cudaSuccess)
        work->error = cudaLaunchKernel(kernel, blocks, threads, addresses, 0, work->stream);
    work->launches++;
}

static inline unsigned blocks_for(int64_t count, int64_t threads)
{
    return (unsigned)((count + threads - 1) / threads);
}

/* One thread for each point of a box, 32 along x and 8 along y to a block. */
#define OVER(nx, ny, nz) dim3(blocks_for(nx, 32), blocks_for(ny, 8), (unsigned)(nz)), dim3(32, 8)
#define THREAD_X ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define THREAD_Y ((int)(blockIdx.y * blockDim.y + threadIdx.y))
#define IS_INNER (THREAD_X > 0 && THREAD_X < nx - 1 && THREAD_Y > 0 && THREAD_Y < ny - 1)

/* Valid in the block's first thread. */
template <bool maximum> static __device__ double over_block(double value)
{
    __shared__ double warps[THREADS / 32];
    const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
    for (int distance = 16; distance > 0; distance /= 2) {
        const double other = __shfl_down_sync(0xffffffffU, value, distance);
        value = maximum ? fmax(value, other) : value + other;
    }
    if (thread % 32 == 0)
        warps[thread / 32] = value;
    __syncthreads();
    for (int warp = 1; thread == 0 && warp < THREADS / 32; warp++)
        value = maximum ? fmax(value, warps[warp]) : value + warps[warp];
    return value;
}

static inline __device__ void add_over_block(double *sum, double value)
{
    value = over_block<false>(value);
    if (threadIdx.x == 0 && threadIdx.y == 0)
        atomicAdd(sum, value);
}

/* Doubles that are not negative are ordered as their bits are. */
static inline __device__ void max_over_block(double *most, double value)
{
    value = over_block<true>(value);
    if (threadIdx.x == 0 && threadIdx.y == 0)
        atomicMax((unsigned long long *)most, (unsigned long long)__double_as_longlong(value));
}

#endif
