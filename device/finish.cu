/* The upper levels of a reduction's tree, in one block, and how a grid chooses that block. */
#define TL_SCHEDULER
#include "builtin.cuh"

/* Each block takes a ticket after a fence, so the one that takes the last sees what all the others wrote.
 * That also puts the count back to 0 for the next launch. */
__device__ bool tl_is_last_block(uint32_t *ticket)
{
    const uint32_t last = gridDim.x * gridDim.y * gridDim.z - 1;
    bool is_last = false;
    __syncthreads();
    if (tl_thread() == 0) {
        __threadfence();
        is_last = atomicInc(ticket, last) == last;
        if (is_last)
            __threadfence();
    }
    return __syncthreads_or(is_last);
}

template <tl_kind kind> TL_INLINE double fold_chunk(const double *terms, int32_t count)
{
    const int32_t lane = (int32_t)(tl_thread() % TL_LANES);
    double value = tl_identity(kind);
    TL_UNROLLED
    for (int32_t term = lane, row = 0; row < TL_CHUNK / TL_LANES; row++, term += TL_LANES)
        value = tl_combine(kind, value, term < count ? terms[term] : tl_identity(kind));
    return tl_fold_lanes(kind, value, TL_LANES);
}

/* `rotation` spreads short reductions over the block's warps. */
template <tl_kind kind>
TL_INLINE void finish_reduction(const tl_finish *finish, double *partials, int32_t rotation)
{
    const uint32_t warps = tl_threads() / TL_LANES,
                   warp = (tl_thread() / TL_LANES + (uint32_t)rotation) % warps;
    double *terms = tl_in_global_memory(partials + finish->first_partial);
    TL_ROLLED
    for (int64_t count = finish->count;; terms += count, count = (count - 1) / TL_CHUNK + 1) {
        TL_ROLLED
        for (int64_t first = warp * TL_CHUNK; first < count; first += warps * TL_CHUNK) {
            const double value =
                fold_chunk<kind>(terms + first, (int32_t)min(count - first, (int64_t)TL_CHUNK));
            if (tl_thread() % TL_LANES == 0)
                *(count <= TL_CHUNK ? finish->scalar : &terms[count + first / TL_CHUNK]) = value;
        }
        if (count <= TL_CHUNK)
            return;
        __syncthreads();
    }
}

__device__ void tl_finish_stage(const tl_program *program, const tl_stage *stage, int32_t live)
{
    TL_ROLLED
    for (int32_t i = 0; i < stage->finish_count; i++) {
        const tl_finish *finish = &program->finishes[stage->first_finish + i];
        if (finish->lazy && !live)
            continue;
        if (finish->kind == TL_KIND_SUM)
            finish_reduction<TL_KIND_SUM>(finish, program->tables.partials, i);
        else if (finish->kind == TL_KIND_MAX)
            finish_reduction<TL_KIND_MAX>(finish, program->tables.partials, i);
        else
            finish_reduction<TL_KIND_MIN>(finish, program->tables.partials, i);
    }
}
