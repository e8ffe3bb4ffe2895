/* The cdp engine on the host: one launch. The rest is in device/scheduler.cu. */
#include "gpu.h"

#include <pthread.h>

/* A batch, the children of one fork, and the tree of relaunchers. */
enum { SLOTS_FOR_A_RUN = TL_BATCH_LAUNCHES + TL_FORK_LAUNCHES + 192, MOST_DEVICES = 256 };

/* The runs of a context follow one another, but the contexts of a device share its pool of pending launches.
 */
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static size_t reserved_slots[MOST_DEVICES];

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

/* The pool can grow only while the device is idle, and another thread may start work in between. */
static tl_status make_room(size_t slots)
{
    size_t limit;
    cudaError_t error = cudaSuccess;
    TL_TRY(TL_CUDA(cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount)));
    for (int attempt = 0; limit < slots && attempt < 100; attempt++) {
        TL_TRY(TL_CUDA(cudaDeviceSynchronize()));
        error = cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 2 * slots);
        if (error == cudaSuccess)
            break;
        cudaGetLastError();
    }
    return tl_cuda(error, "enlarging the pool of pending launches for one more context");
}

static tl_status reserve_slots(tl_context *context)
{
    const int device = context->options.device;
    tl_status status;
    pthread_mutex_lock(&pool_lock);
    TL_ON_GPU(device, status, make_room(reserved_slots[device] + SLOTS_FOR_A_RUN));
    reserved_slots[device] += status == TL_OK ? SLOTS_FOR_A_RUN : 0;
    pthread_mutex_unlock(&pool_lock);
    return status;
}

static void return_slots(tl_context *context)
{
    pthread_mutex_lock(&pool_lock);
    reserved_slots[context->options.device] -= SLOTS_FOR_A_RUN;
    pthread_mutex_unlock(&pool_lock);
}

static tl_status start(tl_plan_data *plan)
{
    return tl_launch_kernel(plan, tl_builtin_code.host_addresses[TL_LAUNCHER], 1, 1,
                            (void *[]){&plan->engine_program});
}

static tl_status prepare(tl_plan_data *plan)
{
    return tl_prepare_gpu(plan, NULL, start);
}

const tl_engine_class tl_cdp_engine = {.backend = &tl_gpu_backend,
                                       .repeats = true,
                                       .small_rounds = 288,
                                       .poll_work = TL_GPU_POLL_WORK,
                                       .probe = probe,
                                       .open = reserve_slots,
                                       .close = return_slots,
                                       .prepare = prepare,
                                       .discard = tl_discard_gpu,
                                       .launch = tl_launch_gpu,
                                       .wait = tl_wait_for_gpu};
