/* The three kernels of a wide launch, whose arguments pass.h describes. */
#ifndef TAILLOOP_DETAIL_WIDE_CUH
#define TAILLOOP_DETAIL_WIDE_CUH

#include <tailloop/detail/pass.h>
#include <tailloop/detail/tiles.cuh>

/* In the library, for the whole block. The first is true in one block of a grid, which then sees all that the
 * others wrote. */
__device__ bool tl_is_last_block(uint32_t *ticket);
__device__ void tl_finish_stage(const tl_program *program, const tl_stage *stage, int32_t live);

/* Scalars holds only a module's scalar steps. They are inlined, as ptxas is sparing with registers only in a
 * kernel, and a kernel has as many as any function that it calls. */
template <typename Scalars>
static __device__ __forceinline__ void tl_end_launch(const tl_program *program, const tl_ending &ending,
                                                     const tl_frame *frame, int32_t live)
{
    if (ending.count == 0 || (ending.lazy && !live) || !tl_is_last_block(program->ticket))
        return;
    tl_site site = {};
    site.frame = frame;
    site.constants = program->tables.constants;
    TL_ROLLED
    for (int32_t index = ending.first; index < ending.first + ending.count; index++) {
        const tl_stage *stage = &program->stages[index];
        tl_finish_stage(program, stage, live);
        TL_ROLLED
        for (int32_t i = 0; tl_thread() == 0 && i < stage->group_count; i++) {
            const tl_group *group = &program->tables.groups[stage->first_group + i];
            TL_ROLLED
            for (int32_t task = 0; task < group->task_count; task++) {
                site.task = &program->tables.tasks[group->first_task + task];
                site.operands = program->tables.operands + site.task->first_operand;
                const int64_t *point = site.task->box.begin;
                const tl_strip strip = {{point[0], point[1], point[2]}, 1, 1, 1, 0, -1};
                Scalars::run(site.task->step, &site, &strip);
            }
        }
        __syncthreads();
    }
}

TL_INLINE const tl_frame *tl_frame_of(const tl_pass &pass)
{
    return pass.order ? &pass.order->pass.frame : &pass.frame;
}

TL_INLINE uint32_t tl_warp_in_grid(void)
{
    return blockIdx.x * (blockDim.x / TL_LANES) + threadIdx.x / TL_LANES;
}

/* A thread's points in a launch of one step. The planner promises that neighbours along x lie side by side
 * and that elements can be counted in 31 bits, so most offsets become part of an instruction. */
struct tl_lean_strip {
    const tl_spread &spread;
    int32_t x, length; /* x counts from the spread's corner */

    __device__ __forceinline__ explicit tl_lean_strip(const tl_spread &given) : spread(given)
    {
        const int32_t left = column() * spread.width, from = max(left, spread.from);
        const int32_t parity = (row() ^ slice() ^ spread.parity) & spread.coloured;
        x = from + ((((int32_t)threadIdx.x << spread.coloured | parity) - from) & (spread.step - 1));
        length = row() < spread.rows ? min(left + spread.width, spread.to) - x : 0;
    }

    static __device__ __forceinline__ int32_t column()
    {
        return (int32_t)(blockIdx.x * blockDim.z + threadIdx.z);
    }

    static __device__ __forceinline__ int32_t row()
    {
        return (int32_t)(blockIdx.y * blockDim.y + threadIdx.y);
    }

    static __device__ __forceinline__ int32_t slice()
    {
        return (int32_t)blockIdx.z;
    }

    __device__ __forceinline__ tl_point point(int32_t further) const
    {
        return tl_point{spread.corner[0] + x + further, spread.corner[1] + row(), spread.corner[2] + slice()};
    }

    __device__ __forceinline__ bool at_once() const
    {
        return spread.at_once;
    }

    __device__ __forceinline__ tl_access access(tl_kind kind, const tl_operand *operand) const
    {
        const int64_t *stride = operand->stride;
        return tl_follows_point(kind) ? tl_access{1, (int32_t)stride[1], (int32_t)stride[2], stride[3], NULL}
                                      : tl_make_access(operand, 0, NULL);
    }

    __device__ __forceinline__ int32_t origin(const tl_operand *operand) const
    {
        return x + row() * (int32_t)operand->stride[1] + slice() * (int32_t)operand->stride[2];
    }

    __device__ __forceinline__ int32_t step(int points) const
    {
        return points > 1 ? TL_LANES : spread.step;
    }

    /* In a team of several warps each thread has one point. The first warp takes the others' terms in order,
     * as if they were its own later points. */
    __device__ __forceinline__ void fold(tl_kind kind, double value, double *partials) const
    {
        __shared__ double terms[TL_BLOCK_THREADS];
        if (blockDim.x > TL_LANES) {
            __syncthreads();
            terms[tl_thread()] = value;
            __syncthreads();
            if (threadIdx.x >= TL_LANES)
                return;
            TL_ROLLED
            for (uint32_t later = TL_LANES; later < blockDim.x; later += TL_LANES)
                value = tl_combine(kind, value, terms[tl_thread() + later]);
        }
        value = tl_fold_lanes(kind, value, min((int32_t)blockDim.x, (int32_t)TL_LANES));
        if (threadIdx.x == 0 && row() < spread.rows && column() < spread.columns)
            partials[((int64_t)slice() * spread.rows + row()) * spread.columns + column()] = value;
    }
};

template <int count> struct tl_solo_pass {
    tl_pass pass;
    tl_word words[count];
    tl_operand operands[count];
};

/* One step, with registers of its own. Outside a graph it loads nothing before its fields. */
template <typename Step, typename Scalars>
__global__ void tl_one_step(const __grid_constant__ tl_solo_pass<Step::declarations> argument)
{
    const tl_pass &pass = argument.pass;
    tl_word words[Step::declarations];
    int32_t live = pass.frame.live;
    TL_UNROLLED
    for (int i = 0; i < Step::declarations; i++)
        words[i] = argument.words[i];
    if (pass.frame.repeats == 0) {
        if (!pass.order || pass.order->pass.frame.repeats == 0)
            return;
        live = pass.order->pass.frame.live;
        TL_UNROLLED
        for (int i = 0; i < Step::declarations; i++)
            words[i] = pass.order->words[i];
    }
    tl_site site = {};
    site.operands = argument.operands;
    site.constants = pass.tables.constants;
    site.partials = pass.tables.partials;
    site.live = live | pass.spread.always_live;
    site.resolved = 1;
    site.words = words;
    const tl_lean_strip strip(pass.spread);
    Step::run(&site, &strip);
    tl_end_launch<Scalars>(pass.program, pass.ending, tl_frame_of(pass), live);
}

/* A few steps that run in turn on each tile. */
template <typename Steps, typename Scalars>
__global__ void tl_one_group(const __grid_constant__ tl_group_pass argument)
{
    const tl_pass &pass = argument.pass;
    if ((pass.order ? pass.order->pass.frame.repeats : pass.frame.repeats) == 0)
        return;
    const int32_t live = pass.order ? pass.order->pass.frame.live : pass.frame.live;
    const tl_place_in_group place = tl_place_of(&pass.group, tl_warp_in_grid());
    tl_site site = {};
    site.constants = pass.tables.constants;
    site.partials = pass.tables.partials;
    site.resolved = 1;
    for (int32_t task = 0; task < pass.group.task_count; task++) {
        site.task = &argument.tasks[task];
        if (!tl_meets(&site.task->box, &pass.group, place))
            continue;
        site.operands = argument.operands + site.task->first_operand;
        site.words = argument.words + site.task->first_operand;
        site.ordered = pass.order ? pass.order->words + site.task->first_operand : NULL;
        site.live = live | !site.task->lazy;
        tl_run_task<Steps>(&site, &pass.group, place);
    }
    tl_end_launch<Scalars>(pass.program, pass.ending, tl_frame_of(pass), live);
}

/* Several groups, a long one, or one that repeats. */
template <typename Steps, typename Scalars> __global__ void tl_any_stage(const __grid_constant__ tl_pass pass)
{
    const tl_frame *frame = tl_frame_of(pass);
    if (frame->repeats == 0)
        return;
    if (tl_warp_in_grid() < pass.stage.tiles)
        tl_run_tile<Steps>(pass.tables, pass.stage, frame, tl_warp_in_grid());
    tl_end_launch<Scalars>(pass.program, pass.ending, frame, frame->live);
}

#endif
