/* The cdp engine on the host: one launch. The rest is in device/scheduler.cu. */
#include "gpu.h"

#include <stdatomic.h>

/* A batch, the children of one fork, and the tree of relaunchers. */
enum { SLOTS_FOR_A_RUN = TL_BATCH_LAUNCHES + TL_FORK_LAUNCHES + 192, MOST_DEVICES = 256 };

/* The runs of a context follow one another, but the contexts of a device share its pool of pending launches.
 */
static atomic_size_t reserved_slots[MOST_DEVICES];

static tl_status probe(int device)
{
#ifdef TL_WITHOUT_CDP
    (void)device;
    return tl_fail(TL_ERROR_UNAVAILABLE,
                   "this build of tailloop was made without Dynamic Parallelism (TAILLOOP_CDP=OFF)");
#else
    return device < MOST_DEVICES ? tl_probe_gpu(device)
                                 : tl_fail(TL_ERROR_UNAVAILABLE, "there is no GPU number %d", device);
#endif
}

static void return_slots(tl_context *context)
{
    reserved_slots[context->options.device] -= SLOTS_FOR_A_RUN;
}

static tl_status reserve_slots(tl_context *context)
{
    const size_t slots =
        atomic_fetch_add(&reserved_slots[context->options.device], SLOTS_FOR_A_RUN) + SLOTS_FOR_A_RUN;
    tl_status status;
    TL_ON_GPU(context->options.device, status,
              tl_raise_limit(cudaLimitDevRuntimePendingLaunchCount, slots, 2 * slots,
                             "enlarging the pool of pending launches for one more context"));
    if (status != TL_OK)
        return_slots(context);
    return status;
}

/* Of each module, each kernel is loaded once. */
static tl_status load_module(const tl_executable *executable, int32_t module)
{
    const tl_schedule *schedule = executable->schedule;
    bool loaded[TL_FIRST_SOLO + TL_MAX_DECLARATIONS] = {false};
    for (const tl_op *op = schedule->ops.items; op < schedule->ops.items + schedule->ops.count; op++) {
        if (op->kind != TL_OP_WIDE || op->module != module)
            continue;
        const int32_t entry = schedule->wides.items[op->wide].entry;
        if (!loaded[entry])
            TL_TRY(tl_load_child(executable->context, tl_kernel_of(executable, op)));
        loaded[entry] = !schedule->tuning.compiled;
    }
    return tl_load_child(executable->context, tl_driver_of(executable, module, TL_RELAUNCHER));
}

static tl_status load_children(tl_executable *executable)
{
    for (int32_t module = 0; module < tl_module_count(executable->schedule); module++)
        TL_TRY(load_module(executable, module));
    TL_TRY(tl_load_child(executable->context, tl_builtin_code.host_addresses[TL_FORK]));
    TL_TRY(tl_load_child(executable->context, tl_gpu_part_of(executable)->restorer));
    return tl_make_room_on_stack(tl_gpu_part_of(executable)->launcher);
}

static tl_status start(tl_executable *executable)
{
    return tl_launch_kernel(executable, tl_gpu_part_of(executable)->launcher, 1, 1,
                            (void *[]){&executable->engine_program});
}

static tl_status prepare(tl_executable *executable)
{
    return tl_prepare_gpu(executable, load_children, start);
}

const tl_engine_class tl_cdp_engine = {.backend = &tl_gpu_backend,
                                       .tuning = {.fuses = true,
                                                  .makes_grids = true,
                                                  .forks = true,
                                                  .drives_in_blocks = true,
                                                  .repeats = true,
                                                  .halos = true,
                                                  .poll_work = TL_GPU_POLL_WORK,
                                                  .fork_is_launch = true,
                                                  .small_rounds = 72},
                                       .probe = probe,
                                       .open = reserve_slots,
                                       .close = return_slots,
                                       .prepare = prepare,
                                       .discard = tl_discard_gpu,
                                       .launch = tl_launch_gpu,
                                       .wait = tl_wait_for_gpu};
