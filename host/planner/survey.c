/* The first step of planning: numbers the loops, fields and modules, and finds which fields share memory. */
#include "planner.h"

#include <string.h>

static tl_status note_field(tl_plan_data *plan, tl_field *field)
{
    if (!field)
        return TL_OK;
    TL_TRY(tl_check_field(field, NULL, "a field or scalar that the loop uses"));
    /* A view needs no buffer of its own. It is listed so that a later run notices if it has been destroyed.
     */
    if (field != field->root)
        TL_TRY(note_field(plan, field->root));
    if (field->index < plan->fields.count && plan->fields.items[field->index].field == field)
        return TL_OK;
    field->index = plan->fields.count;
    return TL_APPEND(plan->fields, (tl_planned_field){.field = field, .space = field->index});
}

static tl_status note_swaps(tl_plan_data *plan, const tl_loop *loop)
{
    for (int32_t i = 0; i < loop->items.count; i++) {
        const tl_item *item = &loop->items.items[i];
        if (item->kind == TL_ITEM_LOOP)
            TL_TRY(note_swaps(plan, item->child));
        for (int side = 0; item->kind == TL_ITEM_SWAP && side < 2; side++)
            TL_TRY(note_field(plan, item->bindings[side].field));
    }
    if (plan->fields.count > TL_MAX_SWAPPED)
        return tl_fail(TL_ERROR_ARGUMENT, "loop \"%s\" swaps more fields than the limit of %d",
                       plan->loop->name, TL_MAX_SWAPPED);
    return TL_OK;
}

int32_t tl_module_of(const tl_plan_data *plan, const tl_step *step)
{
    int32_t index = 0;
    while (index < plan->modules.count && plan->modules.items[index] != step->module)
        index++;
    return index;
}

static tl_status note_item(tl_plan_data *plan, const tl_item *item)
{
    plan->has_calls = plan->has_calls || item->kind == TL_ITEM_CALL;
    for (int i = 0; i < item->binding_count; i++) {
        const tl_binding *binding = &item->bindings[i];
        const bool of_step = item->kind == TL_ITEM_STEP;
        TL_TRY(note_field(plan, binding->field));
        if (of_step && tl_is_reduction(item->step->declarations()[i].kind))
            plan->partial_count += tl_partials_room(&item->box);
        if (of_step ? item->step->declarations()[i].kind != TL_KIND_FLAG
                    : binding->argument != TL_ARGUMENT_FLAG)
            continue;
        if (binding->loop->rule_kind == TL_RULE_COUNT)
            return tl_fail(TL_ERROR_ARGUMENT,
                           "\"%s\" takes the flag of loop \"%s\", which is counted and never looks at it: "
                           "use tl_loop_until_flag()",
                           tl_item_name(item), binding->loop->name);
        plan->layouts.items[binding->loop->index].flag_is_shared = 1;
    }
    if (item->kind == TL_ITEM_STEP && plan->context->backend->on_gpu &&
        tl_module_of(plan, item->step) == plan->modules.count)
        return TL_APPEND(plan->modules, item->step->module);
    return TL_OK;
}

static tl_status note_loop(tl_plan_data *plan, tl_loop *loop)
{
    if (loop->role == TL_ROLE_LOOP) {
        if (loop->rule_kind == TL_RULE_NONE)
            return tl_fail(TL_ERROR_ARGUMENT,
                           "loop \"%s\" has no stop rule: call tl_loop_repeat(), tl_loop_until() or "
                           "tl_loop_until_flag()",
                           loop->name);
        loop->index = plan->loops.count;
        TL_TRY(TL_APPEND(plan->loops, loop));
        TL_TRY(TL_APPEND(plan->layouts,
                         (tl_loop_layout){.parent = loop->parent ? loop->parent->counter->index : -1,
                                          .depth = loop->depth,
                                          .most_repeats = 1,
                                          .period = 1,
                                          .value = loop->value ? loop->value->address : NULL,
                                          .reference = loop->reference ? loop->reference->address : NULL,
                                          .board = loop->board}));
    }
    TL_TRY(note_field(plan, loop->value));
    TL_TRY(note_field(plan, loop->reference));
    TL_TRY(note_field(plan, loop->condition));
    for (int32_t i = 0; i < loop->items.count; i++) {
        const tl_item *item = &loop->items.items[i];
        TL_TRY(item->kind == TL_ITEM_LOOP ? note_loop(plan, item->child) : note_item(plan, item));
    }
    if (loop->rule_kind == TL_RULE_FLAG && !plan->layouts.items[loop->index].flag_is_shared)
        return tl_fail(TL_ERROR_ARGUMENT,
                       "loop \"%s\" stops on the flag, but no kernel takes TL_FLAG and no step TL_STOP_FLAG",
                       loop->name);
    return TL_OK;
}

static bool overlap(const tl_field *a, const tl_field *b)
{
    const uintptr_t a_first = (uintptr_t)a->home, b_first = (uintptr_t)b->home;
    return a->home && b->home && a_first < b_first + b->bytes && b_first < a_first + a->bytes;
}

static bool same_layout(const tl_field *a, const tl_field *b)
{
    return a->home == b->home && tl_type_size(a->type) == tl_type_size(b->type) &&
           memcmp(a->stride, b->stride, sizeof a->stride) == 0 &&
           memcmp(a->size, b->size, sizeof a->size) == 0;
}

static void join_spaces(tl_plan_data *plan, int32_t first, int32_t second)
{
    tl_planned_field *fields = plan->fields.items;
    const int32_t kept = (int32_t)tl_least(fields[first].space, fields[second].space);
    const int32_t gone = (int32_t)tl_greatest(fields[first].space, fields[second].space);
    fields[kept].irregular = fields[kept].irregular || fields[gone].irregular ||
                             !same_layout(fields[first].field, fields[second].field);
    for (int32_t i = gone; kept != gone && i < plan->fields.count; i++)
        if (fields[i].space == gone)
            fields[i].space = kept;
}

/* Only memory whose address the user holds can lie under two fields. */
static tl_status find_shared_memory(tl_plan_data *plan)
{
    const tl_planned_field *fields = plan->fields.items;
    for (int32_t first = 0; first < plan->fields.count; first++)
        for (int32_t second = first + 1; fields[first].field->home && second < plan->fields.count; second++) {
            if (!overlap(fields[first].field, fields[second].field))
                continue;
            if (first < plan->swapped_count)
                return tl_fail(TL_ERROR_ARGUMENT,
                               "loop \"%s\" swaps a field that shares memory with another of its fields: use "
                               "a view of it instead",
                               plan->loop->name);
            join_spaces(plan, first, second);
        }
    return TL_OK;
}

tl_status tl_survey(tl_plan_data *plan)
{
    TL_TRY(note_swaps(plan, plan->loop));
    plan->swapped_count = plan->fields.count;
    TL_TRY(note_loop(plan, plan->loop));
    return find_shared_memory(plan);
}
