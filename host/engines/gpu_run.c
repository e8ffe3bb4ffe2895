/* Preparing, launching and waiting, as every GPU engine does them. */
#include "gpu.h"

#include "arguments.h"

#include <stdlib.h>

static const tl_gpu_code *code_of(const tl_schedule *schedule, int32_t module)
{
    return schedule->modules.count ? schedule->modules.items[module]->gpu : &tl_empty_module_code;
}

const void *tl_driver_of(const tl_executable *executable, int32_t module, int which)
{
    return executable->schedule->tuning.compiled
               ? tl_gpu_part_of(executable)->driver
               : code_of(executable->schedule, module)->host_addresses[which];
}

const void *tl_kernel_of(const tl_executable *executable, const tl_op *launch)
{
    const tl_schedule *schedule = executable->schedule;
    return schedule->tuning.compiled
               ? tl_gpu_part_of(executable)->launches[launch->wide]
               : code_of(schedule, launch->module)->host_addresses[schedule->wides.items[launch->wide].entry];
}

static tl_status load_module(tl_executable *executable, int32_t module)
{
    const tl_schedule *schedule = executable->schedule;
    void *addresses[TL_FIRST_SOLO + TL_MAX_DECLARATIONS];
    TL_TRY(tl_load_code(executable->context, code_of(schedule, module), "module",
                        schedule->modules.count ? schedule->modules.items[module]->name : "", addresses));
    ((void **)tl_writable(executable, executable->program.relaunchers))[module] = addresses[TL_RELAUNCHER];
    for (const tl_op *op = schedule->ops.items; op < schedule->ops.items + schedule->ops.count; op++) {
        if (op->kind != TL_OP_WIDE || op->module != module)
            continue;
        tl_wide *wide = tl_writable(executable, &executable->program.wides[op->wide]);
        wide->call.kernel = addresses[wide->entry];
    }
    return TL_OK;
}

static tl_status prepare_here(tl_executable *executable, tl_status (*build)(tl_executable *executable))
{
    tl_gpu_part *gpu = executable->engine_data;
    const tl_schedule *schedule = executable->schedule;
    void *addresses[TL_BUILTIN_KERNELS];
    TL_TRY(TL_CUDA(cudaEventCreate(&gpu->began)));
    TL_TRY(TL_CUDA(cudaEventCreate(&gpu->ended)));
    TL_TRY(tl_load_code(executable->context, &tl_builtin_code, "the library", "tailloop", addresses));
    executable->on_engine.fork_kernel = addresses[TL_FORK];
    executable->on_engine.restore_kernel = addresses[TL_RESTORE];
    gpu->launcher = tl_builtin_code.host_addresses[TL_LAUNCHER];
    gpu->restorer = tl_builtin_code.host_addresses[TL_RESTORE];
    if (schedule->tuning.compiled)
        TL_TRY(tl_load_compiled(executable));
    for (int32_t module = 0; !schedule->tuning.compiled && module < tl_module_count(schedule); module++)
        TL_TRY(load_module(executable, module));
    for (int32_t i = 0; i < schedule->wides.count; i++) {
        tl_pass *pass =
            tl_writable(executable, executable->program.passes + schedule->wides.items[i].call.arguments);
        pass->program = executable->engine_program;
        pass->tables = executable->on_engine.tables;
    }
    return build ? build(executable) : TL_OK;
}

tl_status tl_prepare_gpu(tl_executable *executable, tl_status (*build)(tl_executable *executable),
                         tl_status (*start)(tl_executable *executable))
{
    tl_gpu_part *gpu = executable->engine_data = tl_zeroed(1, sizeof *gpu);
    tl_status status;
    if (!gpu)
        return TL_ERROR_MEMORY;
    gpu->start = start;
    TL_ON_GPU(executable->context->options.device, status, prepare_here(executable, build));
    return status;
}

void tl_destroy_graph(tl_gpu_part *gpu)
{
    bool failed = gpu->instance && cudaGraphExecDestroy(gpu->instance) != cudaSuccess;
    failed |= gpu->graph && cudaGraphDestroy(gpu->graph) != cudaSuccess;
    if (failed)
        cudaGetLastError();
    gpu->instance = NULL;
    gpu->graph = NULL;
}

void tl_discard_gpu(tl_executable *executable)
{
    tl_gpu_part *gpu = executable->engine_data;
    tl_destroy_graph(gpu);
    tl_unload_compiled(gpu);
    bool failed = gpu->began && cudaEventDestroy(gpu->began) != cudaSuccess;
    failed |= gpu->ended && cudaEventDestroy(gpu->ended) != cudaSuccess;
    if (failed)
        cudaGetLastError();
    if (executable->on_engine.orders)
        executable->context->backend->release(executable->context, TL_ON_ENGINE, executable->on_engine.orders,
                                              gpu->order_bytes);
    free(gpu);
}

/* A run that cannot be waited for must not go on behind the caller's back. */
static tl_status abandon(tl_executable *executable, tl_status status)
{
    int32_t *cancels = &executable->schedule->loops.items[0]->board->cancels;
    __atomic_fetch_add(cancels, 1, __ATOMIC_RELEASE);
    if (cudaStreamSynchronize(executable->context->options.stream) != cudaSuccess)
        cudaGetLastError();
    __atomic_fetch_sub(cancels, 1, __ATOMIC_RELEASE);
    tl_set_running(executable->engine_data, false);
    return status;
}

static tl_status launch_here(tl_executable *executable)
{
    tl_gpu_part *gpu = executable->engine_data;
    cudaStream_t stream = executable->context->options.stream;
    if (tl_begins_run(executable->program.settings->mode)) {
        gpu->host_launches = 0;
        TL_TRY(TL_CUDA(cudaEventRecord(gpu->began, stream)));
    }
    TL_TRY(gpu->start(executable));
    return TL_CUDA(cudaEventRecord(gpu->ended, stream));
}

tl_status tl_launch_gpu(tl_executable *executable, bool blocking)
{
    tl_status status;
    (void)blocking;
    tl_set_running(executable->engine_data, true);
    TL_ON_GPU(executable->context->options.device, status, launch_here(executable));
    return status == TL_OK ? TL_OK : abandon(executable, status);
}

/* The device is promised to make progress only while the host keeps calling into CUDA. */
static cudaError_t wait_for_event(cudaEvent_t event, double seconds)
{
    if (seconds < 0)
        return cudaEventSynchronize(event);
    const int64_t start = tl_device_nanoseconds();
    for (;;) {
        const cudaError_t error = cudaEventQuery(event);
        const int64_t waited = tl_device_nanoseconds() - start;
        if (error != cudaErrorNotReady || (double)waited >= seconds * 1e9)
            return error;
        if (waited > 1000000)
            nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    }
}

static tl_status explain_refusal(const tl_schedule *schedule, const tl_state *state)
{
    const tl_op *op = &schedule->ops.items[state->failed_at];
    const char *name =
        op->kind == TL_OP_WIDE
            ? tl_item_name(schedule->task_items
                               .items[schedule->groups.items[schedule->stages.items[op->first].first_group]
                                          .first_task])
        : tl_is_launch(op) ? tl_item_name(schedule->call_items.items[op->first])
                           : "the relauncher";
    return tl_fail(
        TL_ERROR_DEVICE,
        "loop \"%s\": the device refused a launch at \"%s\": %s (%s). The fields hold part of an iteration",
        schedule->loops.items[0]->name, name, cudaGetErrorString((cudaError_t)state->error),
        cudaGetErrorName((cudaError_t)state->error));
}

tl_status tl_wait_for_gpu(tl_executable *executable, double seconds, tl_cost *cost)
{
    tl_gpu_part *gpu = executable->engine_data;
    const tl_report *report = executable->program.report;
    const cudaError_t error = wait_for_event(gpu->ended, seconds);
    float milliseconds;
    if (error == cudaErrorNotReady) {
        /* Some versions of the runtime keep this answer as the thread's last error. */
        if (cudaPeekAtLastError() == cudaErrorNotReady)
            cudaGetLastError();
        return TL_PENDING;
    }
    if (error != cudaSuccess)
        return abandon(executable, tl_cuda(error, "a kernel of the loop, or waiting for it,"));
    tl_set_running(gpu, false);
    if (tl_load_acquire(&report->serial) == executable->program.settings->serial &&
        report->state.end == TL_FAILED)
        return explain_refusal(executable->schedule, &report->state);
    TL_TRY(TL_CUDA(cudaEventElapsedTime(&milliseconds, gpu->began, gpu->ended)));
    *cost = (tl_cost){1e-3 * milliseconds, gpu->host_launches};
    return TL_OK;
}

static void set_grid(tl_host_launch *launch, const tl_kernel_call *call)
{
    launch->grid = tl_dim3(call->grid[0], call->grid[1], call->grid[2]);
    launch->block = tl_dim3(call->block[0], call->block[1], call->block[2]);
    launch->shared_bytes = call->shared_bytes;
}

void tl_describe_launch(const tl_executable *executable, const tl_op *op, int32_t index,
                        const tl_order *order, tl_host_launch *launch)
{
    const tl_schedule *schedule = executable->schedule;
    if (op->kind == TL_OP_WIDE) {
        const tl_wide *wide = &schedule->wides.items[op->wide];
        launch->kernel = tl_kernel_of(executable, op);
        set_grid(launch, &wide->call);
        memcpy(launch->packed, executable->program.passes + wide->call.arguments,
               (size_t)wide->call.argument_bytes);
        launch->pass.order = order;
        if (!order)
            tl_update_pass(&executable->program, &wide->call, launch->packed);
        launch->arguments[0] = launch->packed;
        return;
    }
    const tl_kernel_call *call = &schedule->calls.items[op->first + index];
    const tl_item *item = schedule->call_items.items[op->first + index];
    launch->kernel = item->kernel->code.host_addresses[0];
    set_grid(launch, call);
    tl_pack_call(&executable->program, call, &executable->program.state->frame, launch->packed);
    for (int i = 0; i < item->binding_count; i++)
        launch->arguments[i] = launch->packed + item->bindings[i].position;
}

tl_status tl_launch_kernel(tl_executable *executable, const void *kernel, unsigned blocks, unsigned threads,
                           void **arguments)
{
    tl_gpu_part_of(executable)->host_launches++;
    return TL_CUDA(cudaLaunchKernel(kernel, tl_dim3(blocks, 1, 1), tl_dim3(threads, 1, 1), arguments, 0,
                                    executable->context->options.stream));
}
