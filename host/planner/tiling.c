/* How a box falls into a GPU's tiles, and into the chunks of a reduction. */
#include "planner.h"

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

/* The fewest lanes, as a power of two, whose aligned run holds a whole row; at most a warp. */
static int32_t lane_bits_of(const tl_box *box)
{
    int32_t bits = 0;
    while (1 << bits < TL_LANES && pieces_along_x(box, 1 << bits) > 1)
        bits++;
    return bits;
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

/* Gives the number of tiles. Wide ones cost less to set up, and narrow ones keep a small grid's warps many.
 */
int64_t tl_tile_group(tl_group *group, const tl_box *bounds, bool reduces)
{
    enum { MANY_POINTS = 1 << 21 };
    group->lane_bits = lane_bits_of(bounds);
    group->width = 1 << group->lane_bits;
    if (group->width == TL_LANES)
        group->width = reduces || tl_box_points(bounds) >= MANY_POINTS ? TL_CHUNK : 2 * TL_LANES;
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

int64_t tl_chunks_of(const tl_box *box)
{
    return pieces_along_x(box, TL_CHUNK) * (box->end[1] - box->begin[1]) * (box->end[2] - box->begin[2]);
}

size_t tl_partials_room(const tl_box *box)
{
    int64_t room = 0, count = tl_chunks_of(box);
    for (; count > TL_CHUNK; count = tl_divide_up(count, TL_CHUNK))
        room += count;
    return (size_t)(room + count);
}
