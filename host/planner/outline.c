/* A group's outline: where it works, and what it touches from there. */
#include "window.h"

/* Accesses this close count as one, and a rim is at most this deep. */
enum { NEAR = 4, DEEPEST_RIM = 64 };

static bool is_like(const tl_footprint *a, const tl_footprint *b)
{
    bool like = a->space == b->space && a->writes == b->writes;
    for (int axis = 0; axis < 3; axis++)
        like = like && a->low[axis] <= b->high[axis] + NEAR && b->low[axis] <= a->high[axis] + NEAR;
    return like;
}

tl_status tl_add_footprint(tl_schedule *schedule, tl_outline *outline, const tl_item *step,
                           const tl_touch *touch)
{
    const tl_field *field = step->bindings[touch->declaration].field;
    tl_footprint added = {.space = touch->space,
                          .writes = touch->writes,
                          .points = step->box,
                          .step = step,
                          .declaration = touch->declaration};
    if (!touch->anywhere)
        added.bytes = (int32_t)tl_least(
            (int64_t)tl_type_size(field->type) * field->size[3] * tl_least(field->step[0], 8), 4096);
    for (int axis = 0; axis < 3; axis++) {
        const bool follows = !touch->anywhere && touch->step[axis] == 1;
        added.low[axis] = follows ? touch->low[axis] : -TL_FAR;
        added.high[axis] = follows ? touch->high[axis] : TL_FAR;
    }
    for (int32_t i = outline->first_footprint; i < schedule->footprints.count; i++) {
        tl_footprint *print = &schedule->footprints.items[i];
        if (!is_like(print, &added))
            continue;
        print->points = tl_hull(&print->points, &added.points);
        for (int axis = 0; axis < 3; axis++) {
            print->low[axis] = tl_least(print->low[axis], added.low[axis]);
            print->high[axis] = tl_greatest(print->high[axis], added.high[axis]);
        }
        return TL_OK;
    }
    outline->footprint_count++;
    return TL_APPEND(schedule->footprints, added);
}

/* The access that says best where a group lies: of its largest task, and a write if there is one. */
static int64_t rank_of(const tl_footprint *print)
{
    return print->bytes ? 2 * tl_box_points(&print->points) + print->writes : 0;
}

/* A reduction keeps its place along x, and so its chunks. */
void tl_shift_outline(tl_schedule *schedule, tl_outline *outline)
{
    if (outline->footprint_count == 0)
        return;
    tl_footprint *first = &schedule->footprints.items[outline->first_footprint], *best = first;
    for (tl_footprint *print = first; print < first + outline->footprint_count; print++)
        best = rank_of(print) > rank_of(best) ? print : best;
    for (int axis = outline->reduces_if_live; axis < 3; axis++) {
        const int64_t shift = outline->shift[axis] = tl_greatest(best->low[axis], 0);
        outline->bounds.begin[axis] += shift;
        outline->bounds.end[axis] += shift;
        for (tl_footprint *print = first; print < first + outline->footprint_count; print++) {
            print->low[axis] -= shift;
            print->high[axis] -= shift;
            print->points.begin[axis] += shift;
            print->points.end[axis] += shift;
        }
    }
}

/* Adds the indices from `begin` up to `end` to the rim in which they lie. False if there is none. */
static bool add_to_rim(int64_t rim[2], int64_t size, int64_t begin, int64_t end)
{
    const int64_t deepest = tl_least(size / 4, DEEPEST_RIM);
    if (end <= deepest)
        rim[0] = end;
    else if (begin >= size - deepest)
        rim[1] = begin;
    return end <= deepest || begin >= size - deepest;
}

static void ignore_offsets(tl_footprint *print, int axis)
{
    print->low[axis] = TL_FAR;
    print->high[axis] = -TL_FAR;
}

/* No access leaves its field, and a scalar or a flag is a field of one point. */
static void fit_to_field(const tl_schedule *schedule, tl_footprint *print, int axis)
{
    const tl_planned_field *planned =
        print->space < schedule->fields.count ? &schedule->fields.items[print->space] : NULL;
    if (planned && planned->irregular)
        return;
    const int64_t size = planned ? planned->field->size[axis] : 1;
    const int64_t begin = print->points.begin[axis], end = print->points.end[axis];
    print->low[axis] = tl_greatest(print->low[axis], 1 - end);
    print->high[axis] = tl_least(print->high[axis], size - 1 - begin);
    int64_t *rim = print->rim[axis];
    rim[0] = -TL_FAR;
    rim[1] = TL_FAR;
    print->crosses[axis] = add_to_rim(rim, size, begin, end) &&
                           add_to_rim(rim, size, begin + print->low[axis], end + print->high[axis]) &&
                           rim[0] > -TL_FAR && rim[1] < TL_FAR;
    if (print->crosses[axis])
        ignore_offsets(print, axis);
}

static bool is_face(const tl_outline *outline, const tl_footprint *print)
{
    bool found = false;
    for (int axis = 0; axis < 3; axis++)
        found |=
            print->crosses[axis] && outline->bounds.end[axis] - outline->bounds.begin[axis] <= DEEPEST_RIM;
    return found;
}

tl_status tl_prepare_sweeps(tl_schedule *schedule)
{
    tl_find_steps_ahead(schedule);
    for (tl_outline *outline = schedule->outlines.items;
         outline < schedule->outlines.items + schedule->outlines.count; outline++)
        for (int32_t i = 0; i < outline->footprint_count; i++) {
            tl_footprint *print = &schedule->footprints.items[outline->first_footprint + i];
            print->copied = !print->writes && schedule->fields.items[print->space].copy;
            for (int axis = 0; axis < 3; axis++)
                print->copied ? ignore_offsets(print, axis) : fit_to_field(schedule, print, axis);
            outline->is_face |= is_face(outline, print);
        }
    /* A decision and a finish know their scalar by its address. */
    for (const tl_planned_field *planned = schedule->fields.items + schedule->swapped_count;
         planned < schedule->fields.items + schedule->fields.count; planned++)
        if (planned->field->bytes == sizeof(double) &&
            tl_find_number(&schedule->numbers, planned->field->address) < 0)
            TL_TRY(tl_give_number(&schedule->numbers, planned->field->address, planned->space));
    return TL_OK;
}
