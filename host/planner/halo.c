/* Chooses which launches become one, in tiles with halos, and the size and depth of those tiles.
 *
 * Costs are counted in doubles that cross the card's memory bus. The figures are estimates. */
#include "halo.h"

#include "areas.h"
#include "window.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    CHIP_BYTES = 47 << 10, /* a kernel has 48 KB without asking, which a child cannot do */
    MOST_JOINED = 8,
    LAUNCH_COST = 32768, /* for each of the tuning's small rounds */
    BARRIER_COST = 256,
    REPLAY_COST = 32,   /* of a scalar step, in all threads of a block */
    RESIDENT_BLOCKS = 2 /* of the persistent kernel, on a multiprocessor */
};
#define ON_CHIP_COST 0.25 /* of one point of one field, in a step */

static const int64_t widths[] = {8, 16, 24, 32, 40, 48, 56, 64, 88, 120, 248, 256, 504, 1016, 2040, 0};
static const int64_t heights[] = {1, 2, 4, 6, 8, 12, 16, 20, 24, 32, 36, 40, 48, 64, 0};
static const int64_t depths[] = {2, 3, 4, 6, 8, 12, 60, 0};

static const tl_field *field_of(const tl_schedule *schedule, const tl_halo_field *held)
{
    return schedule->fields.items[held->field].field;
}

int64_t tl_chip_bytes(const tl_schedule *schedule, const tl_halo_field *held)
{
    const tl_field *field = field_of(schedule, held);
    double bytes = (double)tl_type_size(field->type) * (double)field->size[3];
    for (int axis = 0; axis < 3; axis++)
        bytes *= (double)tl_span_of(&held->area, axis);
    return held->on_chip ? tl_round_up((int64_t)fmin(bytes, 2 * CHIP_BYTES), 16) : 0;
}

/* What a group moves for each point, of the fields that are not on chip. */
static double traffic_of(const tl_schedule *schedule, const tl_outline *outline, const tl_halo *halo)
{
    double bytes = 0;
    for (int32_t i = outline->first_footprint; i < outline->first_footprint + outline->footprint_count; i++) {
        bool on_chip = false;
        for (int32_t k = 0; halo && k < halo->field_count; k++)
            on_chip |=
                halo->fields[k].on_chip && halo->fields[k].field == schedule->footprints.items[i].space;
        bytes += on_chip ? 0 : schedule->footprints.items[i].bytes;
    }
    return bytes / sizeof(double);
}

static double cost_of_launch(const tl_schedule *schedule, const tl_op *op)
{
    const tl_halo *halo = tl_halo_of(schedule, op);
    double cost = (double)schedule->tuning.small_rounds * LAUNCH_COST;
    for (int32_t g = schedule->stages.items[op->first].first_group; g < tl_end_of_groups(schedule, op); g++) {
        const tl_outline *outline = &schedule->outlines.items[g];
        cost += (double)outline->points * traffic_of(schedule, outline, NULL) +
                ON_CHIP_COST * (double)outline->work;
    }
    return halo ? halo->cost : cost;
}

/* A tile that repeats skips the groups whose boxes it does not meet, such as those of faces. */
static double share_of_tiles(const tl_halo *halo, const tl_outline *outline, const int64_t span[3])
{
    double share = 1;
    for (int axis = 0; halo->depth > 1 && !outline->reduces_if_live && axis < 3; axis++)
        share *= fmin((double)(outline->bounds.end[axis] - outline->bounds.begin[axis] + span[axis]) /
                          (double)(halo->tiles[axis] * halo->groups[0].size[axis]),
                      1);
    return share;
}

static bool has_sum(const tl_schedule *schedule, const tl_group *group)
{
    bool found = false;
    for (int32_t task = group->first_task; task < group->first_task + group->task_count; task++)
        for (int i = 0; i < schedule->task_items.items[task]->binding_count; i++)
            found |= schedule->task_items.items[task]->step->declarations()[i].kind == TL_KIND_SUM;
    return found;
}

/* A halo with its depth, whose sizes are still ratios, and what does not change with them. */
typedef struct draft {
    const tl_schedule *schedule;
    tl_halo ratios, sized;
    int64_t largest[3];
    double traffic[TL_HALO_GROUPS];
    bool sums[TL_HALO_GROUPS], replayed[TL_HALO_GROUPS];
} draft;

static bool scale_area(draft *plan, const tl_area *ratio, tl_area *area, int axis, int64_t size, int64_t end)
{
    area->size[axis] = ratio->size[axis] * size / plan->largest[axis];
    if (area->size[axis] * plan->largest[axis] != ratio->size[axis] * size)
        return false;
    plan->sized.tiles[axis] = tl_greatest(plan->sized.tiles[axis], tl_divide_up(end, area->size[axis]));
    return true;
}

/* Makes `size` the largest core along an axis. A sum's chunks must stay whole. */
static bool set_size(draft *plan, int axis, int64_t size)
{
    tl_halo *halo = &plan->sized;
    halo->tiles[axis] = 1;
    for (int32_t i = 0; i < halo->field_count; i++)
        if (!scale_area(plan, &plan->ratios.fields[i].area, &halo->fields[i].area, axis, size,
                        field_of(plan->schedule, &halo->fields[i])->size[axis]))
            return false;
    for (int32_t g = 0; g < halo->group_count; g++) {
        const tl_outline *outline = &plan->schedule->outlines.items[halo->first_group + g];
        const int64_t end = plan->replayed[g] ? 0 : outline->bounds.end[axis] - outline->shift[axis];
        if (!scale_area(plan, &plan->ratios.groups[g], &halo->groups[g], axis, size, end))
            return false;
        const int64_t own = halo->groups[g].size[axis];
        if (axis == 0 && plan->sums[g] && own != TL_CHUNK && end > tl_least(own, TL_CHUNK))
            return false;
    }
    return true;
}

/* Infinite if it does not fit on chip. */
static double cost_of_tiles(const draft *plan)
{
    const tl_schedule *schedule = plan->schedule;
    const tl_halo *halo = &plan->sized;
    const int64_t multiprocessors = schedule->tuning.multiprocessors;
    const double tiles = (double)halo->tiles[0] * (double)halo->tiles[1] * (double)halo->tiles[2];
    const bool stays =
        schedule->tuning.resident && halo->depth > 1 && tiles <= (double)(RESIDENT_BLOCKS * multiprocessors);
    int64_t bytes = 0;
    for (int32_t i = 0; i < halo->field_count; i++)
        bytes += tl_chip_bytes(schedule, &halo->fields[i]);
    if (bytes > CHIP_BYTES)
        return INFINITY;
    if (tiles > INT32_MAX / TL_BLOCK_THREADS)
        return DBL_MAX;
    double cost = (stays ? 0.5 : 1.75) * (double)bytes / sizeof(double);
    for (int32_t g = 0; g < halo->group_count; g++) {
        const tl_outline *outline = &schedule->outlines.items[halo->first_group + g];
        int64_t span[3];
        for (int axis = 0; axis < 3; axis++)
            span[axis] =
                tl_span_of(&halo->groups[g], axis) + tl_span_of(&halo->growth, axis) * (halo->depth - 1) / 2;
        const double rows = (double)span[1] * (double)span[2];
        const double lanes = (double)tl_round_up(span[0], TL_LANES) * rows;
        const double on_chip = ON_CHIP_COST * lanes * (double)outline->work / (double)outline->points;
        cost += plan->replayed[g]
                    ? halo->depth * REPLAY_COST
                    : share_of_tiles(halo, outline, span) * ((double)span[0] * rows * plan->traffic[g] +
                                                             halo->depth * (BARRIER_COST + on_chip));
    }
    return ((double)schedule->tuning.small_rounds * LAUNCH_COST +
            fmax(tiles, (double)multiprocessors) * cost) /
           halo->depth;
}

static void open_draft(draft *plan, const tl_schedule *schedule, const tl_halo *areas)
{
    *plan = (draft){.schedule = schedule, .ratios = *areas, .largest = {1, 1, 1}};
    tl_halo *halo = &plan->ratios;
    for (int axis = 0; axis < 3; axis++) {
        for (tl_halo_field *held = halo->fields; held < halo->fields + halo->field_count; held++) {
            held->on_chip = held->on_chip || held->area.below[axis] > 0 || held->area.above[axis] > 0;
            plan->largest[axis] = tl_greatest(plan->largest[axis], held->area.size[axis]);
        }
        for (int32_t g = 0; g < halo->group_count; g++)
            plan->largest[axis] = tl_greatest(plan->largest[axis], halo->groups[g].size[axis]);
    }
    for (int32_t g = 0; g < halo->group_count; g++) {
        plan->traffic[g] = traffic_of(schedule, &schedule->outlines.items[halo->first_group + g], halo);
        plan->replayed[g] = tl_is_scalar_group(schedule, halo->first_group + g) && halo->depth > 1;
        plan->sums[g] = has_sum(schedule, &schedule->groups.items[halo->first_group + g]);
    }
    plan->sized = *halo;
}

/* Tries ever larger sizes along this axis and the lower ones, and keeps the cheapest in `best`. False if not
 * even the smallest fits. */
static bool try_sizes(draft *plan, int axis, tl_halo *best)
{
    if (axis < 0) {
        plan->sized.cost = cost_of_tiles(plan);
        if (plan->sized.cost < best->cost)
            *best = plan->sized;
        return isfinite(plan->sized.cost);
    }
    bool fits = false;
    for (const int64_t *size = axis ? heights : widths; *size; size++) {
        if (!set_size(plan, axis, *size))
            continue;
        if (!try_sizes(plan, axis - 1, best))
            break;
        fits = true;
        if (plan->sized.tiles[axis] == 1)
            break;
    }
    return fits;
}

static tl_halo halo_for(const tl_schedule *schedule, const tl_op *first, const tl_op *last, int64_t depth)
{
    const int32_t group = schedule->stages.items[first->first].first_group;
    /* What repeats takes the steps of its ending along. */
    const tl_stage *end =
        &schedule->stages.items[(depth > 1 ? tl_end_of_stages(last) : last->ending.first) - 1];
    return (tl_halo){.first_group = group,
                     .group_count = end->first_group + end->group_count - group,
                     .depth = (int32_t)depth};
}

tl_status tl_adopt_halo(tl_schedule *schedule, const tl_op *op, const tl_halo *halo)
{
    schedule->notes.items[op - schedule->ops.items].halo = schedule->halos.count + 1;
    return TL_APPEND(schedule->halos, *halo);
}

/* The number of launches from `first` on whose joining saves most, with their halo; or 1. */
static int32_t best_join(const tl_schedule *schedule, const tl_op *first, tl_halo *best)
{
    const tl_op *end = schedule->ops.items + schedule->ops.count;
    double apart = cost_of_launch(schedule, first), saved = 0;
    int32_t count = 1;
    for (const tl_op *last = first + 1; last < end && last < first + MOST_JOINED; last++) {
        if (last->kind != TL_OP_WIDE || last[-1].ending.count > 0)
            break;
        tl_halo areas = halo_for(schedule, first, last, 1), found = {.cost = DBL_MAX};
        draft plan;
        if (tl_find_areas(schedule, NULL, false, &areas).kind)
            break;
        open_draft(&plan, schedule, &areas);
        try_sizes(&plan, 2, &found);
        apart += cost_of_launch(schedule, last);
        if (apart - found.cost > saved) {
            saved = apart - found.cost;
            count = (int32_t)(last - first) + 1;
            *best = found;
        }
    }
    return count;
}

tl_status tl_join_launches(tl_schedule *schedule, int32_t first)
{
    tl_op *ops = schedule->ops.items;
    int32_t kept = first;
    for (int32_t next = first, count; next < schedule->ops.count; next += count, kept++) {
        tl_halo halo;
        tl_op joined = ops[next];
        count = joined.kind == TL_OP_WIDE ? best_join(schedule, &ops[next], &halo) : 1;
        for (int32_t i = 1; i < count; i++)
            joined.work = tl_least(joined.work + ops[next + i].work, schedule->tuning.poll_work);
        joined.ending = ops[next + count - 1].ending;
        ops[kept] = joined;
        schedule->notes.items[kept] = schedule->notes.items[next];
        if (count > 1)
            TL_TRY(tl_adopt_halo(schedule, &ops[kept], &halo));
    }
    schedule->ops.count = schedule->notes.count = kept;
    return TL_OK;
}

/* What keeps a launch from doing so many iterations, before any tile is tried. */
static tl_obstacle check_depth(const tl_schedule *schedule, const tl_body *body, int64_t depth)
{
    const int64_t check_every = schedule->loops.items[body->first->loop]->rule.check_every;
    if (check_every && depth > check_every)
        return (tl_obstacle){.kind = TL_OBSTACLE_CHECK};
    if (body->most_often && depth > body->most_often->period)
        return (tl_obstacle){TL_OBSTACLE_DUE, .op = body->most_often};
    return (tl_obstacle){.kind = depth > body->between_polls ? TL_OBSTACLE_POLL : TL_NO_OBSTACLE};
}

/* A short axis may do better whole than as a ring, so both are tried. False if neither fits. */
static bool try_depth(const tl_schedule *schedule, const tl_body *body, int64_t depth, tl_halo *best)
{
    bool fits = false;
    for (int in_rings = 0; in_rings < 2; in_rings++) {
        tl_halo areas = halo_for(schedule, body->first, body->last, depth);
        draft plan;
        tl_find_areas(schedule, body, in_rings, &areas);
        open_draft(&plan, schedule, &areas);
        if (!in_rings || tl_has_ring(&areas))
            fits |= try_sizes(&plan, 2, best);
    }
    return fits;
}

tl_obstacle tl_find_deep_halo(const tl_schedule *schedule, const tl_body *body, tl_halo *best)
{
    *best = halo_for(schedule, body->first, body->last, depths[0]);
    tl_obstacle found = tl_find_areas(schedule, body, false, best);
    if (found.kind)
        return found;
    *best = (tl_halo){0};
    for (const tl_op *op = body->first; op <= body->last; op++)
        best->cost += cost_of_launch(schedule, op);
    found.kind = TL_OBSTACLE_PERIOD;
    for (const int64_t *depth = depths; *depth; depth++) {
        if (*depth % body->period != 0)
            continue;
        tl_obstacle limit = check_depth(schedule, body, *depth);
        if (!limit.kind && !try_depth(schedule, body, *depth, best))
            limit.kind = TL_OBSTACLE_CHIP;
        if (limit.kind) {
            found = found.kind == TL_OBSTACLE_COST ? found : limit;
            break;
        }
        found.kind = TL_OBSTACLE_COST;
    }
    return best->depth ? (tl_obstacle){0} : found;
}
