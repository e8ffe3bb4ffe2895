/* The usual host loops around a hand-written GPU iteration. */
#include "gpu_work.cuh"

#include <math.h>
#include <stdlib.h>

enum { SYNC, QUEUED, GRAPH, FUSED };

/* Iterations as a graph, which the first run captures. */
typedef struct replay {
    gpu_iteration *iterate;
    int64_t first, launches;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
} replay;

typedef struct gpu_state {
    gpu_work work;
    int style;
    double *tested;    /* pinned */
    replay replays[4]; /* a loop with an inner one has two for even iterations, and two for odd */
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
    own->style = self->which;
    TRY(work, cudaSetDevice(self->device));
    TRY(work, cudaStreamCreate(&work->stream));
    TRY(work, cudaMalloc((void **)&work->scalars, GPU_SCALARS * sizeof(double)));
    TRY(work, cudaHostAlloc((void **)&own->tested, sizeof(double), cudaHostAllocDefault));
    for (int i = 0; i < self->workload->array_count; i++)
        TRY(work, cudaMalloc((void **)&work->arrays[i], bytes_of(self)));
    if (const auto count = gpu_loop_of(self->workload)->scratch_doubles) {
        const size_t bytes = (size_t)count(self->job.size) * sizeof(double);
        TRY(work, cudaMalloc((void **)&work->scratch, bytes));
        TRY(work, cudaMemsetAsync(work->scratch, 0, bytes, work->stream));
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

static double read_value(gpu_state *own)
{
    gpu_work *work = &own->work;
    TRY(work,
        cudaMemcpyAsync(own->tested, work->scalars, sizeof(double), cudaMemcpyDeviceToHost, work->stream));
    TRY(work, cudaStreamSynchronize(work->stream));
    return *own->tested;
}

static void replay_graph(gpu_state *own, gpu_iteration *iterate, int64_t first, int64_t count)
{
    gpu_work *work = &own->work;
    const int64_t before = work->launches;
    replay *found = own->replays;
    while (found->iterate && (found->iterate != iterate || found->first != first))
        found++;
    if (!found->iterate) {
        TRY(work, cudaStreamBeginCapture(work->stream, cudaStreamCaptureModeThreadLocal));
        for (int64_t n = first; n < first + count; n++)
            iterate(work, n);
        const cudaError_t ended = cudaStreamEndCapture(work->stream, &found->graph);
        TRY(work, ended);
        TRY(work, cudaGraphInstantiate(&found->executable, found->graph, 0));
        *found = {iterate, first, work->launches - before, found->graph, found->executable};
    }
    TRY(work, cudaGraphLaunch(found->executable, work->stream));
    work->launches = before + found->launches;
}

/* SYNC copies the value back after every iteration, and the others only when the caller checks it. */
static void queue(gpu_state *own, gpu_iteration *iterate, int64_t first, int64_t count)
{
    if (own->style == GRAPH)
        return replay_graph(own, iterate, first, count);
    for (int64_t n = first; n < first + count; n++) {
        iterate(&own->work, n);
        if (own->style == SYNC && n + 1 < first + count)
            read_value(own);
    }
}

static void run_with_inner_loop(gpu_state *own, const gpu_loop *loop, int64_t n)
{
    const gpu_inner_loop *inner = loop->inner;
    queue(own, loop->iterate, n, 1);
    for (int64_t sweeps = 0; sweeps < inner->most_sweeps; sweeps += inner->check_every) {
        queue(own, inner->sweep, n * inner->check_every, inner->check_every);
        if (read_value(own) <= inner->tolerance)
            return;
    }
}

static tl_status run(variant *self)
{
    gpu_state *own = (gpu_state *)self->state;
    gpu_work *work = &own->work;
    const gpu_loop *loop = gpu_loop_of(self->workload);
    const int64_t every = work->job.check_every;
    work->launches = 0;
    if (loop->begin)
        loop->begin(work);
    for (int64_t n = 0; n < work->job.iterations && work->error == cudaSuccess;
         n += loop->inner ? 1 : every) {
        if (loop->inner) {
            run_with_inner_loop(own, loop, n % every);
        } else {
            queue(own, own->style == FUSED ? loop->iterate_fused : loop->iterate, 0, every);
            read_value(own);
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
    for (const replay &each : own->replays) {
        if (each.executable)
            cudaGraphExecDestroy(each.executable);
        if (each.graph)
            cudaGraphDestroy(each.graph);
    }
    for (double *array : own->work.arrays)
        cudaFree(array);
    cudaFree(own->work.scalars);
    cudaFree(own->work.scratch);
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
        const double start = tl_seconds();
        for (int copy = 0; copy < copies; copy++)
            TRY(&work, cudaMemcpyAsync(memory + bytes, memory, bytes, cudaMemcpyDeviceToDevice, NULL));
        TRY(&work, cudaDeviceSynchronize());
        *seconds = fmin(*seconds, (tl_seconds() - start) / copies);
    }
    cudaFree(memory);
    return status_of(work.error);
}
