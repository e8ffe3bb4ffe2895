/* Gives each wide launch of a GPU its kernel, its grid and its argument, as pass.h lays that out. */
#include "window.h"

/* Copies a task's operands to the argument, and has each launch fill in the words that change. A field that
 * follows the point is given by its element at `corner`. */
static tl_status resolve(tl_schedule *schedule, int32_t task, int32_t first_word, const int32_t corner[3],
                         tl_operand *copies)
{
    const tl_item *step = schedule->task_items.items[task];
    for (int32_t i = 0; i < step->binding_count; i++) {
        const tl_declaration *declaration = &step->step->declarations()[i];
        tl_operand operand = schedule->operands.items[schedule->tasks.items[task].first_operand + i];
        const int32_t position = (int32_t)(sizeof(tl_pass) + (size_t)(first_word + i) * sizeof(tl_word));
        for (int axis = 0; tl_is_near(declaration->kind) && axis < 3; axis++)
            operand.offset += corner[axis] * operand.stride[axis] * (int64_t)declaration->size;
        copies[first_word + i] = operand;
        if (declaration->type || declaration->kind == TL_KIND_ITERATION)
            TL_TRY(TL_APPEND(schedule->patches, (tl_patch){position, declaration->type ? operand.field : -1,
                                                           operand.swapped, operand.offset}));
    }
    return TL_OK;
}

static tl_pass *pass_of(tl_schedule *schedule, const tl_kernel_call *call)
{
    return (tl_pass *)(void *)(schedule->passes.items + call->arguments);
}

static tl_status add_argument(tl_schedule *schedule, size_t bytes, tl_kernel_call *call, tl_pass **pass)
{
    call->arguments = schedule->passes.count;
    call->argument_bytes = (int32_t)bytes;
    TL_TRY(TL_EXTEND(schedule->passes, bytes));
    *pass = pass_of(schedule, call);
    return TL_OK;
}

static bool has_lean_strides(const tl_item *step)
{
    for (int i = 0; i < step->binding_count; i++) {
        const tl_field *field = step->bindings[i].field;
        if (tl_is_near(step->step->declarations()[i].kind) &&
            (tl_field_stride(field, 0) != 1 || field->root->bytes / tl_type_size(field->type) > INT32_MAX))
            return false;
    }
    return true;
}

static tl_status add_one_step(tl_schedule *schedule, int32_t task, tl_spread spread, tl_wide *wide)
{
    const tl_item *step = schedule->task_items.items[task];
    const size_t count = (size_t)step->binding_count;
    tl_pass *pass;
    wide->entry = TL_FIRST_SOLO + step->step->index;
    TL_TRY(add_argument(schedule, sizeof *pass + count * (sizeof(tl_word) + sizeof(tl_operand)), &wide->call,
                        &pass));
    pass->spread = spread;
    return resolve(schedule, task, 0, spread.corner,
                   (tl_operand *)(void *)((tl_word *)(void *)(pass + 1) + count));
}

static int32_t operands_in(const tl_schedule *schedule, const tl_group *group)
{
    int32_t count = 0;
    for (int32_t task = group->first_task; task < group->first_task + group->task_count; task++)
        count += schedule->task_items.items[task]->binding_count;
    return count;
}

/* The argument ends with the last operand that it has, which is all that a launch needs to copy. */
static tl_status add_one_group(tl_schedule *schedule, const tl_group *group, tl_wide *wide)
{
    tl_pass *pass;
    wide->entry = TL_ONE_GROUP;
    TL_TRY(add_argument(schedule, sizeof(tl_group_pass), &wide->call, &pass));
    tl_group_pass *argument = (tl_group_pass *)pass;
    int32_t words = 0;
    pass->group = *group;
    for (int32_t i = 0; i < group->task_count; i++) {
        argument->tasks[i] = schedule->tasks.items[group->first_task + i];
        argument->tasks[i].first_operand = words;
        TL_TRY(resolve(schedule, group->first_task + i, words, (const int32_t[3]){0}, argument->operands));
        words += schedule->task_items.items[group->first_task + i]->binding_count;
    }
    wide->call.argument_bytes -= (TL_GROUP_OPERANDS - words) * (int32_t)sizeof(tl_operand);
    return TL_OK;
}

static tl_status add_any_stage(tl_schedule *schedule, const tl_stage *stage, tl_wide *wide)
{
    tl_pass *pass;
    wide->entry = TL_ANY_STAGE;
    TL_TRY(add_argument(schedule, sizeof *pass, &wide->call, &pass));
    pass->stage = *stage;
    return TL_OK;
}

static tl_status add_word(tl_schedule *schedule, int32_t first_patch, int32_t field)
{
    const int32_t count = schedule->patches.count - first_patch;
    for (int32_t i = first_patch; i < schedule->patches.count; i++)
        if (schedule->patches.items[i].field == field)
            return TL_OK;
    const tl_patch patch = {(int32_t)(sizeof(tl_pass) + (size_t)count * sizeof(tl_word)), field,
                            field < schedule->swapped_count, 0};
    return count < TL_MAX_DECLARATIONS ? TL_APPEND(schedule->patches, patch) : TL_OK;
}

/* Generated code knows all but its buffers. It gets a word for each, as far as an order has room. */
static tl_status add_compiled(tl_schedule *schedule, const tl_op *op, tl_card card, tl_wide *wide)
{
    const tl_halo *halo = tl_halo_of(schedule, op);
    const int32_t first_patch = schedule->patches.count;
    const tl_stage *last = &schedule->stages.items[tl_end_of_stages(op) - 1];
    for (int32_t g = schedule->stages.items[op->first].first_group; g < last->first_group + last->group_count;
         g++)
        for (int32_t k = 0, task = schedule->groups.items[g].first_task;
             k < schedule->groups.items[g].task_count; k++, task++)
            for (int i = 0; i < schedule->task_items.items[task]->binding_count; i++)
                if (schedule->task_items.items[task]->bindings[i].field)
                    TL_TRY(add_word(
                        schedule, first_patch,
                        schedule->operands.items[schedule->tasks.items[task].first_operand + i].field));
    for (int32_t field = 0; field < schedule->shadow_count; field++)
        if (op->flips >> field & 1)
            TL_TRY(add_word(schedule, first_patch, field + op->to_shadow));
    if (halo)
        wide->call = (tl_kernel_call){.grid = {(uint32_t)tl_tile_count(halo), 1, 1},
                                      .block = {TL_BLOCK_THREADS, 1, 1}};
    else
        tl_spread_tiles(schedule->stages.items[op->first].tiles, card, &wide->call);
    tl_pass *pass;
    const size_t words = (size_t)tl_greatest(schedule->patches.count - first_patch, 1);
    return add_argument(schedule, sizeof *pass + words * sizeof(tl_word), &wide->call, &pass);
}

static tl_status choose_kernel(tl_schedule *schedule, const tl_op *op, tl_wide *wide)
{
    const tl_stage *stage = &schedule->stages.items[op->first];
    const tl_group *group = &schedule->groups.items[stage->first_group];
    const bool one_group = stage->group_count == 1 && !tl_repeats(schedule, op);
    const tl_card card = {schedule->tuning.multiprocessors,
                          tl_threads_for(schedule, op->ending.first, op->ending.count)};
    if (schedule->tuning.compiled)
        return add_compiled(schedule, op, card, wide);
    tl_spread spread;
    if (one_group && group->task_count == 1 &&
        has_lean_strides(schedule->task_items.items[group->first_task]) &&
        tl_spread_task(&schedule->tasks.items[group->first_task],
                       schedule->outlines.items[stage->first_group].reduces_if_live, card, &spread,
                       &wide->call))
        return add_one_step(schedule, group->first_task, spread, wide);
    tl_spread_tiles(stage->tiles, card, &wide->call);
    if (one_group && group->task_count <= TL_GROUP_TASKS && operands_in(schedule, group) <= TL_GROUP_OPERANDS)
        return add_one_group(schedule, group, wide);
    return add_any_stage(schedule, stage, wide);
}

tl_status tl_add_passes(tl_schedule *schedule)
{
    for (tl_op *op = schedule->ops.items; op < schedule->ops.items + schedule->ops.count; op++) {
        if (op->kind != TL_OP_WIDE)
            continue;
        const int32_t first_patch = schedule->patches.count;
        tl_wide wide = {0};
        TL_TRY(choose_kernel(schedule, op, &wide));
        wide.call.first_patch = first_patch;
        wide.call.patch_count = schedule->patches.count - first_patch;
        pass_of(schedule, &wide.call)->ending = op->ending;
        op->wide = schedule->wides.count;
        TL_TRY(TL_APPEND(schedule->wides, wide));
    }
    return TL_OK;
}
