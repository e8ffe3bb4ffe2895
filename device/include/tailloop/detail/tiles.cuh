/* How warps run the tiles of a group, and fold what their lanes have reduced. */
#ifndef TAILLOOP_DETAIL_TILES_CUH
#define TAILLOOP_DETAIL_TILES_CUH

#include <tailloop/detail/port.cuh>
#include <tailloop/detail/program.h>
#include <tailloop/detail/step_roles.h>

#define TL_WHOLE_WARP 0xffffffffU

/* A thread's number in its block, and the threads that the block has. */
TL_INLINE uint32_t tl_thread(void)
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

TL_INLINE uint32_t tl_threads(void)
{
    return blockDim.x * blockDim.y * blockDim.z;
}

/* A row's lanes are an aligned part of a chunk's 32. The others would hold the identity, so leaving them out
 * gives the same bits. The whole warp must call this. */
TL_INLINE double tl_fold_lanes(tl_kind kind, double value, int32_t lanes)
{
    for (int32_t distance = lanes / 2; distance > 0; distance /= 2)
        value = tl_combine(kind, value, __shfl_xor_sync(TL_WHOLE_WARP, value, distance));
    return value;
}

/* One thread's points of one task: `apart` from one another in one row, from `first` on and within `length`
 * of it. Neighbouring lanes have neighbouring points. A step takes this or a tl_lean_strip. */
struct tl_strip {
    tl_point first;
    int32_t length, apart, lanes;
    int32_t separate; /* as in the task */
    int64_t partial;  /* where the first lane of a row keeps the chunk's result; -1 in the others */

    __device__ __forceinline__ tl_point point(int32_t further) const
    {
        return tl_point{first.x + further, first.y, first.z};
    }

    /* Whether a step may take several points at a time. */
    __device__ __forceinline__ bool at_once() const
    {
        return separate;
    }

    __device__ __forceinline__ tl_access access(tl_kind, const tl_operand *operand) const
    {
        return tl_make_access(operand, 0, NULL);
    }

    __device__ __forceinline__ int64_t origin(const tl_operand *operand) const
    {
        return first.x * operand->stride[0] + first.y * operand->stride[1] + first.z * operand->stride[2];
    }

    __device__ __forceinline__ int32_t step(int) const
    {
        return apart;
    }

    __device__ __forceinline__ void fold(tl_kind kind, double value, double *partials) const
    {
        value = tl_fold_lanes(kind, value, lanes);
        if (partial >= 0)
            partials[partial] = value;
    }
};

TL_INLINE const tl_group *tl_group_of(const tl_group *groups, int32_t count, uint32_t tile)
{
    while (count > 1) {
        const int32_t half = count / 2;
        const bool later = groups[half].first_tile <= tile;
        groups += later ? half : 0;
        count = later ? count - half : half;
    }
    return groups;
}

/* A tile's place in its group. It is kept small, as it stays in registers while the steps run. */
typedef struct tl_place_in_group {
    uint32_t column, row, slice;
} tl_place_in_group;

TL_INLINE tl_place_in_group tl_place_of(const tl_group *group, uint32_t tile)
{
    const uint32_t in_group = tile - group->first_tile, pile = in_group / group->band_height;
    const uint32_t band = pile / group->columns, slice = band / group->bands;
    const tl_place_in_group place = {pile - band * group->columns,
                                     (band - slice * group->bands - pile) * group->band_height + in_group,
                                     slice};
    return place;
}

TL_INLINE tl_point tl_corner_of(const tl_group *group, tl_place_in_group place)
{
    const tl_point corner = {group->origin[0] + (int64_t)place.column * group->width,
                             group->origin[1] + (int64_t)place.row * (TL_LANES >> group->lane_bits),
                             group->origin[2] + place.slice};
    return corner;
}

TL_INLINE bool tl_meets(const tl_box *box, const tl_group *group, tl_place_in_group place)
{
    const tl_point corner = tl_corner_of(group, place);
    return (corner.x < box->end[0]) & (corner.x + group->width > box->begin[0]) & (corner.y < box->end[1]) &
           (corner.y + (TL_LANES >> group->lane_bits) > box->begin[1]) & (corner.z < box->end[2]) &
           (corner.z >= box->begin[2]);
}

/* For a task whose box meets the tile. */
TL_INLINE tl_strip tl_cut_strip(const tl_task *task, const tl_group *group, tl_place_in_group place)
{
    const tl_box *box = &task->box;
    const tl_point corner = tl_corner_of(group, place);
    const int32_t width = group->width, lane_bits = group->lane_bits;
    const int32_t lanes = 1 << lane_bits, lane = (int32_t)(threadIdx.x % TL_LANES);
    const int32_t coloured = box->colour != TL_ALL_POINTS;
    const int64_t y = corner.y + (lane >> lane_bits), chunk = corner.x & -(int64_t)TL_CHUNK;
    const bool in_box = y >= box->begin[1] && y < box->end[1];
    /* From here on, x counts from the start of the chunk. */
    const int32_t from = (int32_t)((corner.x > box->begin[0] ? corner.x : box->begin[0]) - chunk);
    const int32_t to = (int32_t)((corner.x + width < box->end[0] ? corner.x + width : box->end[0]) - chunk);
    const int32_t first = from >> coloured, mine = first + ((lane - first) & (lanes - 1)),
                  step = lanes << coloured;
    int32_t x = (mine << coloured) + (int32_t)tl_off_colour(box->colour, 0, y, corner.z);
    x += x < from ? step : 0;
    tl_strip strip;
    strip.first = tl_point{chunk + x, y, corner.z};
    strip.apart = step;
    strip.length = in_box ? to - x : 0;
    strip.lanes = lanes;
    strip.separate = task->separate;
    strip.partial = in_box && (lane & (lanes - 1)) == 0 ? tl_partial_index(box, chunk, y, corner.z) : -1;
    return strip;
}

/* Steps::run(index, site, strip) runs one step of a module. The barrier orders the accesses of lanes that
 * take different points of the tile in different tasks. */
template <typename Steps>
TL_INLINE void tl_run_task(const tl_site *site, const tl_group *group, tl_place_in_group place)
{
    const tl_strip strip = tl_cut_strip(site->task, group, place);
    Steps::run(site->task->step, site, &strip);
    __syncwarp();
}

/* Each lane tests the boxes of every 32nd task, once for all repeats. The warp then visits only those that
 * meet its tile. */
template <typename Steps>
TL_INLINE void tl_run_tile(const tl_tables &tables, const tl_stage &stage, const tl_frame *frame,
                           uint32_t tile)
{
    const tl_group *group = tl_group_of(tables.groups + stage.first_group, stage.group_count, tile);
    const tl_place_in_group place = tl_place_of(group, tile);
    uint32_t meeting = 0;
    for (int32_t task = threadIdx.x % TL_LANES; task < group->task_count; task += TL_LANES)
        meeting |= (uint32_t)tl_meets(&tables.tasks[group->first_task + task].box, group, place)
                   << task / TL_LANES;
    tl_site site = {};
    site.frame = frame;
    site.buffers = tables.buffers;
    site.constants = tables.constants;
    site.partials = tables.partials;
    site.depth = stage.depth;
    site.permutation = (const uint8_t *)tables.constants + stage.permutation;
    for (int32_t first = 0;;) {
        for (uint32_t rest = __ballot_sync(TL_WHOLE_WARP, meeting >> first / TL_LANES & 1); rest;
             rest &= rest - 1) {
            site.task = &tables.tasks[group->first_task + first + __ffs((int)rest) - 1];
            site.operands = tables.operands + site.task->first_operand;
            site.live = !site.task->lazy || (frame->live && site.repeat == frame->repeats - 1);
            tl_run_task<Steps>(&site, group, place);
        }
        if ((first += TL_LANES) < group->task_count)
            continue;
        if (++site.repeat == frame->repeats)
            return;
        first = 0;
        site.turns = site.turns + 1 < stage.period ? site.turns + 1 : 0;
    }
}

#endif
