/* The kernels that TL_MODULE makes. Each reaches its steps through a switch: a call through a pointer would
 * take the registers of the heaviest step in the whole program. */
#ifndef TAILLOOP_DETAIL_MODULE_CUH
#define TAILLOOP_DETAIL_MODULE_CUH

#include <tailloop/detail/gpu_code.cuh>
#include <tailloop/detail/tiles.cuh>

/* In the library, for one thread. Makes the decisions that are due, and gives the position of a BLOCK op that
 * this module can run now, or -1. */
__device__ int32_t tl_next_block(const tl_program *program, int32_t module, bool ran_block);
/* Moves past the run of launches at `segment`, if that is the position; a negative one begins the run. */
__device__ bool tl_wake(const tl_program *program, int32_t segment);
__device__ void tl_relaunch(tl_link link);
__device__ void tl_steer_graph(const tl_program *program);
__device__ void tl_close_if_ended(const tl_program *program);
/* For every thread. */
__device__ void tl_exchange_in_grid(const tl_program *program);

TL_INLINE uint32_t tl_warp_in_grid(void)
{
    return blockIdx.x * (TL_BLOCK_THREADS / TL_LANES) + threadIdx.x / TL_LANES;
}

/* One wide stage. Steps is a whole module, or one step alone so that it has registers of its own. */
template <typename Steps> __global__ void tl_fused(const __grid_constant__ tl_pass pass)
{
    if (pass.state && (pass.state->end != TL_RUNNING || pass.state->position != pass.segment))
        return;
    const uint32_t tile = tl_warp_in_grid();
    if (tile < pass.stage.tiles)
        tl_run_tile<Steps>(pass.tables, pass.stage, pass.state ? &pass.state->frame : &pass.frame, tile);
}

/* The next three kernels share this. */
template <typename Steps>
__device__ __noinline__ void tl_run_stage(const tl_program *program, int32_t index, uint32_t warp,
                                          uint32_t warps)
{
    const tl_stage *stage = &program->stages[index];
    for (uint32_t tile = warp; tile < stage->tiles; tile += warps)
        tl_run_tile<Steps>(program->tables, *stage, &program->state->frame, tile);
}

/* Runs small steps, finishes reductions and decides, for as long as nothing has to be launched: a tiny loop
 * never leaves this function. Only thread 0's `awake` counts. */
template <typename Steps>
__device__ __noinline__ void tl_run_blocks(const tl_program *program, int32_t module, bool awake)
{
    tl_state *state = program->state;
    for (bool ran_block = false;; ran_block = true) {
        if (threadIdx.x == 0)
            state->block = awake ? tl_next_block(program, module, ran_block) : -1;
        __syncthreads();
        if (state->block < 0)
            return;
        const tl_op *op = &program->ops[state->block];
        for (int32_t index = op->first; index < op->first + op->count; index++) {
            const tl_stage *stage = &program->stages[index];
            tl_run_stage<Steps>(program, index, threadIdx.x / TL_LANES, blockDim.x / TL_LANES);
            for (int32_t i = 0; i < stage->finish_count; i++)
                if (state->frame.live || !program->finishes[stage->first_finish + i].lazy)
                    tl_finish_reduction(&program->finishes[stage->first_finish + i], i);
            __syncthreads();
        }
    }
}

#ifdef TL_WITHOUT_CDP
#define TL_RELAUNCHER_OF(Steps) NULL
#else
#define TL_RELAUNCHER_OF(Steps) TL_HOST_ADDRESS(tl_relauncher<Steps>)

template <typename Steps> __global__ void __launch_bounds__(TL_BLOCK_THREADS) tl_relauncher(tl_link link)
{
    tl_run_blocks<Steps>(link.program, link.module, true);
    if (threadIdx.x == 0)
        tl_relaunch(link);
}
#endif

/* The node that follows the launches of `segment` in a graph. It sets the graph's conditions for the next. */
template <typename Steps>
__global__ void __launch_bounds__(TL_BLOCK_THREADS)
    tl_graph_driver(const tl_program *program, int32_t module, int32_t segment)
{
    const bool awake = threadIdx.x == 0 && tl_wake(program, segment);
    tl_run_blocks<Steps>(program, module, awake);
    if (awake)
        tl_steer_graph(program);
}

/* Block 0 drives while the others wait at the barrier, and then all run the launches that it came to. */
template <typename Steps>
__global__ void __launch_bounds__(TL_BLOCK_THREADS) tl_persistent(const tl_program *program)
{
    for (int32_t segment = -1;;) {
        if (blockIdx.x == 0) {
            tl_run_blocks<Steps>(program, 0, threadIdx.x == 0 && tl_wake(program, segment));
            if (threadIdx.x == 0)
                tl_close_if_ended(program);
        }
        tl_grid_barrier();
        if (program->state->end != TL_RUNNING)
            break;
        segment = program->state->position;
        for (int32_t i = 0; i < program->ops[segment].segment; i++) {
            tl_run_stage<Steps>(program, program->ops[segment + i].first, tl_warp_in_grid(),
                                gridDim.x * (TL_BLOCK_THREADS / TL_LANES));
            tl_grid_barrier();
        }
    }
    tl_exchange_in_grid(program);
}

/* Defines the tl_gpu_code `name`. The last two arguments are the addresses of the steps' own kernels. */
#define TL_GPU_CODE(name, Steps, FusedSteps, count, solo_on_host, solo_on_device)                    \
    static const void *const name##_on_host[] = {                                                    \
        TL_RELAUNCHER_OF(Steps), TL_HOST_ADDRESS(tl_graph_driver<Steps>),                            \
        TL_HOST_ADDRESS(tl_persistent<Steps>), TL_HOST_ADDRESS(tl_fused<FusedSteps>), solo_on_host}; \
    __device__ void *name##_on_device[] = {&tl_link_anchor,                                          \
                                           TL_LAUNCHABLE(tl_relauncher<Steps>),                      \
                                           NULL,                                                     \
                                           NULL,                                                     \
                                           TL_LAUNCHABLE(tl_fused<FusedSteps>),                      \
                                           solo_on_device};                                          \
    extern "C" const tl_gpu_code name = {TL_FIRST_SOLO + (count), name##_on_host, &name##_on_device}

#endif
