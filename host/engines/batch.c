/* Decides which groups can share a sweep, and how far each must stay behind the ones before it.
 *
 * If a point of a group depends on points of an earlier one up to r away, its skew is at least that one's
 * plus r. This is worked out on the buffers that the groups really name, so swaps, conditions and the step
 * from one iteration to the next need no rules of their own. An access that does not follow the point makes
 * the skew enormous, and that axis is then not cut. */
#include "batch.h"

#include <stdlib.h>
#include <string.h>

/* Waking a thread costs about as much as this many points times fields. */
enum { THREAD_WORK = 12000, DEEPEST_SKEW = 40, VECTOR_POINTS = 8, CACHE_BYTES = 24 << 20 };

static int64_t extent(const tl_box *box, int axis)
{
    return box->end[axis] - box->begin[axis];
}

static int64_t slices(const tl_box *box, int axis)
{
    return axis == 0 ? tl_divide_up(extent(box, 0), TL_CHUNK) : extent(box, axis);
}

int tl_split_axis(const tl_box *bounds, int threads)
{
    int best = 2;
    for (int axis = 1; axis >= 0 && slices(bounds, best) < 16 * (int64_t)threads; axis--)
        best = slices(bounds, axis) > slices(bounds, best) ? axis : best;
    return best;
}

int tl_parts_for(const tl_box *bounds, int axis, int threads, int64_t work)
{
    return (int)tl_greatest(tl_least(tl_least(threads, slices(bounds, axis)), work / THREAD_WORK), 1);
}

static tl_front *front_of(const tl_batch *batch, const tl_footprint *print, const tl_frame *frame)
{
    return &batch
                ->fronts[print->space < batch->executable->schedule->swapped_count ? frame->slot[print->space]
                                                                                   : print->space];
}

static void find_skew(const tl_batch *batch, const tl_outline *outline, const tl_frame *frame,
                      int64_t skew[3])
{
    const tl_footprint *prints = batch->executable->schedule->footprints.items;
    for (int32_t i = outline->first_footprint; i < outline->first_footprint + outline->footprint_count; i++) {
        const tl_front *front = front_of(batch, &prints[i], frame);
        for (int writes = !prints[i].writes; front->batch == batch->number && writes < 2; writes++)
            for (int axis = 0; axis < 3; axis++)
                skew[axis] =
                    tl_greatest(skew[axis], tl_greatest(front->behind[writes][axis] + prints[i].high[axis],
                                                        front->ahead[writes][axis] - prints[i].low[axis]));
    }
    /* Cuts along x keep vectors aligned, and the chunks of a reduction whole. */
    const int64_t grain =
        outline->reduces || (outline->reduces_if_live && frame->live) ? TL_CHUNK : VECTOR_POINTS;
    skew[0] = (skew[0] + grain - 1) & -grain;
}

static void advance_fronts(tl_batch *batch, const tl_outline *outline, const tl_frame *frame,
                           const int64_t skew[3])
{
    const tl_footprint *prints = batch->executable->schedule->footprints.items;
    for (int32_t i = outline->first_footprint; i < outline->first_footprint + outline->footprint_count; i++) {
        tl_front *front = front_of(batch, &prints[i], frame);
        int64_t *behind = front->behind[prints[i].writes], *ahead = front->ahead[prints[i].writes];
        if (front->batch != batch->number) {
            front->batch = batch->number;
            batch->point_bytes += prints[i].bytes;
            for (int axis = 0; axis < 3; axis++)
                front->behind[0][axis] = front->behind[1][axis] = front->ahead[0][axis] =
                    front->ahead[1][axis] = INT64_MIN / 2;
        }
        for (int axis = 0; axis < 3; axis++) {
            behind[axis] = tl_greatest(behind[axis], skew[axis] - prints[i].low[axis]);
            ahead[axis] = tl_greatest(ahead[axis], skew[axis] + prints[i].high[axis]);
        }
    }
}

/* Threads share the largest group out evenly, so any other must lie much as it does, or be too small to
 * matter. */
static bool lie_alike(const tl_outline *largest, const tl_outline *other, int axis)
{
    const int64_t slack = extent(&largest->bounds, axis) / 8 + 1;
    return other->points * 8 <= largest->points ||
           (llabs(other->bounds.begin[axis] - largest->bounds.begin[axis]) <= slack &&
            llabs(other->bounds.end[axis] - largest->bounds.end[axis]) <= slack);
}

/* Seams must not meet. One that is s deep also keeps a thread idle for s * s / 2 slices, which must not cost
 * more than a new sweep would: a barrier, and fetching the band again from the last cache or from memory. */
static bool seams_pay(const tl_batch *batch, const tl_outline *largest, int axis, int parts, int64_t depth)
{
    /* Bands along x start at whole chunks, so the narrowest may be a chunk less than its share. */
    const int64_t band = extent(&largest->bounds, axis) / parts - (axis == 0 ? TL_CHUNK : 0);
    const double slice = (double)largest->work / (double)extent(&largest->bounds, axis);
    const double fetching = (double)largest->points * (double)batch->point_bytes > CACHE_BYTES ? 2 : 1.0 / 16;
    return depth * 4 <= band + 1 &&
           (double)(depth * depth) / 2 * slice <= THREAD_WORK + fetching * (double)band * slice;
}

static bool may_join(const tl_batch *batch, const tl_outline *outline, int64_t work, const int64_t skew[3])
{
    const bool leads = outline->points > batch->largest->points;
    const tl_outline *largest = leads ? outline : batch->largest;
    const int axis = tl_split_axis(&largest->bounds, batch->threads);
    const int parts = tl_parts_for(&largest->bounds, axis, batch->threads, batch->work + work);
    const int64_t deepest = tl_greatest(batch->skew[axis], skew[axis]);
    if (batch->count == TL_BATCH_GROUPS || deepest > (axis == 0 ? VECTOR_POINTS : 1) * (int64_t)DEEPEST_SKEW)
        return false;
    return (parts == 1 || deepest == 0 || seams_pay(batch, largest, axis, parts, deepest)) &&
           lie_alike(largest, leads ? batch->largest : outline, axis);
}

bool tl_batch_add(tl_batch *batch, int32_t group, int32_t depth, const tl_frame *frame)
{
    const tl_outline *outline = &batch->executable->schedule->outlines.items[group];
    const int64_t work = outline->work * frame->repeats;
    int64_t skew[3] = {0, 0, 0};
    if (batch->count == 0) {
        batch->number++;
        batch->work = batch->point_bytes = batch->task_count = batch->repeats = 0;
        batch->skew[0] = batch->skew[1] = batch->skew[2] = 0;
        batch->largest = outline;
        batch->hull = outline->bounds;
    } else {
        find_skew(batch, outline, frame, skew);
        if (!may_join(batch, outline, work, skew))
            return false;
        batch->hull = tl_hull(&batch->hull, &outline->bounds);
    }
    advance_fronts(batch, outline, frame, skew);
    tl_entry *entry = &batch->entries[batch->count++];
    entry->group = group;
    entry->depth = depth;
    memcpy(&entry->frame, frame, batch->slot_bytes);
    memcpy(entry->frame.iteration, frame->iteration, batch->iteration_bytes);
    for (int axis = 0; axis < 3; axis++) {
        entry->skew[axis] = skew[axis];
        batch->skew[axis] = tl_greatest(batch->skew[axis], skew[axis]);
    }
    batch->work += work;
    batch->repeats += frame->repeats;
    batch->task_count += batch->executable->schedule->groups.items[group].task_count * frame->repeats;
    batch->largest = outline->points > batch->largest->points ? outline : batch->largest;
    return true;
}
