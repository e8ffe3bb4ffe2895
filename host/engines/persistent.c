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

/* All blocks must be resident at once, and more than the widest stage can use would only slow the barriers. A
 * stage first gives a tile to each multiprocessor, and then fills their blocks. */
static tl_status size_grid(tl_executable *executable)
{
    const tl_schedule *schedule = executable->schedule;
    const int64_t multiprocessors = executable->context->multiprocessors;
    int resident;
    int64_t tiles = 1;
    TL_TRY(TL_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &resident, tl_driver_of(executable, 0, TL_PERSISTENT), TL_BLOCK_THREADS, 0)));
    for (const tl_op *op = schedule->ops.items; op < schedule->ops.items + schedule->ops.count; op++)
        if (tl_halo_of(schedule, op))
            tiles =
                tl_greatest(tiles, tl_tile_count(tl_halo_of(schedule, op)) * (TL_BLOCK_THREADS / TL_LANES));
        else if (op->kind == TL_OP_WIDE)
            tiles = tl_greatest(tiles, schedule->stages.items[op->first].tiles);
    const int64_t wanted =
        tl_greatest(tl_least(tiles, multiprocessors), tl_divide_up(tiles, TL_BLOCK_THREADS / TL_LANES));
    const unsigned blocks = (unsigned)tl_least(wanted, resident * multiprocessors);
    tl_gpu_part_of(executable)->blocks = blocks;
    for (int32_t i = 0; i < schedule->wides.count; i++)
        ((tl_wide *)tl_writable(executable, executable->program.wides))[i].call =
            (tl_kernel_call){.grid = {blocks, 1, 1}, .block = {TL_BLOCK_THREADS, 1, 1}};
    return TL_OK;
}

static tl_status start(tl_executable *executable)
{
    const dim3 grid = tl_dim3(tl_gpu_part_of(executable)->blocks, 1, 1),
               block = tl_dim3(TL_BLOCK_THREADS, 1, 1);
    tl_gpu_part_of(executable)->host_launches++;
    return TL_CUDA(cudaLaunchCooperativeKernel(tl_driver_of(executable, 0, TL_PERSISTENT), grid, block,
                                               (void *[]){&executable->engine_program}, 0,
                                               executable->context->options.stream));
}

static tl_status prepare(tl_executable *executable)
{
    const tl_schedule *schedule = executable->schedule;
    if (schedule->calls.count > 0)
        return tl_fail(
            TL_ERROR_UNSUPPORTED,
            "the persistent engine runs only steps, and cannot launch kernel \"%s\": use cdp or graph",
            tl_item_name(schedule->call_items.items[0]));
    if (schedule->modules.count > 1)
        return tl_fail(TL_ERROR_UNSUPPORTED,
                       "the persistent engine runs the steps of one module, and this loop has some of \"%s\" "
                       "and of \"%s\": "
                       "list them in one TL_MODULE, compile the plan, or use cdp or graph",
                       schedule->modules.items[0]->name, schedule->modules.items[1]->name);
    return tl_prepare_gpu(executable, size_grid, start);
}

const tl_engine_class tl_persistent_engine = {.backend = &tl_gpu_backend,
                                              .tuning = {.fuses = true,
                                                         .makes_grids = true,
                                                         .forks = true,
                                                         .drives_in_blocks = true,
                                                         .repeats = true,
                                                         .halos = true,
                                                         .resident = true,
                                                         .poll_work = TL_GPU_POLL_WORK,
                                                         .small_rounds = 32},
                                              .probe = probe,
                                              .prepare = prepare,
                                              .discard = tl_discard_gpu,
                                              .launch = tl_launch_gpu,
                                              .wait = tl_wait_for_gpu};
