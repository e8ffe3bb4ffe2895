/* A compiled plan on a GPU: one link of its own, with the launcher, the driver and a kernel for each launch.
 */
#include "gpu.h"

#include "compiler/generate.h"
#include "compiler/kernel_names.h"

#include <stdlib.h>
#include <string.h>

#if CUDART_VERSION >= 12080

static tl_status find_kernel(const tl_gpu_part *gpu, const char *name, const void **kernel)
{
    cudaKernel_t found;
    TL_TRY(TL_CUDA(cudaLibraryGetKernel(&found, gpu->library, name)));
    *kernel = found;
    return TL_OK;
}

/* The lister writes into pinned memory, as a module's does. */
static tl_status find_device_addresses(tl_executable *executable)
{
    tl_context *context = executable->context;
    const int32_t launches = executable->schedule->wides.count;
    const size_t bytes = (size_t)(TL_LISTED_LAUNCHES + launches + 1) * sizeof(void *);
    tl_gpu_part *gpu = executable->engine_data;
    const void *lister;
    void **list;
    TL_TRY(find_kernel(gpu, "tl_launcher", &gpu->launcher));
    TL_TRY(find_kernel(gpu, TL_RESTORE_KERNEL, &gpu->restorer));
    TL_TRY(find_kernel(gpu, TL_LISTER_KERNEL, &lister));
    TL_TRY(context->backend->allocate(context, TL_PINNED, bytes, (void **)&list));
    const tl_status status = tl_cuda(tl_run_aside(context, lister, &list), "listing the compiled kernels");
    *(void **)tl_writable(executable, executable->program.relaunchers) = list[TL_LISTED_DRIVER];
    executable->on_engine.restore_kernel = list[TL_LISTED_RESTORE];
    for (int32_t i = 0; i < launches; i++)
        ((tl_wide *)tl_writable(executable, executable->program.wides))[i].call.kernel =
            list[TL_LISTED_LAUNCHES + i];
    context->backend->release(context, TL_PINNED, list, bytes);
    return status;
}

/* The code must outlive the library, which may load it lazily. */
static tl_status load_kernels(tl_executable *executable)
{
    const tl_schedule *schedule = executable->schedule;
    tl_gpu_part *gpu = executable->engine_data;
    TL_TRY(TL_CUDA(cudaLibraryLoadData(&gpu->library, gpu->code.bytes, NULL, NULL, 0, NULL, NULL, 0)));
    if (!(gpu->launches = tl_zeroed((size_t)schedule->wides.count + 1, sizeof *gpu->launches)))
        return TL_ERROR_MEMORY;
    for (const tl_op *op = schedule->ops.items; op < schedule->ops.items + schedule->ops.count; op++)
        if (op->kind == TL_OP_WIDE && !schedule->tuning.resident)
            TL_TRY(find_kernel(gpu, tl_name_kernel(schedule, op).text, &gpu->launches[op->wide]));
    if (schedule->tuning.drives_in_blocks)
        TL_TRY(find_kernel(gpu, TL_DRIVER_KERNEL, &gpu->driver));
    return tl_launches_from_device(&schedule->tuning) ? find_device_addresses(executable) : TL_OK;
}

static tl_status fetch_code(tl_executable *executable)
{
    const int device = executable->context->options.device;
    int major, minor;
    TL_TRY(tl_attribute(device, cudaDevAttrComputeCapabilityMajor, &major));
    TL_TRY(tl_attribute(device, cudaDevAttrComputeCapabilityMinor, &minor));
    const tl_cuda_target target = {10 * major + minor, tl_launches_from_device(&executable->schedule->tuning),
                                   executable->schedule->tasks.count};
    tl_sources sources = {0};
    tl_status status = tl_generate(executable->schedule, &sources);
    if (status == TL_OK)
        status = tl_fetch_cuda(&sources, target, executable->request, &tl_gpu_part_of(executable)->code);
    tl_free_sources(&sources);
    return status;
}

tl_status tl_load_compiled(tl_executable *executable)
{
    TL_TRY(fetch_code(executable));
    return tl_gpu_part_of(executable)->code.bytes ? load_kernels(executable) : TL_PENDING;
}

void tl_unload_compiled(tl_gpu_part *gpu)
{
    if (gpu->library && cudaLibraryUnload(gpu->library) != cudaSuccess)
        cudaGetLastError();
    free(gpu->launches);
    free(gpu->code.bytes);
}

#else

tl_status tl_load_compiled(tl_executable *executable)
{
    (void)executable;
    return tl_fail(TL_ERROR_UNAVAILABLE,
                   "loading it needs CUDA 12.8, and this build of tailloop was made with %d.%d",
                   CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

void tl_unload_compiled(tl_gpu_part *gpu)
{
    (void)gpu;
}

#endif
