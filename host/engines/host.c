/* The host engine, which is the usual way to run such a loop: the CPU launches each item, and at each check
 * waits and copies the value back. */
#include "cpu_side.h"
#include "gpu.h"

static tl_status run(tl_plan_data *plan, const tl_op *op)
{
    int32_t stage = op->first;
    if (op->kind == TL_OP_BLOCK)
        return tl_launch_kernel(plan, tl_builtin_code.host_addresses[TL_FINISHER], 1,
                                plan->program.block_threads, (void *[]){&plan->engine_program, &stage});
    tl_host_launch launch;
    tl_describe_launch(plan, op, 0, NULL, &launch);
    plan->host_launches++;
    return TL_CUDA(cudaLaunchKernel(launch.kernel, launch.grid, launch.block, launch.arguments,
                                    launch.shared_bytes, plan->context->options.stream));
}

static tl_status drain(tl_plan_data *plan)
{
    return TL_CUDA(cudaStreamSynchronize(plan->context->options.stream));
}

static tl_status exchange(tl_plan_data *plan)
{
    const tl_program *program = &plan->program;
    TL_TRY(tl_send_image(plan, program->state, sizeof *program->state));
    TL_TRY(tl_send_image(plan, program->exchanges,
                         (size_t)program->state->exchange_count * sizeof *program->exchanges));
    TL_TRY(tl_launch_kernel(plan, tl_builtin_code.host_addresses[TL_RESTORE], program->restore_blocks,
                            TL_BLOCK_THREADS, (void *[]){&plan->engine_program}));
    return drain(plan);
}

/* The walk changes the image, so the copies of it that are queued must be over first. */
static tl_status start(tl_plan_data *plan)
{
    static const tl_executor executor = {run, drain, exchange};
    TL_TRY(drain(plan));
    return tl_walk_on_host(plan, &executor);
}

static tl_status prepare(tl_plan_data *plan)
{
    return tl_prepare_gpu(plan, NULL, start);
}

const tl_engine_class tl_host_engine = {.backend = &tl_gpu_backend,
                                        .reference = true,
                                        .poll_work = TL_GPU_POLL_WORK,
                                        .probe = tl_probe_gpu,
                                        .prepare = prepare,
                                        .discard = tl_discard_gpu,
                                        .launch = tl_launch_gpu,
                                        .wait = tl_wait_for_gpu};
