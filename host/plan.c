/* The life of a plan. */
#include "plan.h"

#include <stdlib.h>

static size_t history_bytes(const tl_loop_layout *layout)
{
    return (size_t)layout->history_slots * sizeof(tl_sample);
}

static void free_plan(tl_plan_data *plan)
{
    tl_context *context = plan->context;
    const tl_backend *backend = context->backend;
    if (plan->engine_data)
        context->class->discard(plan);
    for (int32_t i = 0; i < plan->layouts.count; i++)
        if (plan->layouts.items[i].history)
            backend->release(context, TL_PINNED, plan->layouts.items[i].history,
                             history_bytes(&plan->layouts.items[i]));
    if (plan->partials)
        backend->release(context, TL_ON_ENGINE, plan->partials, plan->partial_count * sizeof(double));
    if (plan->engine_image && plan->engine_image != plan->image)
        backend->release(context, TL_ON_ENGINE, plan->engine_image, plan->image_bytes);
    if (plan->image)
        backend->release(context, TL_PINNED, plan->image, plan->image_bytes);
    void *const lists[] = {
        plan->fields.items,     plan->loops.items,        plan->modules.items,
        plan->ops.items,        plan->notes.items,        plan->groups.items,
        plan->outlines.items,   plan->tasks.items,        plan->task_items.items,
        plan->finishes.items,   plan->finish_items.items, plan->calls.items,
        plan->call_items.items, plan->stages.items,       plan->operands.items,
        plan->patches.items,    plan->layouts.items,      plan->footprints.items,
        plan->constants.items,  plan->parameters.items,   plan->relaunchers.items,
        plan->wides.items,      plan->passes.items,       plan->explanation.characters.items};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        free(lists[i]);
    free(plan);
}

void tl_drop_plan(tl_loop *loop)
{
    tl_program_owner *owner = loop->root->owner;
    if (!owner->plan)
        return;
    tl_collect_runs(loop->context);
    free_plan(owner->plan);
    owner->plan = NULL;
}

static tl_status allocate_results(tl_plan_data *plan)
{
    tl_context *context = plan->context;
    for (int32_t i = 0; i < plan->loops.count; i++) {
        tl_loop_layout *layout = &plan->layouts.items[i];
        /* tl_keep_sample() needs an odd number of slots. */
        const size_t capacity = plan->loops.items[i]->history_capacity;
        layout->history_slots = capacity < 2 ? 0 : (int32_t)(capacity | 1);
        if (layout->history_slots)
            TL_TRY(context->backend->allocate(context, TL_PINNED, history_bytes(layout),
                                              (void **)&layout->history));
    }
    if (plan->partial_count == 0)
        return TL_OK;
    return context->backend->allocate(context, TL_ON_ENGINE, plan->partial_count * sizeof(double),
                                      (void **)&plan->partials);
}

static tl_status make_plan(tl_plan_data *plan)
{
    TL_TRY(tl_survey(plan));
    TL_TRY(allocate_results(plan));
    TL_TRY(tl_lower(plan));
    TL_TRY(tl_allocate_image(plan));
    TL_TRY(plan->context->class->prepare(plan));
    return tl_fill_image(plan);
}

tl_status tl_plan(tl_loop *loop)
{
    TL_TRY(tl_check_idle(loop));
    if (loop->parent)
        return TL_FAIL(TL_ERROR_ARGUMENT, "\"%s\" is inside loop \"%s\": plan and run that one", loop->name,
                       loop->root->name);
    TL_TRY(tl_raise_failure(&loop->owner->building));
    tl_plan_data *plan = loop->owner->plan;
    for (int32_t i = 0; plan && i < plan->fields.count; i++)
        TL_TRY(tl_check_field(plan->fields.items[i].field, NULL, "a field or scalar that the loop uses"));
    if (plan)
        return TL_OK;
    plan = tl_zeroed(1, sizeof *plan);
    if (!plan)
        return TL_ERROR_MEMORY;
    plan->loop = loop;
    plan->context = loop->context;
    plan->fused = !loop->context->class->reference && !loop->context->options.no_fusion;
    const tl_status status = make_plan(plan);
    if (status == TL_OK)
        loop->owner->plan = plan;
    else
        free_plan(plan);
    return status;
}
