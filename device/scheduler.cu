/* The cdp engine on the device: the launcher and the relauncher.
 *
 * The host launches tl_launcher<<<1, 1>>>. It tail-launches the kernels up to the first decision, then a
 * relauncher. A tail launch starts when all before it has ended, so the relauncher sees their results. It
 * applies the stop rule, checks the flag in pinned memory, and tail-launches the next batch in the same way.
 *
 * A relauncher is one block that first runs whatever small steps are due, which only their module can do. So
 * each module makes its own (tl_relauncher in module.cuh), and all of them end in tl_relaunch() here.
 *
 * CUDA does not promise that an endless chain gives back its slots in the pool of pending launches, so the
 * relaunchers form a tree. After its batch, a relauncher of height h > 0 launches h + 1 of height h - 1. One
 * on the spine launches a tree of its own height and then the next, higher spine. Those that start after the
 * end return at once. A million links nest 19 deep, and 10^12 hold fewer than 192 slots. */
#define TL_SCHEDULER
#include "arguments.h"
#include "builtin.cuh"
#include "lifecycle.h"

#ifndef TL_WITHOUT_CDP

/* A refused launch is skipped, and only the launching thread hears of it: so it ends the run here. */
static __device__ char *reserve(tl_state *state, void *kernel, dim3 grid, dim3 block, unsigned shared_bytes)
{
    char *arguments = (char *)cudaGetParameterBufferV2(kernel, grid, block, shared_bytes);
    if (!arguments)
        tl_fail_run(state, cudaGetLastError());
    return arguments;
}

static __device__ bool commit(tl_state *state, char *arguments, cudaStream_t stream)
{
    const cudaError_t error = cudaLaunchDeviceV2(arguments, stream);
    if (error != cudaSuccess)
        tl_fail_run(state, error);
    state->launches += error == cudaSuccess;
    return error == cudaSuccess;
}

static __device__ char *reserve(tl_state *state, const tl_kernel_call *call)
{
    return reserve(state, call->kernel, dim3(call->grid[0], call->grid[1], call->grid[2]),
                   dim3(call->block[0], call->block[1], call->block[2]), call->shared_bytes);
}

template <typename Argument>
static __device__ void tail_launch(tl_state *state, void *kernel, unsigned blocks, unsigned threads,
                                   Argument argument)
{
    char *arguments = reserve(state, kernel, dim3(blocks), dim3(threads), 0);
    if (!arguments)
        return;
    *(Argument *)arguments = argument;
    commit(state, arguments, cudaStreamTailLaunch);
}

static __device__ bool launch_call(const tl_program *program, int32_t index, const tl_frame *frame,
                                   cudaStream_t stream)
{
    char *arguments = reserve(program->state, &program->calls[index]);
    if (!arguments)
        return false;
    tl_pack_call(program, &program->calls[index], frame, arguments);
    return commit(program->state, arguments, stream);
}

/* Tail launches never overlap, so kernels that are to run side by side get a parent of their own. */
__global__ void tl_fork(const __grid_constant__ tl_fork_argument fork)
{
    for (int32_t i = 0; fork.op && i < fork.op->count && fork.program->state->end != TL_FAILED; i++)
        if (!launch_call(fork.program, fork.op->first + i, &fork.frame, cudaStreamFireAndForget))
            fork.program->state->failed_at = (int32_t)(fork.op - fork.program->ops);
}

static __device__ bool launch_fork(const tl_program *program, const tl_op *op, const tl_program *original)
{
    tl_fork_argument *fork = (tl_fork_argument *)reserve(program->state, program->fork_kernel, 1, 1, 0);
    if (!fork)
        return false;
    fork->program = original;
    fork->op = op;
    tl_copy_frame(program, &fork->frame, &program->state->frame);
    return commit(program->state, (char *)fork, cudaStreamTailLaunch);
}

static __device__ bool launch_wide(const tl_program *program, const tl_kernel_call *call)
{
    char *arguments = reserve(program->state, call);
    if (!arguments)
        return false;
    tl_pack_pass(program, call, arguments);
    return commit(program->state, arguments, cudaStreamTailLaunch);
}

/* Nothing of a batch runs before all of it is queued, so each launch carries its own buffers and frame. */
static __device__ bool launch_op(const tl_program *program, const tl_op *op, const tl_program *original)
{
    if (op->kind == TL_OP_WIDE)
        return launch_wide(program, &program->wides[op->wide].call);
    if (op->kind == TL_OP_KERNEL)
        return launch_call(program, op->first, &program->state->frame, cudaStreamTailLaunch);
    return launch_fork(program, op, original);
}

static __device__ void queue_batch(const tl_program *program, const tl_program *original)
{
    for (int queued = 0; queued < TL_BATCH_LAUNCHES; queued++) {
        const tl_op *op = tl_walk(program);
        if (!tl_is_launch(op) || !launch_op(program, op, original))
            return;
        tl_advance(program->state, op);
    }
}

static __device__ void queue_relauncher(const tl_program *program, tl_link link, int32_t height,
                                        int32_t spine)
{
    tl_state *state = program->state;
    const int32_t module = program->ops[state->position].next_module;
    if (state->end == TL_RUNNING)
        tail_launch(state, program->relaunchers[module], 1, program->block_threads,
                    tl_link{link.program, module, height, spine});
}

/* Thread 0 of a relauncher comes here when it has made every decision that was due. `program` may lie in
 * shared memory, so a child gets the original, from the link. */
__device__ void tl_relaunch(const tl_program *program, tl_link link)
{
    tl_state *state = program->state;
    if (state->reported)
        return;
    if (state->end == TL_RUNNING)
        queue_batch(program, link.program);
    if (link.spine) {
        if (link.height > 0)
            queue_relauncher(program, link, link.height, 0);
        queue_relauncher(program, link, link.height + 1, 1);
    } else {
        for (int32_t child = 0; link.height > 0 && child <= link.height; child++)
            queue_relauncher(program, link, link.height - 1, 0);
    }
    if (state->end == TL_RUNNING)
        return;
    if (tl_plan_exchanges(program))
        tail_launch(state, program->restore_kernel, program->restore_blocks, TL_BLOCK_THREADS, link.program);
    tl_write_report(program);
}

extern "C" __global__ void tl_launcher(const tl_program *program)
{
    tl_begin(program);
    tl_next_block(program, TL_NO_MODULE, false);
    tl_relaunch(program, tl_link{program, TL_NO_MODULE, 0, 1});
}

#endif
