/* The workloads by hand for a GPU, as iterations that a host loop queues. */
#ifndef TAILLOOP_BENCH_GPU_WORK_CUH
#define TAILLOOP_BENCH_GPU_WORK_CUH

#include "variant.h"

#include <cuda_runtime.h>

enum { GPU_SCALARS = 16 };

typedef struct gpu_work {
    bench_job job;
    double *arrays[MOST_ARRAYS];
    double *scalars; /* zero when a run begins; a check reads the first */
    cudaStream_t stream;
    cudaError_t error;
    int64_t launches;
} gpu_work;

/* What an iteration queues may depend on n only through n % check_every, so that a graph can replay it. */
typedef void gpu_iteration(gpu_work *work, int64_t n);

typedef struct gpu_loop {
    const bench_workload *workload;
    void (*begin)(gpu_work *work); /* may be NULL, like the last */
    gpu_iteration *iterate, *iterate_fused;
} gpu_loop;

const gpu_loop *gpu_loop_of(const bench_workload *workload);

#endif
