#include "body.h"

#include <string.h>

enum { MOST_REPEATS = 1024, LONGEST_PERIOD = 64 };

bool tl_is_scalar_group(const tl_schedule *schedule, int32_t group)
{
    const tl_item *step = schedule->task_items.items[schedule->groups.items[group].first_task];
    for (int i = 0; i < step->binding_count; i++)
        if (step->step->declarations()[i].kind == TL_KIND_FLAG)
            return false;
    return tl_is_scalar_step(step);
}

const tl_op *tl_next_ordinary(const tl_schedule *schedule, const tl_op *op)
{
    return tl_past_rare(schedule->ops.items, op + 1);
}

/* The number of iterations after which the swaps have undone themselves, or 0 if that takes too many. */
static int32_t period_of(const uint8_t *permutation, int32_t count)
{
    uint8_t now[TL_MAX_SWAPPED];
    memcpy(now, permutation, (size_t)count);
    for (int32_t period = 1; period <= LONGEST_PERIOD; period++) {
        bool home = true;
        for (int32_t field = 0; field < count; field++) {
            home = home && now[field] == field;
            now[field] = permutation[now[field]];
        }
        if (home)
            return period;
    }
    return 0;
}

/* A copy of a scalar would not see what is written to it under another name. */
static tl_obstacle check_scalar_step(const tl_schedule *schedule, int32_t task)
{
    const tl_item *step = schedule->task_items.items[task];
    for (int i = 0; i < step->binding_count; i++)
        if (step->bindings[i].field &&
            schedule->fields.items[tl_number_of(schedule, step->bindings[i].field->root)].shared)
            return (tl_obstacle){TL_OBSTACLE_ALIAS, .step = step, .declaration = i};
    return (tl_obstacle){0};
}

/* What separates two ops: an every-block, or else only swaps. */
static tl_obstacle what_follows(const tl_op *earlier, const tl_op *later)
{
    for (const tl_op *op = earlier + 1; op < later; op++)
        if (op->kind == TL_OP_EVERY)
            return (tl_obstacle){TL_OBSTACLE_SPLIT, .op = op};
    return (tl_obstacle){TL_OBSTACLE_OP, .op = earlier + 1};
}

static tl_obstacle note_work(const tl_schedule *schedule, const tl_op *op, tl_body *body,
                             int32_t *scalar_steps)
{
    bool is_part = op->kind == TL_OP_WIDE || (body->last && body->last + 1 == op);
    for (const tl_stage *stage = &schedule->stages.items[op->first];
         stage < schedule->stages.items + tl_end_of_stages(op); stage++) {
        for (int32_t i = stage->first_finish; i < stage->first_finish + stage->finish_count; i++)
            if (!schedule->finishes.items[i].lazy)
                return (tl_obstacle){TL_OBSTACLE_REDUCTION, .step = schedule->finish_items.items[i]};
        is_part = is_part || stage->finish_count > 0;
        for (int32_t g = stage->first_group; g < stage->first_group + stage->group_count; g++) {
            if (!tl_is_scalar_group(schedule, g)) {
                is_part = true;
                continue;
            }
            const tl_obstacle found = check_scalar_step(schedule, schedule->groups.items[g].first_task);
            if (found.kind)
                return found;
            ++*scalar_steps;
        }
    }
    if (is_part && body->last && body->last + 1 != op)
        return what_follows(body->last, op);
    body->first = is_part && !body->first ? op : body->first;
    body->last = is_part ? op : body->last;
    return (tl_obstacle){0};
}

static void note_swap(const tl_op *op, tl_body *body)
{
    const uint8_t first = body->permutation[op->swapped[0]];
    body->permutation[op->swapped[0]] = body->permutation[op->swapped[1]];
    body->permutation[op->swapped[1]] = first;
    body->swaps = true;
}

/* A kernel, a host call or an inner loop also keeps reductions from being lazy, so those are sought first. */
static tl_obstacle note_ops(const tl_schedule *schedule, const tl_op *test, tl_body *body)
{
    for (const tl_op *op = test; (op = tl_next_ordinary(schedule, op))->kind != TL_OP_NEXT;)
        if (op->kind != TL_OP_WIDE && op->kind != TL_OP_BLOCK && op->kind != TL_OP_SWAP)
            return (tl_obstacle){TL_OBSTACLE_OP, .op = op};
    int32_t scalar_steps = 0;
    for (const tl_op *op = test; (op = tl_next_ordinary(schedule, op))->kind != TL_OP_NEXT;) {
        tl_obstacle found = {0};
        if (op->kind != TL_OP_SWAP)
            found = note_work(schedule, op, body, &scalar_steps);
        else if (body->first)
            note_swap(op, body);
        else
            found = (tl_obstacle){TL_OBSTACLE_OP, .op = op};
        if (found.kind)
            return found;
    }
    body->has_scalar_steps = scalar_steps > 0;
    return (tl_obstacle){.kind = scalar_steps > TL_HALO_GROUPS ? TL_OBSTACLE_COUNT : TL_NO_OBSTACLE};
}

static int64_t iterations_between_polls(const tl_schedule *schedule, const tl_body *body)
{
    int64_t work = 1;
    for (int32_t g = schedule->stages.items[body->first->first].first_group;
         g < tl_end_of_groups(schedule, body->last); g++)
        work = tl_least(work + schedule->outlines.items[g].work, TL_FAR);
    return tl_least(tl_divide_up(schedule->tuning.poll_work, work), MOST_REPEATS);
}

tl_obstacle tl_find_body(const tl_schedule *schedule, const tl_loop_layout *layout, tl_body *body)
{
    const tl_op *ops = schedule->ops.items;
    *body = (tl_body){0};
    for (int32_t field = 0; field < TL_MAX_SWAPPED; field++)
        body->permutation[field] = (uint8_t)field;
    for (int32_t block = layout->rare; block; block = ops[block].next_rare)
        if (!body->most_often || ops[block].period <= body->most_often->period)
            body->most_often = &ops[block];
    if (body->most_often && body->most_often->period == 1)
        return (tl_obstacle){TL_OBSTACLE_DUE, .op = body->most_often};
    const tl_obstacle found = note_ops(schedule, &ops[layout->test], body);
    if (found.kind)
        return found;
    bool has_launch = false;
    for (const tl_op *op = body->first; op && op <= body->last; op++)
        has_launch = has_launch || op->kind == TL_OP_WIDE;
    if (!has_launch)
        return (tl_obstacle){.kind = TL_OBSTACLE_NO_LAUNCH};
    body->period = period_of(body->permutation, schedule->swapped_count);
    body->between_polls = iterations_between_polls(schedule, body);
    return (tl_obstacle){.kind = !body->period              ? TL_OBSTACLE_PERIOD
                                 : body->between_polls == 1 ? TL_OBSTACLE_POLL
                                                            : TL_NO_OBSTACLE};
}

/* Whatever a group may write, also under another name after a swap, must be touched at one offset only. */
static bool stays_at_its_point(const tl_schedule *schedule, const tl_stage *stage, int32_t group, bool swaps)
{
    const tl_outline *own = &schedule->outlines.items[group],
                     *first = &schedule->outlines.items[stage->first_group],
                     *last = first + stage->group_count - 1;
    const int32_t end = last->first_footprint + last->footprint_count;
    for (int32_t w = own->first_footprint; w < own->first_footprint + own->footprint_count; w++)
        for (int32_t o = first->first_footprint; schedule->footprints.items[w].writes && o < end; o++) {
            const tl_footprint *writer = &schedule->footprints.items[w],
                               *other = &schedule->footprints.items[o];
            const bool meet =
                writer->space == other->space ||
                (swaps && writer->space < schedule->swapped_count && other->space < schedule->swapped_count);
            if (meet && (memcmp(other->low, writer->low, sizeof other->low) != 0 ||
                         memcmp(other->high, writer->low, sizeof other->low) != 0))
                return false;
        }
    return true;
}

bool tl_is_pointwise(const tl_schedule *schedule, const tl_body *body, bool compiled)
{
    const tl_op *launch = body->first;
    const tl_stage *stage = &schedule->stages.items[launch->first];
    /* A CPU's launch has no ending, but a block op after it. */
    const bool is_alone =
        body->last == launch || (!schedule->tuning.makes_grids && body->last == launch + 1 && launch[1].lazy);
    if (launch->kind != TL_OP_WIDE || !is_alone || tl_halo_of(schedule, launch) ||
        (body->has_scalar_steps && !(compiled && schedule->tuning.makes_grids)))
        return false;
    /* Compiled code keeps a point's values in registers, where they cannot change names. And two groups have
     * different tiles, so a swap could hand one's point to the other. */
    if (body->swaps && (compiled || stage->group_count > 1))
        return false;
    const tl_stage *last = &schedule->stages.items[tl_end_of_stages(launch) - 1];
    for (int32_t g = stage->first_group; g < last->first_group + last->group_count; g++)
        if (!tl_is_scalar_group(schedule, g) && (g >= stage->first_group + stage->group_count ||
                                                 !stays_at_its_point(schedule, stage, g, body->swaps)))
            return false;
    return true;
}
