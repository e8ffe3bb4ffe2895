/* Finding kernels on the device, and making them ready to be launched from there. */
#include "gpu.h"

#include <pthread.h>
#include <string.h>

/* Above a kernel's own frames lie those of the device runtime, whose size CUDA does not tell. */
enum { STACK_MARGIN = 1024 };

cudaError_t tl_run_aside(const tl_context *context, const void *kernel, void *argument)
{
    const dim3 one = tl_dim3(1, 1, 1);
    const cudaError_t error = cudaLaunchKernel(kernel, one, one, &argument, 0, context->gpu->aside);
    return error == cudaSuccess ? tl_wait_aside(context) : error;
}

tl_status tl_load_code(tl_context *context, const tl_gpu_code *code, const char *what, const char *name,
                       void **addresses)
{
    tl_gpu_context *gpu = context->gpu;
    TL_TRY(tl_check_stream(context));
    if (!gpu->list)
        TL_TRY(context->backend->allocate(context, TL_PINNED, TL_LIST_BYTES, (void **)&gpu->list));
    if (!gpu->anchor) {
        TL_TRY(tl_cuda(tl_run_aside(context, tl_builtin_code.lister, &gpu->list),
                       "listing the library's kernels"));
        gpu->anchor = gpu->list[0];
    }
    const cudaError_t error = tl_run_aside(context, code->lister, &gpu->list);
    /* A link that has a runtime of its own does not even share its kernels' host addresses. */
    if (error == cudaErrorInvalidDeviceFunction || error == cudaErrorInvalidResourceHandle ||
        (error == cudaSuccess && gpu->list[0] != gpu->anchor)) {
        cudaGetLastError();
        return tl_fail(
            TL_ERROR_ARGUMENT,
            "%s \"%s\" and the launcher are in different device links, such as a shared library and "
            "a program. Link both statically into one",
            what, name);
    }
    TL_TRY(tl_cuda(error, "listing kernels"));
    memcpy(addresses, gpu->list + 1, (size_t)code->count * sizeof *addresses);
    return TL_OK;
}

/* Another thread may start work after the wait, or raise the limit further. */
tl_status tl_raise_limit(enum cudaLimit which, size_t needed, size_t wanted, const char *action)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    size_t limit;
    cudaError_t error = cudaDeviceGetLimit(&limit, which);
    for (int attempt = 0; error == cudaSuccess && limit < needed; attempt++) {
        TL_TRY(TL_CUDA(cudaDeviceSynchronize()));
        pthread_mutex_lock(&lock);
        error = cudaDeviceGetLimit(&limit, which);
        if (error == cudaSuccess && limit < needed) {
            const cudaError_t refusal = cudaDeviceSetLimit(which, wanted);
            limit = refusal == cudaSuccess ? wanted : limit;
            error = attempt == 100 ? refusal : cudaSuccess;
            if (refusal != cudaSuccess)
                cudaGetLastError();
        }
        pthread_mutex_unlock(&lock);
    }
    return tl_cuda(error, action);
}

/* A launch from the host enlarges the stacks for its kernel. Nothing says that one from the device does. The
 * limit is rounded up, so that it seldom has to be raised twice. */
tl_status tl_make_room_on_stack(const void *kernel)
{
    struct cudaFuncAttributes attributes;
    TL_TRY(TL_CUDA(cudaFuncGetAttributes(&attributes, kernel)));
    const size_t needed = attributes.localSizeBytes + STACK_MARGIN;
    return tl_raise_limit(cudaLimitStackSize, needed, (size_t)tl_round_up((int64_t)needed, STACK_MARGIN),
                          "enlarging the stack of the GPU's threads");
}

tl_status tl_load_child(const tl_context *context, const void *kernel)
{
    static char zeros[TL_MAX_ARGUMENT_BYTES];
    TL_TRY(tl_make_room_on_stack(kernel));
    return tl_cuda(tl_run_aside(context, kernel, zeros), "an empty launch, to load a kernel,");
}
