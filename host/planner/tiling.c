/* How a box falls into a GPU's tiles, and into the chunks of a reduction. */
#include "window.h"

enum {
    LANE_BITS = 5,
    CHUNK_BITS = 8,
    BUSY_WARPS = 16,     /* on each multiprocessor, with several loads in flight, hide the wait for memory */
    FEWEST_BLOCKS = 128, /* small blocks cost nothing, and also share out evenly on a small card */
    MOST_BLOCK_Z = 64,
    MOST_GRID = 65535 /* blocks along y and z */
};

tl_box tl_hull(const tl_box *a, const tl_box *b)
{
    tl_box hull = {.colour = a->colour == b->colour ? a->colour : TL_ALL_POINTS};
    for (int axis = 0; axis < 3; axis++) {
        hull.begin[axis] = tl_least(a->begin[axis], b->begin[axis]);
        hull.end[axis] = tl_greatest(a->end[axis], b->end[axis]);
    }
    return hull;
}

static int64_t pieces_along_x(const tl_box *box, int64_t width)
{
    return (box->end[0] - 1) / width - box->begin[0] / width + 1;
}

/* The fewest points, as a power of two, whose aligned run holds a whole row; at most 1 << most. */
static int32_t run_bits_of(const tl_box *box, int32_t most)
{
    int32_t bits = 0;
    while (bits < most && pieces_along_x(box, 1 << bits) > 1)
        bits++;
    return bits;
}

static int32_t lane_bits_of(const tl_box *box)
{
    return run_bits_of(box, LANE_BITS);
}

static int64_t tile_rows_of(const tl_box *box)
{
    return tl_divide_up(box->end[1] - box->begin[1], TL_LANES >> lane_bits_of(box));
}

/* How often a warp must run the body to cover the box. */
int64_t tl_rounds_of(const tl_box *box)
{
    const int64_t width = box->colour == TL_ALL_POINTS ? TL_LANES : 2 * TL_LANES;
    return pieces_along_x(box, width) * tile_rows_of(box) * (box->end[2] - box->begin[2]);
}

int64_t tl_busy_warps(int multiprocessors)
{
    return (int64_t)BUSY_WARPS * multiprocessors;
}

/* Wide tiles cost less to set up, so they are narrowed only until there are `wanted` of them. */
static int32_t width_for(const tl_box *box, int64_t wanted)
{
    const int64_t rows = (box->end[1] - box->begin[1]) * (box->end[2] - box->begin[2]);
    const int32_t narrowest = box->colour == TL_ALL_POINTS ? TL_LANES : 2 * TL_LANES;
    int32_t width = TL_CHUNK;
    while (width > narrowest && pieces_along_x(box, width) * rows < wanted)
        width /= 2;
    return width;
}

int64_t tl_tile_group(tl_group *group, const tl_box *bounds, bool reduces, int64_t warps)
{
    group->lane_bits = lane_bits_of(bounds);
    group->width = 1 << group->lane_bits;
    if (group->width == TL_LANES)
        group->width = reduces ? TL_CHUNK : width_for(bounds, warps);
    group->origin[0] = bounds->begin[0] / group->width * group->width;
    group->origin[1] = bounds->begin[1];
    group->origin[2] = bounds->begin[2];
    const int64_t rows = tile_rows_of(bounds), columns = pieces_along_x(bounds, group->width);
    const int64_t bands = tl_divide_up(rows, TL_BLOCK_THREADS / TL_LANES), height = tl_divide_up(rows, bands);
    group->columns = (uint32_t)columns;
    group->bands = (uint32_t)bands;
    group->band_height = (uint32_t)height;
    return columns * bands * height * (bounds->end[2] - bounds->begin[2]);
}

static bool too_few(int64_t blocks, tl_card card)
{
    return blocks < tl_greatest(card.multiprocessors, FEWEST_BLOCKS);
}

void tl_spread_tiles(uint32_t tiles, tl_card card, tl_kernel_call *call)
{
    uint32_t threads = TL_BLOCK_THREADS;
    while (threads / 2 >= card.least_threads && too_few(tl_divide_up(tiles, threads / TL_LANES), card))
        threads /= 2;
    *call = (tl_kernel_call){.grid = {(uint32_t)tl_divide_up(tiles, threads / TL_LANES), 1, 1},
                             .block = {threads, 1, 1}};
}

/* A team is a warp with several points for each lane, or part of one on a short row. A reduction cannot have
 * narrower tiles than its chunks, so on a small grid its team is as many warps as the chunk has room for. */
static tl_spread choose_teams(const tl_task *task, bool reduces, int64_t warps)
{
    const tl_box *box = &task->box;
    const int32_t coloured = box->colour != TL_ALL_POINTS;
    const int32_t row_bits = (int32_t)tl_greatest(run_bits_of(box, CHUNK_BITS), coloured);
    const bool one_point = row_bits <= LANE_BITS + coloured || (reduces && tl_chunks_of(box) < warps);
    const int32_t width = one_point ? 1 << row_bits : reduces ? TL_CHUNK : width_for(box, warps);
    const int64_t left = box->begin[0] / width * width;
    return (tl_spread){.corner = {(int32_t)left, (int32_t)box->begin[1], (int32_t)box->begin[2]},
                       .from = (int32_t)(box->begin[0] - left),
                       .to = (int32_t)(box->end[0] - left),
                       .rows = (int32_t)(box->end[1] - box->begin[1]),
                       .width = width,
                       .columns = (int32_t)pieces_along_x(box, width),
                       .step = one_point ? width : TL_LANES << coloured,
                       .coloured = coloured,
                       .parity = (int32_t)((box->begin[1] + box->begin[2] + (box->colour == TL_BLACK)) % 2),
                       .always_live = !task->lazy,
                       .at_once = task->separate && !coloured && !one_point};
}

bool tl_spread_task(const tl_task *task, bool reduces, tl_card card, tl_spread *spread, tl_kernel_call *call)
{
    const tl_box *box = &task->box;
    if (tl_greatest(box->end[0], tl_greatest(box->end[1], box->end[2])) > INT32_MAX / 2)
        return false;
    *spread = choose_teams(task, reduces, tl_busy_warps(card.multiprocessors));
    const int64_t rows = box->end[1] - box->begin[1], slices = box->end[2] - box->begin[2];
    const uint32_t team = (uint32_t)spread->step >> spread->coloured;
    for (uint32_t threads = TL_BLOCK_THREADS;; threads /= 2) {
        /* Teams lie one below another, to share cache lines, as far as there are rows for them. */
        uint32_t abreast = 1;
        while (threads / team / abreast / 2 >= rows && abreast < MOST_BLOCK_Z)
            abreast *= 2;
        const int64_t across = tl_divide_up(spread->columns, abreast),
                      down = tl_divide_up(rows, threads / team / abreast);
        const bool half_idle = abreast / 2 >= (uint32_t)spread->columns;
        if (threads / 2 >= tl_greatest(card.least_threads, team) &&
            (half_idle || too_few(across * down * slices, card)))
            continue;
        *call = (tl_kernel_call){.grid = {(uint32_t)across, (uint32_t)down, (uint32_t)slices},
                                 .block = {team, threads / team / abreast, abreast}};
        return down <= MOST_GRID && slices <= MOST_GRID && across * down * slices <= INT32_MAX;
    }
}

uint32_t tl_threads_for(const tl_schedule *schedule, int32_t first_stage, int32_t count)
{
    int64_t most = 1;
    for (int32_t index = first_stage; index < first_stage + count; index++) {
        const tl_stage *stage = &schedule->stages.items[index];
        int64_t warps = stage->tiles;
        for (int32_t k = 0; k < stage->finish_count; k++)
            warps += tl_divide_up(schedule->finishes.items[stage->first_finish + k].count, TL_CHUNK);
        most = tl_greatest(most, warps);
    }
    return (uint32_t)tl_least(most * TL_LANES, TL_BLOCK_THREADS);
}

int64_t tl_chunks_of(const tl_box *box)
{
    return pieces_along_x(box, TL_CHUNK) * (box->end[1] - box->begin[1]) * (box->end[2] - box->begin[2]);
}

size_t tl_partials_room(int64_t count)
{
    int64_t room = 0;
    for (; count > TL_CHUNK; count = tl_divide_up(count, TL_CHUNK))
        room += count;
    return (size_t)(room + count);
}
