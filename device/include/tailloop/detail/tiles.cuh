/* How warps run the tiles of a stage, and how a block finishes a reduction. */
#ifndef TAILLOOP_DETAIL_TILES_CUH
#define TAILLOOP_DETAIL_TILES_CUH

#include <tailloop/detail/port.cuh>
#include <tailloop/detail/program.h>
#include <tailloop/detail/step_roles.h>

/* One thread's points of one task: `count` of them in one row, from `first` on and 1 << step_bits apart.
 * Neighbouring lanes have neighbouring points. */
typedef struct tl_strip {
    tl_point first;
    int32_t count, step_bits, lanes;
    int64_t
        partial; /* where the first lane of a row of the task keeps the chunk's result; -1 in the others */
} tl_strip;

/* A row's lanes are an aligned part of a chunk's 32. The others would hold the identity, so leaving them out
 * gives the same bits. The whole warp must call this. */
TL_INLINE double tl_fold_lanes(tl_kind kind, double value, int32_t lanes)
{
    for (int32_t distance = lanes / 2; distance > 0; distance /= 2)
        value = tl_combine(kind, value, __shfl_xor_sync(0xffffffffU, value, distance));
    return value;
}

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

/* False, for the whole warp, if the box misses the tile. */
TL_INLINE bool tl_cut_strip(const tl_box *box, const tl_group *group, tl_place_in_group place,
                            tl_strip *strip)
{
    const int32_t width = group->width, lane_bits = group->lane_bits, rows = TL_LANES >> lane_bits;
    const tl_point corner = {group->origin[0] + (int64_t)place.column * width,
                             group->origin[1] + (int64_t)place.row * rows, group->origin[2] + place.slice};
    if (corner.x >= box->end[0] || corner.x + width <= box->begin[0] || corner.y >= box->end[1] ||
        corner.y + rows <= box->begin[1] || corner.z >= box->end[2] || corner.z < box->begin[2])
        return false;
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
    strip->first.x = chunk + x;
    strip->first.y = y;
    strip->first.z = corner.z;
    strip->step_bits = lane_bits + coloured;
    strip->count = in_box ? (to - x + step - 1) >> strip->step_bits : 0;
    strip->lanes = lanes;
    strip->partial = in_box && (lane & (lanes - 1)) == 0 ? tl_partial_index(box, chunk, y, corner.z) : -1;
    return true;
}

/* Steps::run(index, site, strip) runs one step of a module. Steps::alone promises groups of one task that do
 * not repeat, and so leaves nothing but that step's own values in registers. The barrier after each task
 * orders the accesses of lanes that take different points of the tile in different tasks. */
template <typename Steps>
TL_INLINE void tl_run_tile(const tl_tables &tables, const tl_stage &stage, const tl_frame *frame,
                           uint32_t tile)
{
    const tl_group *group = tl_group_of(tables.groups + stage.first_group, stage.group_count, tile);
    const tl_place_in_group place = tl_place_of(group, tile);
    tl_site site = {};
    site.frame = frame;
    site.buffers = tables.buffers;
    site.constants = tables.constants;
    site.depth = stage.depth;
    site.permutation = (const uint8_t *)tables.constants + stage.permutation;
    for (int32_t task = 0;;) {
        tl_strip strip;
        site.task = &tables.tasks[group->first_task + task];
        if (tl_cut_strip(&site.task->box, group, place, &strip)) {
            site.operands = tables.operands + site.task->first_operand;
            site.live = !site.task->lazy || (frame->live && site.repeat == frame->repeats - 1);
            Steps::run(site.task->step, &site, &strip);
            if (!Steps::alone)
                __syncwarp();
        }
        if (Steps::alone)
            return;
        if (++task < group->task_count)
            continue;
        if (++site.repeat == frame->repeats)
            return;
        task = 0;
        site.turns = site.turns + 1 < stage.period ? site.turns + 1 : 0;
    }
}

/* The whole block calls this. `rotation` spreads short reductions over its warps. */
TL_INLINE void tl_finish_reduction(const tl_finish *finish, int32_t rotation)
{
    const uint32_t warps = blockDim.x / TL_LANES, lane = threadIdx.x % TL_LANES;
    const tl_kind kind = finish->kind;
    double *terms = finish->partials;
    for (int64_t count = finish->count;; count = (count - 1) / TL_CHUNK + 1) {
        double *results = count <= TL_CHUNK ? finish->scalar : terms + count;
        for (int64_t chunk = (threadIdx.x / TL_LANES + (uint32_t)rotation) % warps; chunk * TL_CHUNK < count;
             chunk += warps) {
            double value = tl_identity(kind);
#pragma unroll
            for (int32_t row = 0; row < TL_CHUNK; row += TL_LANES) {
                const int64_t term = chunk * TL_CHUNK + row + lane;
                value = tl_combine(kind, value, term < count ? terms[term] : tl_identity(kind));
            }
            value = tl_fold_lanes(kind, value, TL_LANES);
            if (lane == 0)
                results[chunk] = value;
        }
        if (count <= TL_CHUNK)
            return;
        __syncthreads();
        terms = results;
    }
}

#endif
