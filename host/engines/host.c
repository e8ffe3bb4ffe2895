/* The host engine, which is the usual way to run such a loop: the CPU launches each item, and at each check
 * waits and copies the value back. */
#include "cpu_side.h"
#include "gpu.h"

static tl_status run(tl_executable *executable, const tl_op *op)
{
    int32_t stage = op->first;
    if (op->kind == TL_OP_BLOCK)
        return tl_launch_kernel(executable, tl_builtin_code.host_addresses[TL_FINISHER], 1,
                                executable->program.block_threads,
                                (void *[]){&executable->engine_program, &stage});
    tl_host_launch launch;
    tl_describe_launch(executable, op, 0, NULL, &launch);
    tl_gpu_part_of(executable)->host_launches++;
    return TL_CUDA(cudaLaunchKernel(launch.kernel, launch.grid, launch.block, launch.arguments,
                                    launch.shared_bytes, executable->context->options.stream));
}

static tl_status drain(tl_executable *executable)
{
    return TL_CUDA(cudaStreamSynchronize(executable->context->options.stream));
}

static tl_status exchange(tl_executable *executable)
{
    const tl_program *program = &executable->program;
    TL_TRY(tl_send_image(executable, program->state, sizeof *program->state));
    TL_TRY(tl_send_image(executable, program->exchanges,
                         (size_t)program->state->exchange_count * sizeof *program->exchanges));
    TL_TRY(tl_launch_kernel(executable, tl_builtin_code.host_addresses[TL_RESTORE], program->restore_blocks,
                            TL_BLOCK_THREADS, (void *[]){&executable->engine_program}));
    return drain(executable);
}

/* The walk changes the image, so the copies of it that are queued must be over first. */
static tl_status start(tl_executable *executable)
{
    static const tl_executor executor = {.run = run, .drain = drain, .exchange = exchange};
    TL_TRY(drain(executable));
    return tl_walk_on_host(executable, &executor);
}

static tl_status prepare(tl_executable *executable)
{
    return tl_prepare_gpu(executable, NULL, start);
}

const tl_engine_class tl_host_engine = {.backend = &tl_gpu_backend,
                                        .tuning = {.makes_grids = true, .poll_work = TL_GPU_POLL_WORK},
                                        .walks_on_caller = true,
                                        .probe = tl_probe_gpu,
                                        .prepare = prepare,
                                        .discard = tl_discard_gpu,
                                        .launch = tl_launch_gpu,
                                        .wait = tl_wait_for_gpu};
