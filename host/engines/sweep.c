/* Runs a batch: each thread takes a band of the grid, and crosses it in tiles that stay in its cache.
 *
 *     later groups      \      /\      /      A band narrows by each group's skew, so it needs nothing from
 *                    \    /  \    /       its neighbours. The seam between two bands widens to match, and is
 *     first group ____\__/____\__/____    done by the thread that finishes its band second.
 *
 * Tiles lean backwards by the same skews, so all that a tile needs lies in the tiles before it. */
#include "batch.h"
#include "team.h"

enum { MANY_GROUPS = 8, TILES_IN_CACHE = 4, SHORTEST_CUT = 2 * TL_CHUNK };

/* Along the batch's axis, a group's share runs from `from + lean * skew` to `to - lean * skew`. */
typedef struct piece {
    int64_t from, to, lean;
} piece;

static void run_tasks(const tl_batch *batch, const tl_entry *entry, const tl_region *part, int32_t repeat)
{
    const tl_program *program = &batch->executable->program;
    const tl_group *group = &program->tables.groups[entry->group];
    for (int32_t index = group->first_task; index < group->first_task + group->task_count; index++) {
        const tl_box *box = &program->tables.tasks[index].box;
        tl_region region = {.unit_stride = batch->tasks[index].unit_stride, .fold = batch->fold};
        bool empty = false;
        for (int axis = 2; axis >= 0 && !empty; axis--) {
            region.begin[axis] = tl_greatest(part->begin[axis], box->begin[axis]);
            region.end[axis] = tl_least(part->end[axis], box->end[axis]);
            empty = region.begin[axis] >= region.end[axis];
        }
        if (empty)
            continue;
        tl_site site = tl_site_of(program, index, &entry->frame);
        site.repeat = repeat;
        site.depth = entry->depth;
        site.live = site.live && repeat == entry->frame.repeats - 1;
        batch->tasks[index].run(&site, &region);
    }
}

static void run_group(const tl_batch *batch, const tl_entry *entry, const int64_t begin[3],
                      const int64_t end[3])
{
    const int64_t *shift = batch->executable->schedule->outlines.items[entry->group].shift;
    tl_region part = {.fold = batch->fold};
    for (int axis = 0; axis < 3; axis++) {
        part.begin[axis] = begin[axis] - shift[axis];
        part.end[axis] = end[axis] - shift[axis];
    }
    if (batch->compiled) {
        const tl_scope at = tl_scope_of(&batch->executable->program, &entry->frame);
        batch->compiled[entry->group](&at, &part);
        return;
    }
    for (int32_t repeat = 0; repeat < entry->frame.repeats; repeat++)
        run_tasks(batch, entry, &part, repeat);
}

static void run_tile(const tl_batch *batch, piece share, const int64_t corner[3])
{
    for (const tl_entry *entry = batch->entries; entry < batch->entries + batch->count; entry++) {
        int64_t begin[3], end[3];
        for (int axis = 0; axis < 3; axis++) {
            begin[axis] = batch->tile[axis] ? corner[axis] - entry->skew[axis] : 0;
            end[axis] = batch->tile[axis] ? begin[axis] + batch->tile[axis] : TL_FAR;
        }
        const int axis = batch->axis;
        begin[axis] = tl_greatest(begin[axis], share.from + share.lean * entry->skew[axis]);
        end[axis] = tl_least(end[axis], share.to - share.lean * entry->skew[axis]);
        if (begin[axis] < end[axis])
            run_group(batch, entry, begin, end);
    }
}

/* z varies fastest: the next tile then shares its largest face with the last. */
static void run_piece(const tl_batch *batch, piece share)
{
    int64_t first[3], end[3], stride[3], corner[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = axis == 0 ? batch->hull.begin[0] / TL_CHUNK * TL_CHUNK : batch->hull.begin[axis];
        end[axis] = batch->hull.end[axis] + batch->skew[axis];
        if (axis == batch->axis) {
            first[axis] = tl_greatest(first[axis], share.from);
            end[axis] = tl_least(end[axis], share.to + (1 - share.lean) * batch->skew[axis]);
        }
        stride[axis] = batch->tile[axis] ? batch->tile[axis] : INT64_MAX / 2;
    }
    for (corner[0] = first[0]; corner[0] < end[0]; corner[0] += stride[0])
        for (corner[1] = first[1]; corner[1] < end[1]; corner[1] += stride[1])
            for (corner[2] = first[2]; corner[2] < end[2]; corner[2] += stride[2])
                run_tile(batch, share, corner);
}

static int64_t cut_before(const tl_batch *batch, int part)
{
    const tl_box *bounds = &batch->largest->bounds;
    if (part == 0 || part == batch->parts)
        return part == 0 ? -TL_FAR : TL_FAR;
    const int64_t cut = bounds->begin[batch->axis] +
                        (bounds->end[batch->axis] - bounds->begin[batch->axis]) * part / batch->parts;
    return batch->axis == 0 ? (cut + TL_CHUNK / 2) / TL_CHUNK * TL_CHUNK : cut;
}

static void run_band(void *argument, int part)
{
    tl_batch *batch = argument;
    run_piece(batch, (piece){cut_before(batch, part), cut_before(batch, part + 1), 1});
    for (int seam = part; batch->skew[batch->axis] > 0 && seam <= part + 1; seam++)
        if (seam > 0 && seam < batch->parts && atomic_fetch_add(&batch->seams[seam].arrivals, 1) % 2 == 1)
            run_piece(batch, (piece){cut_before(batch, seam), cut_before(batch, seam), -1});
}

/* Where many groups use each tile and none needs its neighbours, it matters little whose cache held a band.
 * So threads then take narrow ones as they become free, which evens out unequal work and unequal cores. */
static void run_free_bands(void *argument, int thread)
{
    tl_batch *batch = argument;
    (void)thread;
    for (int part; (part = atomic_fetch_add(&batch->next_part, 1)) < batch->parts;)
        run_band(batch, part);
}

/* Tiles pay where a later task finds in the cache what an earlier one left, or one slice of a 3D grid what
 * the last one did. An axis is cut only if the skew along it is small. */
static void choose_tiles(tl_batch *batch)
{
    int64_t size[3];
    bool may_cut[3];
    double points = 1;
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = batch->hull.end[axis] - batch->hull.begin[axis];
        may_cut[axis] = 2 * batch->skew[axis] < size[axis];
        points *= (double)size[axis];
        batch->tile[axis] = 0;
    }
    int64_t room = tl_greatest(
        batch->executable->schedule->tuning.tile_bytes / tl_greatest(batch->point_bytes, 8), TL_CHUNK);
    /* Groups that lie far apart would leave most of the tiles empty. */
    if (points <= 2.0 * (double)room * batch->parts || points > 16.0 * (double)batch->largest->points ||
        (batch->task_count == 1 && size[2] == 1))
        return;
    /* Prefetchers want long rows. One is cut only if it overfills the tile, or if all the rows that the later
     * groups trail over would not stay in the cache. */
    const int64_t trail = size[2] == 1 && may_cut[1] ? batch->skew[1] / TILES_IN_CACHE : 0;
    const int64_t longest = tl_greatest(room / (1 + trail), SHORTEST_CUT);
    if (may_cut[0] && size[0] > (trail ? 3 * longest / 2 : 2 * room))
        batch->tile[0] = tl_least(longest, room) / TL_CHUNK * TL_CHUNK;
    room = tl_greatest(room / (batch->tile[0] ? batch->tile[0] : size[0]), 1);
    int64_t height = size[2] > 1 && may_cut[2] ? 1 : room;
    while (height < room && height * height < 2 * room)
        height++;
    if (may_cut[1] && size[1] > height)
        batch->tile[1] = height;
    if (may_cut[2] && size[2] > 1)
        batch->tile[2] = tl_greatest(room / (batch->tile[1] ? batch->tile[1] : size[1]), 1);
}

void tl_sweep(tl_batch *batch)
{
    batch->axis = tl_split_axis(&batch->largest->bounds, batch->threads);
    batch->parts = tl_parts_for(&batch->largest->bounds, batch->axis, batch->threads, batch->work);
    choose_tiles(batch);
    const int threads = batch->parts;
    if (threads == 1) {
        run_band(batch, 0);
    } else if (batch->skew[batch->axis] == 0 && batch->repeats >= MANY_GROUPS) {
        batch->parts = (int)tl_greatest(
            threads, tl_parts_for(&batch->largest->bounds, batch->axis, 16 * threads, batch->work / 16));
        atomic_store(&batch->next_part, 0);
        tl_team_run(batch->executable->context->team, threads, run_free_bands, batch);
    } else {
        tl_team_run(batch->executable->context->team, threads, run_band, batch);
    }
    batch->count = 0;
}
