/* Flattens the tree of items into ops. */
#include "planner.h"

#include <stdlib.h>

/* Iterations between two looks for a cancel, however little they do. */
enum { POLL_ITERATIONS = 256 };

tl_status tl_add_op(tl_plan_data *plan, const tl_loop *holder, tl_op op)
{
    const int64_t poll_work = plan->context->class->poll_work;
    op.loop = holder->counter->index;
    if (op.kind != TL_OP_WIDE && op.kind != TL_OP_BLOCK)
        op.module = TL_NO_MODULE;
    if (op.kind <= TL_OP_FORK && plan->context->backend->on_gpu)
        op.work = tl_greatest(op.work, poll_work / TL_BATCH_LAUNCHES);
    if (op.kind == TL_OP_TEST)
        op.work = poll_work / POLL_ITERATIONS;
    op.work = tl_least(op.work, poll_work);
    TL_TRY(TL_APPEND(plan->ops, op));
    return TL_APPEND(plan->notes, (tl_note){.holder = holder});
}

static tl_status add_patch(tl_plan_data *plan, const tl_binding *binding, char *packed)
{
    const int32_t position = (int32_t)binding->position;
    const tl_field *root = binding->field ? binding->field->root : NULL;
    if (binding->argument == TL_ARGUMENT_ITERATION)
        return TL_APPEND(plan->patches, (tl_patch){position, -1, 0, binding->loop->depth});
    if (root)
        return TL_APPEND(plan->patches, (tl_patch){position, root->index, root->index < plan->swapped_count,
                                                   tl_field_offset(binding->field)});
    if (binding->argument == TL_ARGUMENT_FLAG)
        *(int32_t **)(void *)(packed + position) = &binding->loop->board->flag;
    return TL_OK;
}

static tl_status lower_kernels(tl_plan_data *plan, const tl_loop *holder, const tl_item *items, int32_t count)
{
    tl_op op = {.kind = count > 1 ? TL_OP_FORK : TL_OP_KERNEL, .first = plan->calls.count, .count = count};
    for (const tl_item *item = items; item < items + count; item++) {
        tl_kernel_call call = {.kernel = item->device_address,
                               .shared_bytes = (uint32_t)item->launch.shared_bytes,
                               .argument_bytes = (int32_t)item->byte_count,
                               .first_patch = plan->patches.count};
        double threads = 1;
        for (int axis = 0; axis < 3; axis++) {
            call.grid[axis] = item->launch.grid[axis];
            call.block[axis] = item->launch.block[axis];
            threads *= (double)call.grid[axis] * call.block[axis];
        }
        TL_TRY(tl_add_constant(plan, item->bytes, item->byte_count, &call.arguments));
        for (int i = 0; i < item->binding_count; i++)
            TL_TRY(add_patch(plan, &item->bindings[i], plan->constants.items + call.arguments));
        call.patch_count = plan->patches.count - call.first_patch;
        op.work += threads < (double)TL_FAR ? 4 * (int64_t)threads : TL_FAR;
        TL_TRY(TL_APPEND(plan->calls, call));
        TL_TRY(TL_APPEND(plan->call_items, item));
    }
    return tl_add_op(plan, holder, op);
}

/* Emits the steps that have gathered, and then the swaps that lay among them. */
static tl_status flush(tl_window *window, tl_cut_kind next_cut)
{
    if (window->nodes.count > 0 && window->plan->fused)
        TL_TRY(tl_schedule(window));
    if (window->nodes.count > 0)
        TL_TRY(tl_emit(window));
    for (int32_t i = 0; i < window->swaps.count; i++) {
        const tl_binding *fields = window->swaps.items[i]->bindings;
        const int32_t first = fields[0].field->index, second = fields[1].field->index;
        window->name[first] = (uint8_t)first;
        window->name[second] = (uint8_t)second;
        TL_TRY(tl_add_op(window->plan, window->holder,
                         (tl_op){.kind = TL_OP_SWAP, .first = first, .count = second}));
    }
    window->nodes.count = window->touches.count = window->swaps.count = window->order.count =
        window->step_count = 0;
    window->first_cut = next_cut;
    return TL_OK;
}

/* A swap moves no data, so it need not cut a launch: the later steps take each other's names instead. */
static tl_status gather(tl_window *window, const tl_item *item, bool may_be_lazy)
{
    tl_plan_data *plan = window->plan;
    if (item->kind == TL_ITEM_SWAP) {
        uint8_t *first = &window->name[item->bindings[0].field->index],
                *second = &window->name[item->bindings[1].field->index];
        const uint8_t name = *first;
        *first = *second;
        *second = name;
        TL_TRY(TL_APPEND(window->swaps, item));
    } else {
        const bool lazy = may_be_lazy && tl_is_lazy(plan, item);
        plan->layouts.items[window->holder->counter->index].lazy |= lazy;
        if (window->step_count == TL_WINDOW_STEPS)
            TL_TRY(flush(window, TL_CUT_WINDOW));
        TL_TRY(tl_add_nodes(window, item, lazy));
    }
    return plan->fused ? TL_OK : flush(window, TL_CUT_UNFUSED);
}

static tl_status lower_child(tl_window *window, const tl_loop *child);

static tl_status lower_items(tl_window *window, const tl_loop *holder)
{
    tl_plan_data *plan = window->plan;
    const bool may_be_lazy = plan->fused && holder->role == TL_ROLE_LOOP && tl_mark_reads(plan, holder);
    const int32_t together =
        holder->role == TL_ROLE_SIDE_BY_SIDE && !plan->context->class->reference ? TL_FORK_LAUNCHES : 1;
    window->holder = holder;
    window->first_cut = TL_CUT_FIRST;
    for (int32_t i = 0; i < holder->items.count; i += together) {
        const tl_item *item = &holder->items.items[i];
        if (item->kind == TL_ITEM_STEP || item->kind == TL_ITEM_SWAP) {
            TL_TRY(gather(window, item, may_be_lazy));
            continue;
        }
        if (item->kind == TL_ITEM_LOOP && item->child->role == TL_ROLE_BEFORE)
            continue;
        TL_TRY(flush(window, TL_CUT_FIRST));
        if (item->kind == TL_ITEM_KERNEL) {
            TL_TRY(lower_kernels(plan, holder, item, (int32_t)tl_least(together, holder->items.count - i)));
        } else if (item->kind == TL_ITEM_CALL) {
            TL_TRY(tl_add_op(plan, holder, (tl_op){.kind = TL_OP_CALL}));
            TL_LAST(plan->notes).item = item;
        } else {
            TL_TRY(lower_child(window, item->child));
            window->holder = holder;
        }
    }
    return flush(window, TL_CUT_FIRST);
}

static tl_status lower_loop(tl_window *window, const tl_loop *loop)
{
    tl_plan_data *plan = window->plan;
    tl_loop_layout *layout = &plan->layouts.items[loop->index];
    TL_TRY(tl_add_op(plan, loop, (tl_op){.kind = TL_OP_ENTER}));
    for (int32_t i = 0; i < loop->items.count; i++)
        if (loop->items.items[i].kind == TL_ITEM_LOOP && loop->items.items[i].child->role == TL_ROLE_BEFORE)
            TL_TRY(lower_items(window, loop->items.items[i].child));
    layout->test = plan->ops.count;
    TL_TRY(tl_add_op(plan, loop, (tl_op){.kind = TL_OP_TEST}));
    TL_TRY(lower_items(window, loop));
    TL_TRY(tl_add_op(plan, loop, (tl_op){.kind = TL_OP_NEXT}));
    layout->exit = plan->ops.count;
    return tl_allow_repeats(plan, layout);
}

static tl_status lower_child(tl_window *window, const tl_loop *child)
{
    tl_plan_data *plan = window->plan;
    if (child->role == TL_ROLE_LOOP)
        return lower_loop(window, child);
    if (child->role == TL_ROLE_SIDE_BY_SIDE)
        return lower_items(window, child);
    const int32_t guard = plan->ops.count;
    TL_TRY(tl_add_op(plan, child,
                     child->condition ? (tl_op){.kind = TL_OP_WHEN, .condition = child->condition->address}
                                      : (tl_op){.kind = TL_OP_EVERY, .period = child->period}));
    TL_TRY(lower_items(window, child));
    plan->ops.items[guard].target = plan->ops.count;
    return TL_OK;
}

/* A segment is a run of launches that nothing jumps into. */
static void mark_segments(tl_plan_data *plan)
{
    tl_op *ops = plan->ops.items;
    for (int32_t i = 0; i < plan->ops.count; i++)
        if ((ops[i].kind == TL_OP_EVERY || ops[i].kind == TL_OP_WHEN) &&
            ops[ops[i].target].kind <= TL_OP_FORK)
            ops[ops[i].target].segment = 1;
    for (int32_t i = 0, start = 0; i < plan->ops.count; i++) {
        if (ops[i].kind > TL_OP_FORK)
            continue;
        if (ops[i].segment || ops[i - 1].kind > TL_OP_FORK)
            start = i;
        ops[start].segment = i - start + 1;
    }
}

/* The guess is that loops go on, which the second pass knows enough to follow. A wrong one wastes a launch.
 */
static void guess_next_modules(tl_plan_data *plan)
{
    tl_op *ops = plan->ops.items;
    for (int pass = 0; pass < 2; pass++)
        for (int32_t i = plan->ops.count - 1, module = 0; i >= 0; i--) {
            if (ops[i].kind == TL_OP_NEXT && pass == 1)
                module = ops[plan->layouts.items[ops[i].loop].test].next_module;
            if (ops[i].kind == TL_OP_BLOCK && ops[i].module != TL_NO_MODULE)
                module = ops[i].module;
            ops[i].next_module = module;
        }
}

tl_status tl_lower(tl_plan_data *plan)
{
    tl_window window = {.plan = plan};
    for (int field = 0; field < TL_MAX_SWAPPED; field++)
        window.name[field] = (uint8_t)field;
    const tl_status status = lower_loop(&window, plan->loop);
    free(window.nodes.items);
    free(window.touches.items);
    free(window.swaps.items);
    free(window.order.items);
    TL_TRY(status);
    mark_segments(plan);
    guess_next_modules(plan);
    return plan->context->backend->on_gpu ? tl_add_passes(plan) : TL_OK;
}
