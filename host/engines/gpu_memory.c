/* CUDA's backend: the stream, device and pinned memory, and copies. */
#include "gpu.h"

#include <string.h>

/* Work that is captured runs later or never, and a graph's later nodes do not wait for tail launches. */
tl_status tl_check_stream(const tl_context *context)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (!context->owns_stream)
        TL_TRY(TL_CUDA(cudaStreamIsCapturing(context->options.stream, &capture)));
    if (capture == cudaStreamCaptureStatusNone)
        return TL_OK;
    return tl_fail(TL_ERROR_UNSUPPORTED,
                   "the stream is being captured into a graph, which the %s engine cannot be part of: "
                   "later nodes would not wait for the loop. End the capture first",
                   tl_engine_name(context->engine));
}

/* Our own stream is a blocking one, so that it is ordered with work on the default stream too. */
static tl_status open_gpu(tl_context *context)
{
    int watchdog;
    cudaStream_t stream = NULL;
    tl_status status;
    TL_TRY(tl_attribute(context->options.device, cudaDevAttrKernelExecTimeout, &watchdog));
    context->watchdog = watchdog != 0;
    if (context->options.stream)
        return TL_OK;
    TL_ON_GPU(context->options.device, status, TL_CUDA(cudaStreamCreate(&stream)));
    context->options.stream = stream;
    context->owns_stream = true;
    return status;
}

static void close_gpu(tl_context *context)
{
    if (context->owns_stream && cudaStreamDestroy(context->options.stream) != cudaSuccess)
        cudaGetLastError();
}

static tl_status allocate_here(tl_context *context, tl_place place, size_t bytes, void **zeroed)
{
    void *memory = NULL;
    TL_TRY(tl_check_stream(context));
    const tl_status status = place == TL_PINNED ? TL_CUDA(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped))
                                                : TL_CUDA(cudaMalloc(&memory, bytes));
    if (status == TL_ERROR_MEMORY)
        return tl_fail(status, "out of %s memory: could not allocate %zu bytes",
                       place == TL_PINNED ? "pinned" : "GPU", bytes);
    TL_TRY(status);
    const tl_status cleared =
        place == TL_PINNED ? TL_OK : TL_CUDA(cudaMemsetAsync(memory, 0, bytes, context->options.stream));
    if (cleared != TL_OK)
        cudaFree(memory);
    else
        *zeroed = place == TL_PINNED ? memset(memory, 0, bytes) : memory;
    return cleared;
}

static tl_status allocate(tl_context *context, tl_place place, size_t bytes, void **zeroed)
{
    tl_status status;
    TL_ON_GPU(context->options.device, status, allocate_here(context, place, bytes, zeroed));
    return status;
}

/* Queued work may still use the memory. A failure here has no remedy, and must not hide an earlier error. */
static void release(tl_context *context, tl_place place, void *memory, size_t bytes)
{
    int previous = context->options.device;
    (void)bytes;
    if (cudaGetDevice(&previous) == cudaSuccess && previous != context->options.device)
        cudaSetDevice(context->options.device);
    const cudaError_t waited = cudaStreamSynchronize(context->options.stream);
    if ((place == TL_PINNED ? cudaFreeHost(memory) : cudaFree(memory)) != cudaSuccess ||
        waited != cudaSuccess)
        cudaGetLastError();
    if (previous != context->options.device)
        cudaSetDevice(previous);
}

static tl_status copy_here(tl_context *context, tl_copy copy)
{
    cudaStream_t stream = context->options.stream;
    TL_TRY(tl_check_stream(context));
    if (copy.rows > 1 && copy.to_pitch <= INT32_MAX && copy.from_pitch <= INT32_MAX)
        return TL_CUDA(cudaMemcpy2DAsync(copy.to, copy.to_pitch, copy.from, copy.from_pitch, copy.width,
                                         copy.rows, cudaMemcpyDefault, stream));
    for (size_t row = 0; row < copy.rows; row++)
        TL_TRY(TL_CUDA(cudaMemcpyAsync((char *)copy.to + row * copy.to_pitch,
                                       (const char *)copy.from + row * copy.from_pitch, copy.width,
                                       cudaMemcpyDefault, stream)));
    return TL_OK;
}

static tl_status copy_rows(tl_context *context, tl_copy copy)
{
    tl_status status;
    TL_ON_GPU(context->options.device, status, copy_here(context, copy));
    return status;
}

static tl_status finish_here(tl_context *context)
{
    TL_TRY(tl_check_stream(context));
    return TL_CUDA(cudaStreamSynchronize(context->options.stream));
}

/* A second try, so that a passing failure does not leave a copy running into memory that the caller frees. */
static tl_status finish(tl_context *context)
{
    tl_status status;
    TL_ON_GPU(context->options.device, status, finish_here(context));
    if (status != TL_OK && status != TL_ERROR_UNSUPPORTED &&
        cudaStreamSynchronize(context->options.stream) != cudaSuccess)
        cudaGetLastError();
    return status;
}

static tl_status free_memory(tl_context *context, size_t *bytes)
{
    size_t total;
    tl_status status;
    TL_ON_GPU(context->options.device, status, TL_CUDA(cudaMemGetInfo(bytes, &total)));
    return status;
}

static tl_status check_memory(tl_context *context, const void *data)
{
    struct cudaPointerAttributes attributes;
    TL_TRY(TL_CUDA(cudaPointerGetAttributes(&attributes, data)));
    if (attributes.type != cudaMemoryTypeDevice && attributes.type != cudaMemoryTypeManaged)
        return tl_fail(TL_ERROR_ARGUMENT,
                       "%p is host memory, not device memory. Wrap an allocation of cudaMalloc that is large "
                       "enough, or create a field and upload to it",
                       data);
    if (attributes.type == cudaMemoryTypeDevice && attributes.device != context->options.device)
        return tl_fail(TL_ERROR_ARGUMENT, "%p is on GPU %d, and the context uses GPU %d", data,
                       attributes.device, context->options.device);
    return TL_OK;
}

const tl_backend tl_gpu_backend = {.on_gpu = true,
                                   .open = open_gpu,
                                   .close = close_gpu,
                                   .allocate = allocate,
                                   .release = release,
                                   .copy = copy_rows,
                                   .finish = finish,
                                   .free_memory = free_memory,
                                   .check_memory = check_memory,
                                   .fit_kernel = tl_fit_kernel};
