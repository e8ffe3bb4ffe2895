/* What launches with halos need of the rest of a schedule: shadows of their fields, and partial results. */
#include "window.h"

static bool add_shadowed(tl_shadowed *shadowed, tl_field *field)
{
    for (int32_t i = 0; i < shadowed->count; i++)
        if (shadowed->fields[i] == field)
            return true;
    if (shadowed->count == TL_MOST_SHADOWS)
        return false;
    shadowed->fields[shadowed->count++] = field;
    return true;
}

bool tl_list_shadowed(const tl_schedule *schedule, tl_shadowed *shadowed)
{
    for (const tl_op *op = schedule->ops.items; op < schedule->ops.items + schedule->ops.count; op++) {
        const tl_halo *halo = tl_halo_of(schedule, op);
        for (int32_t i = 0; halo && i < halo->field_count; i++)
            if (halo->fields[i].on_chip &&
                !add_shadowed(shadowed, schedule->fields.items[halo->fields[i].field].field))
                return false;
    }
    return schedule->swapped_count + 2 * shadowed->count <= TL_MAX_SWAPPED;
}

/* A maximum or a minimum is the same in any order, so each warp of each tile leaves one partial result. */
static void move_partials(tl_schedule *schedule, const tl_halo *halo, tl_operand *operand)
{
    tl_finish *finish = schedule->finishes.items;
    while (finish->first_partial != operand->offset)
        finish++;
    finish->first_partial = operand->offset = (int64_t)schedule->partial_count;
    finish->count = tl_tile_count(halo) * (TL_BLOCK_THREADS / TL_LANES);
    schedule->partial_count += tl_partials_room(finish->count);
}

static void settle_halo(tl_schedule *schedule, tl_op *op, const tl_halo *halo)
{
    const tl_group *last = &schedule->groups.items[halo->first_group + halo->group_count - 1];
    op->depth = (int16_t)halo->depth;
    op->to_shadow = (int16_t)(schedule->swapped_count - schedule->shadow_count);
    for (int32_t i = 0; i < halo->field_count; i++)
        op->flips |= halo->fields[i].on_chip ? 1U << halo->fields[i].field : 0;
    for (int32_t task = schedule->groups.items[halo->first_group].first_task;
         task < last->first_task + last->task_count; task++)
        for (int i = 0; i < schedule->task_items.items[task]->binding_count; i++) {
            const tl_kind kind = schedule->task_items.items[task]->step->declarations()[i].kind;
            if (kind == TL_KIND_MAX || kind == TL_KIND_MIN)
                move_partials(schedule, halo,
                              &schedule->operands.items[schedule->tasks.items[task].first_operand + i]);
        }
}

void tl_settle_halos(tl_schedule *schedule)
{
    for (tl_op *op = schedule->ops.items; op < schedule->ops.items + schedule->ops.count; op++)
        if (tl_halo_of(schedule, op))
            settle_halo(schedule, op, tl_halo_of(schedule, op));
}
