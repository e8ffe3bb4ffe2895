/* The usual host loops around a hand-written GPU iteration. */
#include "gpu_work.cuh"

#include <math.h>
#include <stdlib.h>

enum { SYNC, QUEUED, GRAPH, FUSED };

typedef struct gpu_state {
    gpu_work work;
    double *tested; /* pinned */
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    int64_t graph_launches;
} gpu_state;

/* Makes a call unless an earlier one has failed. */
#define TRY(work, call) ((work)->error = (work)->error == cudaSuccess ? (call) : (work)->error)

static tl_status status_of(cudaError_t error)
{
    if (error == cudaSuccess)
        return TL_OK;
    cudaGetLastError();
    return tl_fail(error == cudaErrorMemoryAllocation ? TL_ERROR_MEMORY : TL_ERROR_DEVICE, "%s",
                   cudaGetErrorString(error));
}

const char *gpu_baseline_name(const bench_workload *workload, int which)
{
    static const char *const names[] = {"baseline-sync", "baseline-queued", "baseline-graph",
                                        "baseline-fused-kernel"};
    const gpu_loop *loop = gpu_loop_of(workload);
    return loop && which <= (loop->iterate_fused ? FUSED : GRAPH) ? names[which] : NULL;
}

static size_t bytes_of(const variant *self)
{
    return (size_t)points_of(self->job.size) * sizeof(double);
}

static tl_status open_baseline(variant *self)
{
    gpu_state *own = (gpu_state *)calloc(1, sizeof *own);
    self->state = own;
    if (!own)
        return tl_fail(TL_ERROR_MEMORY, "out of memory");
    gpu_work *work = &own->work;
    work->job = self->job;
    TRY(work, cudaSetDevice(self->device));
    TRY(work, cudaStreamCreate(&work->stream));
    TRY(work, cudaMalloc((void **)&work->scalars, GPU_SCALARS * sizeof(double)));
    TRY(work, cudaHostAlloc((void **)&own->tested, sizeof(double), cudaHostAllocDefault));
    for (int i = 0; i < self->workload->array_count; i++)
        TRY(work, cudaMalloc((void **)&work->arrays[i], bytes_of(self)));
    if (self->which == GRAPH) {
        TRY(work, cudaStreamBeginCapture(work->stream, cudaStreamCaptureModeThreadLocal));
        for (int64_t n = 0; n < work->job.check_every; n++)
            gpu_loop_of(self->workload)->iterate(work, n);
        TRY(work, cudaStreamEndCapture(work->stream, &own->graph));
        TRY(work, cudaGraphInstantiate(&own->replay, own->graph, 0));
        own->graph_launches = work->launches;
    }
    return status_of(work->error);
}

static tl_status reset(variant *self, int array, const double *values)
{
    gpu_work *work = &((gpu_state *)self->state)->work;
    TRY(work,
        cudaMemcpyAsync(work->arrays[array], values, bytes_of(self), cudaMemcpyHostToDevice, work->stream));
    TRY(work, cudaMemsetAsync(work->scalars, 0, GPU_SCALARS * sizeof(double), work->stream));
    TRY(work, cudaStreamSynchronize(work->stream));
    return status_of(work->error);
}

/* SYNC copies the value back after every iteration, and the others at each check. */
static tl_status run(variant *self)
{
    gpu_state *own = (gpu_state *)self->state;
    gpu_work *work = &own->work;
    const gpu_loop *loop = gpu_loop_of(self->workload);
    work->launches = 0;
    if (loop->begin)
        loop->begin(work);
    for (int64_t n = 0; n < work->job.iterations; n++) {
        const bool check = (n + 1) % work->job.check_every == 0;
        if (self->which != GRAPH) {
            (self->which == FUSED ? loop->iterate_fused : loop->iterate)(work, n);
        } else if (check) {
            TRY(work, cudaGraphLaunch(own->replay, work->stream));
            work->launches += own->graph_launches;
        }
        if (check || self->which == SYNC) {
            TRY(work, cudaMemcpyAsync(own->tested, work->scalars, sizeof(double), cudaMemcpyDeviceToHost,
                                      work->stream));
            TRY(work, cudaStreamSynchronize(work->stream));
        }
    }
    self->launches = work->launches;
    return status_of(work->error);
}

static tl_status fetch(variant *self, double *result)
{
    return status_of(cudaMemcpy(result, ((gpu_state *)self->state)->work.arrays[0], bytes_of(self),
                                cudaMemcpyDeviceToHost));
}

static void close_baseline(variant *self)
{
    gpu_state *own = (gpu_state *)self->state;
    if (!own)
        return;
    if (own->replay)
        cudaGraphExecDestroy(own->replay);
    if (own->graph)
        cudaGraphDestroy(own->graph);
    for (double *array : own->work.arrays)
        cudaFree(array);
    cudaFree(own->work.scalars);
    cudaFreeHost(own->tested);
    if (own->work.stream)
        cudaStreamDestroy(own->work.stream);
    free(own);
}

const variant_class gpu_baseline_variant = {open_baseline, reset, run, fetch, close_baseline};

tl_status time_gpu_copy(size_t bytes, int device, double *seconds)
{
    gpu_work work = {};
    char *memory = NULL;
    TRY(&work, cudaSetDevice(device));
    TRY(&work, cudaMalloc((void **)&memory, 2 * bytes));
    *seconds = INFINITY;
    /* Several copies to a timing, so that the wait for the last is a small part. */
    for (int run = 0, copies = 4; run < 3 && work.error == cudaSuccess; run++) {
        const double start = seconds_now();
        for (int copy = 0; copy < copies; copy++)
            TRY(&work, cudaMemcpyAsync(memory + bytes, memory, bytes, cudaMemcpyDeviceToDevice, NULL));
        TRY(&work, cudaDeviceSynchronize());
        *seconds = fmin(*seconds, (seconds_now() - start) / copies);
    }
    cudaFree(memory);
    return status_of(work.error);
}
