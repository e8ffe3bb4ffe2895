/* Tiles with halos. A block loads an area of each field that it will write, runs several groups or iterations
 * on it in shared memory, and stores the core into the field's shadow. Its neighbours compute the margins
 * too, so no block waits for another. */
#ifndef TAILLOOP_COMPILED_HALO_CUH
#define TAILLOOP_COMPILED_HALO_CUH

#include <compiled/gpu.cuh>

enum { TL_BLOCK_WARPS = TL_BLOCK_THREADS / TL_LANES };

/* Along an axis, tile t has its core from t * size up to (t + 1) * size, and these margins. */
struct tl_axis {
    int32_t size, below, above;
};

struct tl_area {
    tl_axis axes[3];

    __device__ __forceinline__ int32_t span(int axis) const
    {
        return axes[axis].below + axes[axis].size + axes[axis].above;
    }

    __device__ __forceinline__ tl_area grown(const tl_area &growth, int32_t times) const
    {
        tl_area area = *this;
        TL_UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            area.axes[axis].below += times * growth.axes[axis].below;
            area.axes[axis].above += times * growth.axes[axis].above;
        }
        return area;
    }
};

/* Along an axis that has a length, a tile sees the field again and again, so that its two faces are
 * neighbours. */
struct tl_ring {
    tl_index length[3];

    /* Where the lap begins that holds an index. */
    __device__ __forceinline__ tl_index lap(int axis, tl_index index) const
    {
        const tl_index rest = length[axis] ? index % length[axis] : index;
        return index - rest - (rest < 0 ? length[axis] : 0);
    }
};

struct tl_tile {
    uint32_t number;
    tl_index place[3];

    __device__ __forceinline__ tl_tile(uint32_t which, uint32_t along_x, uint32_t along_y)
        : number(which), place{(tl_index)(which % along_x), (tl_index)(which / along_x % along_y),
                               (tl_index)(which / along_x / along_y)}
    {
    }

    __device__ __forceinline__ tl_index first(const tl_area &area, int axis) const
    {
        return place[axis] * area.axes[axis].size - area.axes[axis].below;
    }

    /* Whether an index lies in the core, and at least so far from its low and its high edge. */
    __device__ __forceinline__ bool inside(const tl_area &area, int axis, tl_index index, int32_t low = 0,
                                           int32_t high = 0) const
    {
        const tl_index offset = index - place[axis] * area.axes[axis].size;
        return TL_WITHIN(offset, low, area.axes[axis].size - high);
    }

    __device__ __forceinline__ bool meets(const tl_area &area, const tl_ring &ring, const tl_box &box) const
    {
        bool found = true;
        TL_UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            const tl_index from = first(area, axis), end = (tl_index)box.end[axis];
            const tl_index lap = ring.lap(axis, from - end) + ring.length[axis];
            found = found && from < end + lap && from + area.span(axis) > (tl_index)box.begin[axis] + lap;
        }
        return found;
    }
};

/* The warps take the rows of an area in turn, and a row once for each lap that it meets. Only the points of
 * lap 0 count in a reduction. */
template <typename Body>
TL_INLINE void tl_each_row(const tl_tile &tile, const tl_area &area, const tl_ring &ring, tl_colour colour,
                           Body body)
{
    TL_ROLLED
    for (int32_t n = (int32_t)(threadIdx.x / TL_LANES); n < area.span(1) * area.span(2);
         n += TL_BLOCK_WARPS) {
        const int32_t slice = area.span(2) == 1 ? 0 : n / area.span(1);
        const tl_index from = tile.first(area, 0), y = tile.first(area, 1) + n - slice * area.span(1),
                       z = tile.first(area, 2) + slice;
        const tl_index y_lap = ring.lap(1, y), z_lap = ring.lap(2, z);
        const bool counts = tile.inside(area, 1, y) && tile.inside(area, 2, z) && y_lap == 0 && z_lap == 0;
        TL_ROLLED
        for (tl_index lap = ring.lap(0, from);; lap += ring.length[0]) {
            tl_row row =
                tl_make_row(from - lap, from - lap + area.span(0), y - y_lap, z - z_lap, TL_LANES, colour);
            row.core_from = from + area.axes[0].below;
            row.core_to = row.core_from + (counts && lap == 0 ? area.axes[0].size : 0);
            row.laps[0] = lap;
            row.laps[1] = y_lap;
            row.laps[2] = z_lap;
            body(row);
            if (!ring.length[0] || row.to <= ring.length[0])
                break;
        }
    }
}

/* A maximum or a minimum is the same in any order, so a warp folds all its rows at once. */
TL_INLINE void tl_fold_tile(const tl_scope *at, const tl_tile &tile, tl_kind kind, const double *lane,
                            int64_t first_partial)
{
    const double value = tl_fold_lanes(kind, *lane, TL_LANES);
    if (threadIdx.x % TL_LANES == 0)
        at->partials[first_partial + tile.number * TL_BLOCK_WARPS + threadIdx.x / TL_LANES] = value;
}

/* A launch does its iterations in rounds of `depth`, each from one buffer of a field to the other. Only the
 * persistent kernel has more than one. If it has a block for each tile, the cores stay on chip from round to
 * round, and only their rims pass through global memory. */
struct tl_round {
    int32_t repeats, depth;
    uint32_t tiles;
    int32_t done = 0;

    __device__ __forceinline__ int32_t count() const
    {
        return min(repeats - done, depth);
    }

#ifdef TL_PLAN_IS_PERSISTENT
    __device__ __forceinline__ bool last() const
    {
        return done + depth >= repeats;
    }
#else
    static __device__ __forceinline__ bool last()
    {
        return true;
    }
#endif

    __device__ __forceinline__ bool stays() const
    {
        return tiles <= gridDim.x;
    }

    __device__ __forceinline__ bool next()
    {
        if (last())
            return false;
        done += depth;
        tl_grid_barrier();
        return true;
    }
};

/* The tiles of one block. */
#ifdef TL_PLAN_IS_PERSISTENT
#define TL_EACH_TILE(number, round) \
    for (uint32_t number = blockIdx.x; number < (round).tiles; number += gridDim.x, __syncthreads())
#else
#define TL_EACH_TILE(number, round) if (const uint32_t number = blockIdx.x; true)
#endif

/* A field's area on chip. Element (x, y, z) is chip[x + pitch * y + ... - corner(tile)]. */
template <typename Element> struct tl_window {
    Element *chip, *field, *shadow;
    tl_area area;
    tl_ring ring;
    tl_index size[4], stride[4];

    __device__ __forceinline__ tl_index corner(const tl_tile &tile) const
    {
        return tile.first(area, 0) +
               area.span(0) * (tile.first(area, 1) + area.span(1) * tile.first(area, 2));
    }

    __device__ __forceinline__ tl_index laps_of(const tl_row &row) const
    {
        return row.laps[0] + area.span(0) * (row.laps[1] + area.span(1) * row.laps[2]);
    }

    /* Gives `move` each element of a part of the area, on chip and in global memory. */
    template <typename Move>
    __device__ __forceinline__ void each(const tl_tile &tile, const tl_area &part, const tl_ring &around,
                                         Move move) const
    {
        const int32_t plane = part.span(0) * part.span(1), volume = plane * part.span(2);
        TL_ROLLED
        for (int32_t n = (int32_t)threadIdx.x; n < volume * size[3]; n += TL_BLOCK_THREADS) {
            const int32_t component = size[3] == 1 ? 0 : n / volume, within = n - component * volume;
            const int32_t slice = part.span(2) == 1 ? 0 : within / plane, rest = within - slice * plane;
            const tl_index x = tile.first(part, 0) + rest % part.span(0),
                           y = tile.first(part, 1) + rest / part.span(0), z = tile.first(part, 2) + slice;
            const tl_index i = x - around.lap(0, x), j = y - around.lap(1, y), k = z - around.lap(2, z);
            if (TL_WITHIN(i, 0, size[0]) && TL_WITHIN(j, 0, size[1]) && TL_WITHIN(k, 0, size[2]))
                move(x, y, z,
                     x + area.span(0) * (y + area.span(1) * (z + area.span(2) * component)) - corner(tile),
                     i * stride[0] + j * stride[1] + k * stride[2] + component * stride[3]);
        }
    }

    __device__ __forceinline__ void load(const tl_tile &tile, const tl_round &round) const
    {
        const Element *from = tl_in_global_memory(round.done / round.depth % 2 ? shadow : field);
        const bool has_core = round.done > 0 && round.stays();
        each(tile, area, ring, [&](tl_index x, tl_index y, tl_index z, tl_index on_chip, tl_index in_memory) {
            if (!(has_core && tile.inside(area, 0, x) && tile.inside(area, 1, y) && tile.inside(area, 2, z)))
                tl_start_copy(&chip[on_chip], &from[in_memory]);
        });
    }

    /* What lies above a neighbour's core is this one's low edge. The seam of a ring cuts through the last
     * core, whose upper part and margin are the field's first elements. */
    __device__ __forceinline__ void store(const tl_tile &tile, const tl_round &round) const
    {
        Element *to = tl_in_global_memory(round.done / round.depth % 2 ? field : shadow);
        const bool keeps_core = !round.last() && round.stays();
        const auto is_private = [&](int axis, tl_index index) {
            const tl_axis &own = area.axes[axis];
            return tile.inside(area, axis, index, own.above, own.below) &&
                   (!ring.length[axis] || TL_WITHIN(index, own.size + own.above, size[axis] - own.below));
        };
        each(tile, area.grown(area, -1), tl_ring{},
             [&](tl_index x, tl_index y, tl_index z, tl_index on_chip, tl_index in_memory) {
                 if (!(keeps_core && is_private(0, x) && is_private(1, y) && is_private(2, z)))
                     to[in_memory] = chip[on_chip];
             });
    }
};

template <typename Pointer> TL_INLINE void tl_swap(Pointer &first, Pointer &second)
{
    const Pointer kept = first;
    first = second;
    second = kept;
}

#endif
