#include "rings.h"

/* Tiles with wider margins do not fit on chip anyway. */
enum { WIDEST_MARGIN = 1024 };

static int64_t lap_of(const tl_halo_touches *all, const tl_halo_touch *item, int axis)
{
    const tl_item *step = all->schedule->task_items.items[item->task];
    return tl_lap_of_view(all->halo, step->bindings[item->touch.declaration].field, axis);
}

/* Whether some group touches both ends. It must not reach one element both ways, as that would then be two.
 */
static bool needs_ring(const tl_halo_touches *all, int axis)
{
    const tl_halo_touch *end = all->items + all->count;
    bool crosses = false;
    for (const tl_halo_touch *a = all->items; a < end; a++)
        for (const tl_halo_touch *b = a + 1; b < end && b->group == a->group; b++) {
            if (lap_of(all, a, axis) == lap_of(all, b, axis))
                continue;
            if (a->field == b->field && a->touch.low[axis] <= b->touch.high[axis] &&
                b->touch.low[axis] <= a->touch.high[axis])
                return false;
            crosses = true;
        }
    return crosses;
}

static bool fits_ring(const tl_schedule *schedule, const tl_halo *halo, int axis)
{
    for (int32_t i = 0; i < halo->field_count; i++)
        if (schedule->fields.items[halo->fields[i].field].field->size[axis] != halo->ring[axis])
            return false;
    const tl_group *first = &schedule->groups.items[halo->first_group], *last = first + halo->group_count - 1;
    for (int32_t task = first->first_task; task < last->first_task + last->task_count; task++) {
        const tl_box *box = &schedule->tasks.items[task].box;
        if (box->begin[axis] < 0 || box->end[axis] > halo->ring[axis])
            return false;
    }
    return true;
}

void tl_close_ring(tl_halo_touches *all, int axis)
{
    tl_halo *halo = all->halo;
    if (halo->field_count == 0)
        return;
    halo->ring[axis] = all->schedule->fields.items[halo->fields[0].field].field->size[axis];
    if (!fits_ring(all->schedule, halo, axis) || !needs_ring(all, axis))
        halo->ring[axis] = 0;
    for (tl_halo_touch *item = all->items; item < all->items + all->count; item++) {
        item->touch.low[axis] -= lap_of(all, item, axis);
        item->touch.high[axis] -= lap_of(all, item, axis);
    }
}

/* One side of the tiles. The upper one is seen in a mirror, so that margins always extend downwards. */
typedef struct side {
    const tl_halo_touches *all;
    int axis;
    bool mirrored;
    int64_t growth;
    int64_t margins[TL_HALO_GROUPS];
} side;

typedef struct range {
    int64_t first, last;
} range;

static range seen_from(const side *from, int64_t first, int64_t last)
{
    return from->mirrored ? (range){-last, -first} : (range){first, last};
}

static range offsets_of(const side *from, const tl_halo_touch *item)
{
    return seen_from(from, item->touch.low[from->axis], item->touch.high[from->axis]);
}

static range points_of(const side *from, const tl_halo_touch *item)
{
    return seen_from(from, item->touch.box->begin[from->axis], item->touch.box->end[from->axis] - 1);
}

/* How far the ring leads upwards from one index to another. */
static int64_t way_up(const side *from, int64_t start, int64_t goal)
{
    const int64_t length = from->all->halo->ring[from->axis];
    return ((goal - start) % length + length) % length;
}

static int64_t first_point_from(const side *from, range points, int64_t index)
{
    const bool inside = way_up(from, points.first, index) <= points.last - points.first;
    return inside ? index : index + way_up(from, index, points.first);
}

static int64_t *need_of(const tl_halo *halo, int64_t *needs, int32_t field)
{
    int32_t i = 0;
    while (halo->fields[i].field != field)
        i++;
    return &needs[i];
}

/* Goes back through one iteration, after which all is needed from `needed` upwards, and gives the same for
 * before it. A task runs from its first point that writes any of that; or that lies in the core, if it may
 * be reducing. */
static int64_t trace_iteration(side *from, int64_t edge, int64_t needed, int32_t left)
{
    const tl_halo_touches *all = from->all;
    int64_t needs[TL_HALO_FIELDS];
    for (int32_t i = 0; i < TL_HALO_FIELDS; i++)
        needs[i] = needed;
    for (int32_t end = all->count, first; end > 0; end = first) {
        const tl_halo_touch *last = &all->items[end - 1];
        const tl_outline *outline = &all->schedule->outlines.items[all->halo->first_group + last->group];
        int64_t point = left == 0 && outline->reduces_if_live ? edge : TL_FAR;
        for (first = end; first > 0 && all->items[first - 1].task == last->task; first--) {
            const tl_halo_touch *item = &all->items[first - 1];
            if (item->touch.writes)
                point =
                    tl_least(point, *need_of(all->halo, needs, item->field) - offsets_of(from, item).last);
        }
        point = first_point_from(from, points_of(from, last), point);
        from->margins[last->group] =
            tl_greatest(from->margins[last->group], edge - point - left * from->growth);
        for (const tl_halo_touch *item = &all->items[first]; item <= last; item++) {
            int64_t *need = need_of(all->halo, needs, item->field);
            *need = tl_least(*need, point + offsets_of(from, item).first);
            needed = tl_least(needed, *need);
        }
    }
    return needed;
}

static int64_t distance_to_a_face(const side *from, int64_t index)
{
    int64_t distance = TL_FAR;
    for (const tl_halo_touch *item = from->all->items; item < from->all->items + from->all->count; item++) {
        const range points = points_of(from, item);
        for (int end = 0; end < 2; end++) {
            const int64_t face = end ? points.last : points.first;
            distance = tl_least(distance, tl_least(way_up(from, index, face), way_up(from, face, index)));
        }
    }
    return distance;
}

/* The widest margin that so many iterations need, wherever a core has its edge. All edges that lie further
 * than `reach` from the faces of the boxes fare as the nearest of them does. */
static int64_t trace(side *from, int32_t iterations, int64_t reach)
{
    int64_t widest = 0;
    for (int32_t g = 0; g < TL_HALO_GROUPS; g++)
        from->margins[g] = 0;
    for (const tl_halo_touch *item = from->all->items; item < from->all->items + from->all->count; item++)
        from->margins[item->group] = item->touch.writes ? -TL_FAR : from->margins[item->group];
    for (int64_t edge = 0; edge < from->all->halo->ring[from->axis];
         edge += tl_greatest(distance_to_a_face(from, edge) - reach, 1)) {
        int64_t needed = edge;
        for (int32_t left = 0; left < iterations; left++)
            needed = trace_iteration(from, edge, needed, left);
        widest = tl_greatest(widest, edge - needed);
    }
    return widest;
}

static int64_t *margin_of(const side *from, tl_area *area)
{
    return from->mirrored ? &area->above[from->axis] : &area->below[from->axis];
}

/* A chain of dependences gains from the seam only once, so the growth is what the later iterations add. */
static void tighten_side(side *from)
{
    tl_halo *halo = from->all->halo;
    int64_t reach = 0;
    for (const tl_halo_touch *item = from->all->items; item < from->all->items + from->all->count; item++)
        reach = tl_greatest(reach, tl_greatest(offsets_of(from, item).last, -offsets_of(from, item).first));
    reach += halo->depth * *margin_of(from, &halo->growth) + 1;
    if (reach > WIDEST_MARGIN)
        return;
    from->growth = (trace(from, halo->depth, reach) - trace(from, 1, reach)) / (halo->depth - 1);
    trace(from, halo->depth, reach);
    *margin_of(from, &halo->growth) = from->growth;
    for (int32_t g = 0; g < halo->group_count; g++) {
        const bool reduces = from->all->schedule->outlines.items[halo->first_group + g].reduces_if_live;
        *margin_of(from, &halo->groups[g]) = reduces ? tl_greatest(from->margins[g], 0) : from->margins[g];
    }
}

void tl_tighten_ring(const tl_halo_touches *all, int axis)
{
    tighten_side(&(side){.all = all, .axis = axis});
    tighten_side(&(side){.all = all, .axis = axis, .mirrored = true});
}
