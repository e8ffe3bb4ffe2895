/* Checks a launch when the kernel is added, since a launch that the device refuses says little about why. */
#include "gpu.h"

#include <inttypes.h>

typedef struct limits {
    int block[3], grid[3], threads, shared_bytes;
    struct cudaFuncAttributes kernel;
} limits;

static tl_status find_limits(int device, const tl_kernel *kernel, limits *most)
{
    static const enum cudaDeviceAttr blocks[] = {cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY,
                                                 cudaDevAttrMaxBlockDimZ};
    static const enum cudaDeviceAttr grids[] = {cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY,
                                                cudaDevAttrMaxGridDimZ};
    for (int axis = 0; axis < 3; axis++) {
        TL_TRY(tl_attribute(device, blocks[axis], &most->block[axis]));
        TL_TRY(tl_attribute(device, grids[axis], &most->grid[axis]));
    }
    TL_TRY(tl_attribute(device, cudaDevAttrMaxThreadsPerBlock, &most->threads));
    TL_TRY(tl_attribute(device, cudaDevAttrMaxSharedMemoryPerBlockOptin, &most->shared_bytes));
    return TL_CUDA(cudaFuncGetAttributes(&most->kernel, kernel->code.host_addresses[0]));
}

static tl_status allow_shared_memory(const tl_kernel *kernel, size_t bytes, const limits *most)
{
    if (bytes > (size_t)most->shared_bytes ||
        bytes + most->kernel.sharedSizeBytes > (size_t)most->shared_bytes)
        return tl_fail(
            TL_ERROR_ARGUMENT,
            "kernel \"%s\": %zu bytes of shared memory beside its own %zu are too many: this device allows "
            "a block %d. Use less, or a smaller block",
            kernel->name, bytes, most->kernel.sharedSizeBytes, most->shared_bytes);
    if (bytes <= (size_t)most->kernel.maxDynamicSharedSizeBytes)
        return TL_OK;
    return TL_CUDA(cudaFuncSetAttribute(kernel->code.host_addresses[0],
                                        cudaFuncAttributeMaxDynamicSharedMemorySize, (int)bytes));
}

/* The size that keeps the most threads resident; of equals the nearest to 256, which spreads small grids. */
static tl_status choose_block(const tl_kernel *kernel, tl_launch *launch, const limits *most)
{
    int best = (int)tl_least(TL_LANES, most->kernel.maxThreadsPerBlock), best_resident = 0;
    for (int size = TL_LANES; size <= most->kernel.maxThreadsPerBlock; size *= 2) {
        int blocks;
        TL_TRY(TL_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel->code.host_addresses[0],
                                                                     size, launch->shared_bytes)));
        if (blocks * size > best_resident || (blocks * size == best_resident && size <= TL_BLOCK_THREADS)) {
            best = size;
            best_resident = blocks * size;
        }
    }
    const bool flat = launch->threads[1] <= 1 && launch->threads[2] <= 1;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t room =
            tl_least(axis == 0 && !flat ? tl_least(best, TL_LANES) : best, most->block[axis]);
        launch->block[axis] = (unsigned)tl_least(room, tl_greatest(launch->threads[axis], 1));
        best /= (int)launch->block[axis];
    }
    return TL_OK;
}

static tl_status check_block(const tl_kernel *kernel, tl_launch *launch, const limits *most)
{
    int64_t threads = 1;
    for (int axis = 0; axis < 3; axis++) {
        launch->block[axis] = launch->block[axis] ? launch->block[axis] : 1;
        if (launch->block[axis] > (unsigned)most->block[axis])
            return tl_fail(
                TL_ERROR_ARGUMENT,
                "kernel \"%s\": a block of %u threads along %c is too large: this device allows %d. Use a "
                "smaller block, or give .threads and let the library choose",
                kernel->name, launch->block[axis], "xyz"[axis], most -> block[axis]);
        threads *= launch->block[axis];
    }
    if (threads > most->threads)
        return tl_fail(TL_ERROR_ARGUMENT,
                       "kernel \"%s\": a block of %" PRId64
                       " threads is too large: this device allows %d. Use a smaller "
                       "block, or give .threads and let the library choose",
                       kernel->name, threads, most->threads);
    if (threads > most->kernel.maxThreadsPerBlock)
        return tl_fail(TL_ERROR_ARGUMENT,
                       "kernel \"%s\": a block of %" PRId64
                       " threads is too large: it uses %d registers a thread, so "
                       "this device and its launch bounds allow %d. Use a smaller block, or give .threads "
                       "and let the library choose",
                       kernel->name, threads, most->kernel.numRegs, most->kernel.maxThreadsPerBlock);
    return TL_OK;
}

static tl_status check_grid(const tl_kernel *kernel, tl_launch *launch, const limits *most)
{
    for (int axis = 0; axis < 3; axis++) {
        const int64_t blocks = launch->threads[0]
                                   ? (tl_greatest(launch->threads[axis], 1) - 1) / launch->block[axis] + 1
                                   : tl_greatest(launch->grid[axis], 1);
        if (blocks > most->grid[axis])
            return tl_fail(TL_ERROR_ARGUMENT,
                           "kernel \"%s\": a grid of %" PRId64
                           " blocks along %c is too large: this device allows %d. "
                           "Use larger blocks, or let each thread loop",
                           kernel->name, blocks, "xyz"[axis], most -> grid[axis]);
        launch->grid[axis] = (unsigned)blocks;
    }
    return TL_OK;
}

static tl_status fit_here(tl_context *context, const tl_kernel *kernel, tl_launch *launch, void **address)
{
    limits most;
    if (launch->threads[0] < 0 || launch->threads[1] < 0 || launch->threads[2] < 0)
        return tl_fail(TL_ERROR_ARGUMENT, "kernel \"%s\": .threads cannot be negative", kernel->name);
    if (launch->threads[0] ? launch->grid[0] != 0 : !launch->grid[0] || !launch->block[0])
        return tl_fail(TL_ERROR_ARGUMENT,
                       "kernel \"%s\": give either .grid and .block, or .threads, and not zero",
                       kernel->name);
    TL_TRY(tl_load_code(context, &kernel->code, "kernel", kernel->name, address));
    TL_TRY(find_limits(context->options.device, kernel, &most));
    if (context->engine == TL_ENGINE_CDP)
        TL_TRY(tl_make_room_on_stack(kernel->code.host_addresses[0]));
    TL_TRY(allow_shared_memory(kernel, launch->shared_bytes, &most));
    if (!launch->block[0])
        TL_TRY(choose_block(kernel, launch, &most));
    TL_TRY(check_block(kernel, launch, &most));
    return check_grid(kernel, launch, &most);
}

tl_status tl_fit_kernel(tl_context *context, const tl_kernel *kernel, tl_launch *launch, void **address)
{
    tl_status status;
    TL_ON_GPU(context->options.device, status, fit_here(context, kernel, launch, address));
    return status;
}

static tl_status ask_for_position(const tl_kernel *kernel, int index, size_t *position)
{
#if CUDART_VERSION >= 12040
    int driver;
    size_t size;
    TL_TRY(TL_CUDA(cudaDriverGetVersion(&driver)));
    if (driver >= 12040)
        return TL_CUDA(cudaFuncGetParamInfo(kernel->code.host_addresses[0], (size_t)index, position, &size));
#else
    (void)position;
#endif
    return tl_fail(
        TL_ERROR_UNSUPPORTED,
        "kernel \"%s\": parameter %d is aligned to %zu bytes, and above 16 a launch from the device "
        "needs CUDA 12.4 and its driver to find its place. Pass it by pointer, or use the host engine",
        kernel->name, index + 1, kernel->parameters[index].alignment);
}

/* A kernel's parameters start at a multiple of 16 that depends on the architecture, and are aligned from
 * there. The driver allows for that when the host launches, but the device's parameter buffer is ours to
 * fill. */
tl_status tl_find_argument(tl_context *context, const tl_kernel *kernel, int index, size_t *position)
{
    tl_status status = TL_OK;
    if (kernel->parameters[index].alignment > 16 && context->engine == TL_ENGINE_CDP)
        TL_ON_GPU(context->options.device, status, ask_for_position(kernel, index, position));
    return status;
}
