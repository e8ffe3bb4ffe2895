/* Lets one launch do several iterations of a loop. */
#include "window.h"

#include <string.h>

enum { MOST_REPEATS = 1024, LONGEST_PERIOD = 64 };

/* Whatever may be written, also under another name after a swap, must be touched at one offset only. */
static bool stays_at_its_point(const tl_schedule *schedule, const tl_stage *stage, bool swaps)
{
    const tl_outline *first = &schedule->outlines.items[stage->first_group],
                     *last = first + stage->group_count - 1;
    const int32_t begin = first->first_footprint, end = last->first_footprint + last->footprint_count;
    for (int32_t w = begin; w < end; w++)
        for (int32_t o = begin; schedule->footprints.items[w].writes && o < end; o++) {
            const tl_footprint *writer = &schedule->footprints.items[w],
                               *other = &schedule->footprints.items[o];
            const bool meet =
                writer->space == other->space ||
                (swaps && writer->space < schedule->swapped_count && other->space < schedule->swapped_count);
            if (meet && (memcmp(other->low, writer->low, sizeof other->low) != 0 ||
                         memcmp(other->high, writer->low, sizeof other->low) != 0))
                return false;
        }
    /* Two groups have different tiles, so a swap could hand one's point to the other. */
    return !swaps || stage->group_count == 1;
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

/* Gives what the swaps from `op` on do. False if an ordinary iteration has anything else before its end. */
static bool find_permutation(const tl_op *ops, const tl_op *op, uint8_t *permutation, bool *swaps)
{
    for (int32_t field = 0; field < TL_MAX_SWAPPED; field++)
        permutation[field] = (uint8_t)field;
    for (op = tl_past_rare(ops, op); op->kind == TL_OP_SWAP; op = tl_past_rare(ops, op + 1)) {
        const uint8_t first = permutation[op->swapped[0]];
        permutation[op->swapped[0]] = permutation[op->swapped[1]];
        permutation[op->swapped[1]] = first;
        *swaps = true;
    }
    return op->kind == TL_OP_NEXT;
}

static int64_t rare_period_of(const tl_op *ops, const tl_loop_layout *layout)
{
    int64_t period = INT64_MAX;
    for (int32_t block = layout->rare; block; block = ops[block].next_rare)
        period = tl_least(period, ops[block].period);
    return period;
}

static int64_t repeats_between_polls(const tl_schedule *schedule, const tl_op *launch)
{
    int64_t work = 1;
    for (int32_t g = schedule->stages.items[launch->first].first_group;
         g < tl_end_of_groups(schedule, launch); g++)
        work += schedule->outlines.items[g].work;
    return tl_least(tl_divide_up(schedule->tuning.poll_work, work), MOST_REPEATS);
}

tl_status tl_allow_repeats(tl_schedule *schedule, tl_loop_layout *layout)
{
    const tl_tuning *tuning = &schedule->tuning;
    tl_op *ops = schedule->ops.items, *launch = &ops[tl_past_rare(ops, &ops[layout->test + 1]) - ops];
    const tl_op *op = launch + 1;
    if (!tuning->fuses || !(tuning->repeats || tuning->compiled) || launch->kind != TL_OP_WIDE ||
        (launch->ending.count > 0 && !launch->ending.lazy))
        return TL_OK;
    /* A CPU's launch has no ending. */
    op += !tuning->makes_grids && op->kind == TL_OP_BLOCK && op->lazy;
    uint8_t permutation[TL_MAX_SWAPPED];
    bool swaps = false;
    if (!find_permutation(ops, op, permutation, &swaps))
        return TL_OK;
    tl_stage *stage = &schedule->stages.items[launch->first];
    const int32_t period = period_of(permutation, schedule->swapped_count);
    const int64_t rare_period = rare_period_of(ops, layout);
    int64_t most = repeats_between_polls(schedule, launch);
    if (rare_period == 1 || period == 0)
        return TL_OK;
    /* Compiled code keeps a point's values in registers, where they cannot change names. */
    if (tl_halo_of(schedule, launch) || (swaps && tuning->compiled) ||
        !stays_at_its_point(schedule, stage, swaps)) {
        const int64_t check_every = schedule->loops.items[launch->loop]->rule.check_every;
        const int64_t quiet = tl_least(rare_period, check_every ? check_every : most);
        if (tuning->halos)
            TL_TRY(tl_deepen_launch(schedule, launch, permutation, period, tl_least(quiet, most)));
        const tl_halo *halo = tl_halo_of(schedule, launch);
        if (!halo || halo->depth == 1)
            return TL_OK;
        most = tuning->resident ? most : halo->depth;
    }
    layout->most_repeats = (int32_t)most;
    layout->launch = (int32_t)(launch - ops);
    layout->period = stage->period = period;
    stage->depth = layout->depth;
    return tl_add_constant(schedule, permutation, sizeof permutation, &stage->permutation);
}
