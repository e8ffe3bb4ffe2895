/* The persistent engine: a loop of steps as one cooperative kernel, with a grid barrier for each launch
 * saved. */
#include "gpu.h"

static tl_status probe(int device)
{
    int cooperative = 0;
    TL_TRY(tl_probe_gpu(device));
    if (tl_attribute(device, cudaDevAttrCooperativeLaunch, &cooperative) != TL_OK || !cooperative)
        return tl_fail(TL_ERROR_UNAVAILABLE, "GPU %d does not offer cooperative launches", device);
    return TL_OK;
}

static const void *kernel_of(const tl_plan_data *plan)
{
    return tl_code_of(plan, 0)->host_addresses[TL_PERSISTENT];
}

/* All blocks must be resident at once, and more than the widest stage can use would only slow the barriers. A
 * stage first gives a tile to each multiprocessor, and then fills their blocks. */
static tl_status size_grid(tl_plan_data *plan)
{
    const int64_t multiprocessors = plan->context->multiprocessors;
    int resident;
    int64_t tiles = 1;
    TL_TRY(TL_CUDA(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel_of(plan), TL_BLOCK_THREADS, 0)));
    for (const tl_op *op = plan->ops.items; op < plan->ops.items + plan->ops.count; op++)
        if (op->kind == TL_OP_WIDE)
            tiles = tl_greatest(tiles, plan->stages.items[op->first].tiles);
    const int64_t wanted =
        tl_greatest(tl_least(tiles, multiprocessors), tl_divide_up(tiles, TL_BLOCK_THREADS / TL_LANES));
    const unsigned blocks = (unsigned)tl_least(wanted, resident * multiprocessors);
    ((tl_gpu_plan *)plan->engine_data)->blocks = blocks;
    for (int32_t i = 0; i < plan->wides.count; i++)
        plan->wides.items[i].call =
            (tl_kernel_call){.grid = {blocks, 1, 1}, .block = {TL_BLOCK_THREADS, 1, 1}};
    return TL_OK;
}

static tl_status start(tl_plan_data *plan)
{
    const dim3 grid = tl_dim3(((tl_gpu_plan *)plan->engine_data)->blocks, 1, 1),
               block = tl_dim3(TL_BLOCK_THREADS, 1, 1);
    plan->host_launches++;
    return TL_CUDA(cudaLaunchCooperativeKernel(
        kernel_of(plan), grid, block, (void *[]){&plan->engine_program}, 0, plan->context->options.stream));
}

static tl_status prepare(tl_plan_data *plan)
{
    if (plan->calls.count > 0)
        return tl_fail(
            TL_ERROR_UNSUPPORTED,
            "the persistent engine runs only steps, and cannot launch kernel \"%s\": use cdp or graph",
            tl_item_name(plan->call_items.items[0]));
    if (plan->modules.count > 1)
        return tl_fail(TL_ERROR_UNSUPPORTED,
                       "the persistent engine runs the steps of one module, and this loop has some of \"%s\" "
                       "and of \"%s\": "
                       "list them in one TL_MODULE, or use cdp or graph",
                       plan->modules.items[0]->name, plan->modules.items[1]->name);
    return tl_prepare_gpu(plan, size_grid, start);
}

const tl_engine_class tl_persistent_engine = {.backend = &tl_gpu_backend,
                                              .repeats = true,
                                              .small_rounds = 32,
                                              .poll_work = TL_GPU_POLL_WORK,
                                              .probe = probe,
                                              .prepare = prepare,
                                              .discard = tl_discard_gpu,
                                              .launch = tl_launch_gpu,
                                              .wait = tl_wait_for_gpu};
