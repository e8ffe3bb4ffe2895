/* Lets one launch do several iterations of a loop. */
#include "halo.h"
#include "window.h"

static void move_up(int32_t *position, int32_t kept, int32_t count)
{
    *position -= *position > kept ? count : 0;
}

/* Removes `count` ops that follow op `kept`, which no jump leads to. */
static void remove_ops(tl_schedule *schedule, int32_t kept, int32_t count)
{
    tl_op *ops = schedule->ops.items;
    schedule->ops.count = schedule->notes.count -= count;
    for (int32_t i = kept + 1; i < schedule->ops.count; i++) {
        ops[i] = ops[i + count];
        schedule->notes.items[i] = schedule->notes.items[i + count];
        move_up(&ops[i].target, kept, count);
        move_up(&ops[i].next_rare, kept, count);
    }
    for (tl_loop_layout *loop = schedule->layouts.items;
         loop < schedule->layouts.items + schedule->layouts.count; loop++) {
        move_up(&loop->test, kept, count);
        move_up(&loop->exit, kept, count);
        move_up(&loop->rare, kept, count);
        move_up(&loop->launch, kept, count);
    }
}

/* Appends those of the stages that have groups, with only them; or likewise with finishes. */
static tl_status copy_stages(tl_schedule *schedule, int32_t first, int32_t end, bool finishes)
{
    const int32_t end_of_groups =
        schedule->stages.items[end - 1].first_group + schedule->stages.items[end - 1].group_count;
    for (int32_t index = first; index < end; index++) {
        tl_stage stage = schedule->stages.items[index];
        if (finishes) {
            stage.first_group = end_of_groups;
            stage.group_count = 0;
            stage.tiles = 0;
        } else {
            stage.finish_count = 0;
        }
        if (stage.group_count + stage.finish_count > 0)
            TL_TRY(TL_APPEND(schedule->stages, stage));
    }
    return TL_OK;
}

/* The launch takes all the groups of the body's ops. Its ending takes their finishes, which are lazy, so that
 * no step waits for them. */
static tl_status make_one_launch(tl_schedule *schedule, const tl_body *body, tl_op *launch)
{
    const int32_t first = launch->first, end = tl_end_of_stages(body->last);
    for (const tl_op *op = launch + 1; op <= body->last; op++)
        launch->work = tl_least(launch->work + op->work, schedule->tuning.poll_work);
    launch->kind = TL_OP_WIDE;
    launch->first = schedule->stages.count;
    launch->count = 1;
    TL_TRY(copy_stages(schedule, first, end, false));
    const int32_t ending = schedule->stages.count;
    TL_TRY(copy_stages(schedule, first, end, true));
    launch->ending = (tl_ending){ending, schedule->stages.count - ending, true};
    remove_ops(schedule, (int32_t)(launch - schedule->ops.items), (int32_t)(body->last - launch));
    return TL_OK;
}

tl_status tl_allow_repeats(tl_schedule *schedule, tl_loop_layout *layout)
{
    const tl_tuning *tuning = &schedule->tuning;
    tl_body body;
    if (!tuning->fuses || !(tuning->repeats || tuning->compiled) ||
        tl_find_body(schedule, layout, &body).kind)
        return TL_OK;
    const int32_t position = (int32_t)(body.first - schedule->ops.items);
    tl_op *launch = &schedule->ops.items[position];
    int64_t most = body.between_polls;
    if (!tl_is_pointwise(schedule, &body, tuning->compiled)) {
        tl_halo halo;
        if (!tuning->halos || tl_find_deep_halo(schedule, &body, &halo).kind)
            return TL_OK;
        TL_TRY(tl_adopt_halo(schedule, launch, &halo));
        most = tuning->resident ? most : halo.depth;
    }
    if (tuning->makes_grids && (body.last > body.first || body.has_scalar_steps))
        TL_TRY(make_one_launch(schedule, &body, launch));
    tl_stage *stage = &schedule->stages.items[launch->first];
    layout->most_repeats = (int32_t)most;
    layout->launch = position;
    layout->period = stage->period = body.period;
    stage->depth = layout->depth;
    return tl_add_constant(schedule, body.permutation, sizeof body.permutation, &stage->permutation);
}
