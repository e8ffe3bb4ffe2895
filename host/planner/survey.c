/* The first step of planning: numbers the loops, fields and modules, and finds which fields share memory. */
#include "window.h"

#include <stdlib.h>
#include <string.h>

static tl_status note_field(tl_schedule *schedule, tl_field *field)
{
    if (!field)
        return TL_OK;
    TL_TRY(tl_check_field(field, NULL, "a field or scalar that the loop uses"));
    /* A view needs no buffer of its own. It is listed so that a later run notices if it has been destroyed.
     */
    if (field != field->root)
        TL_TRY(note_field(schedule, field->root));
    if (tl_find_number(&schedule->numbers, field) >= 0)
        return TL_OK;
    const int32_t number = schedule->fields.count;
    TL_TRY(tl_give_number(&schedule->numbers, field, number));
    return TL_APPEND(schedule->fields, (tl_planned_field){.field = field, .space = number});
}

static tl_status note_swaps(tl_schedule *schedule, const tl_loop *loop)
{
    for (int32_t i = 0; i < loop->items.count; i++) {
        const tl_item *item = &loop->items.items[i];
        if (item->kind == TL_ITEM_LOOP)
            TL_TRY(note_swaps(schedule, item->child));
        for (int side = 0; item->kind == TL_ITEM_SWAP && side < 2; side++)
            TL_TRY(note_field(schedule, item->bindings[side].field));
    }
    if (schedule->fields.count > TL_MAX_SWAPPED)
        return tl_fail(TL_ERROR_ARGUMENT, "loop \"%s\" swaps more fields than the limit of %d",
                       loop->root->name, TL_MAX_SWAPPED);
    return TL_OK;
}

static tl_status note_item(tl_schedule *schedule, const tl_item *item)
{
    schedule->has_calls = schedule->has_calls || item->kind == TL_ITEM_CALL;
    for (int i = 0; i < item->binding_count; i++) {
        const tl_binding *binding = &item->bindings[i];
        const bool of_step = item->kind == TL_ITEM_STEP;
        TL_TRY(note_field(schedule, binding->field));
        if (of_step ? item->step->declarations()[i].kind != TL_KIND_FLAG
                    : binding->argument != TL_ARGUMENT_FLAG)
            continue;
        if (binding->loop->rule_kind == TL_RULE_COUNT)
            return tl_fail(TL_ERROR_ARGUMENT,
                           "\"%s\" takes the flag of loop \"%s\", which is counted and never looks at it: "
                           "use tl_loop_until_flag()",
                           tl_item_name(item), binding->loop->name);
        schedule->layouts.items[tl_number_of(schedule, binding->loop)].flag_is_shared = 1;
    }
    return item->kind == TL_ITEM_STEP ? tl_note_module(schedule, item->step->module) : TL_OK;
}

tl_status tl_note_module(tl_schedule *schedule, const tl_module *module)
{
    if (!schedule->tuning.makes_grids || schedule->tuning.compiled ||
        tl_find_number(&schedule->numbers, module) >= 0)
        return TL_OK;
    TL_TRY(tl_give_number(&schedule->numbers, module, schedule->modules.count));
    return TL_APPEND(schedule->modules, module);
}

/* tl_keep_sample() needs an odd number. */
static int32_t history_slots(const tl_loop *loop)
{
    return loop->history_capacity < 2 ? 0 : (int32_t)(loop->history_capacity | 1);
}

static tl_status note_loop(tl_schedule *schedule, tl_loop *loop)
{
    if (loop->role == TL_ROLE_LOOP) {
        if (loop->rule_kind == TL_RULE_NONE)
            return tl_fail(TL_ERROR_ARGUMENT,
                           "loop \"%s\" has no stop rule: call tl_loop_repeat(), tl_loop_until() or "
                           "tl_loop_until_flag()",
                           loop->name);
        TL_TRY(tl_give_number(&schedule->numbers, loop, schedule->loops.count));
        TL_TRY(TL_APPEND(schedule->loops, loop));
        TL_TRY(TL_APPEND(
            schedule->layouts,
            (tl_loop_layout){.parent = loop->parent ? tl_number_of(schedule, loop->parent->counter) : -1,
                             .depth = loop->depth,
                             .most_repeats = 1,
                             .period = 1,
                             .test_count = loop->test_count,
                             .history_slots = history_slots(loop),
                             .board = loop->board}));
    }
    for (int i = 0; i < 2 * loop->test_count; i++) {
        TL_TRY(note_field(schedule, loop->tested[i]));
        TL_LAST(schedule->layouts).tested[i] = loop->tested[i] ? loop->tested[i]->address : NULL;
    }
    TL_TRY(note_field(schedule, loop->condition));
    for (int32_t i = 0; i < loop->items.count; i++) {
        const tl_item *item = &loop->items.items[i];
        TL_TRY(item->kind == TL_ITEM_LOOP ? note_loop(schedule, item->child) : note_item(schedule, item));
    }
    if (loop->rule_kind == TL_RULE_FLAG &&
        !schedule->layouts.items[tl_number_of(schedule, loop)].flag_is_shared)
        return tl_fail(TL_ERROR_ARGUMENT,
                       "loop \"%s\" stops on the flag, but no kernel takes TL_FLAG and no step TL_STOP_FLAG",
                       loop->name);
    return TL_OK;
}

static bool same_layout(const tl_field *a, const tl_field *b)
{
    return a->home == b->home && tl_type_size(a->type) == tl_type_size(b->type) &&
           memcmp(a->stride, b->stride, sizeof a->stride) == 0 &&
           memcmp(a->size, b->size, sizeof a->size) == 0;
}

static uintptr_t start_of(const tl_planned_field *planned)
{
    return (uintptr_t)planned->field->home;
}

static int by_address(const void *first, const void *second)
{
    const uintptr_t a = start_of(*(tl_planned_field *const *)first),
                    b = start_of(*(tl_planned_field *const *)second);
    return (a > b) - (a < b);
}

/* Takes fields from `sorted` for as long as they overlap, gives them one space, and returns how many. */
static int32_t join_space(tl_planned_field *fields, tl_planned_field **sorted, int32_t left)
{
    int32_t count = 0, space = sorted[0]->space;
    bool irregular = false;
    for (uintptr_t end = start_of(sorted[0]) + 1; count < left && start_of(sorted[count]) < end; count++) {
        const uintptr_t own_end = start_of(sorted[count]) + sorted[count]->field->bytes;
        end = own_end > end ? own_end : end;
        space = (int32_t)tl_least(space, sorted[count]->space);
        irregular = irregular || !same_layout(sorted[0]->field, sorted[count]->field);
    }
    for (int32_t i = 0; i < count; i++) {
        sorted[i]->space = space;
        sorted[i]->shared = count > 1;
    }
    fields[space].irregular = irregular;
    return count;
}

/* Only memory whose address the user holds can lie under two fields. */
static tl_status find_shared_memory(tl_schedule *schedule)
{
    tl_planned_field **sorted = tl_zeroed((size_t)schedule->fields.count + 1, sizeof(tl_planned_field *));
    if (!sorted)
        return TL_ERROR_MEMORY;
    int32_t count = 0;
    for (int32_t i = 0; i < schedule->fields.count; i++)
        if (schedule->fields.items[i].field->home && !schedule->fields.items[i].shadow)
            sorted[count++] = &schedule->fields.items[i];
    qsort(sorted, (size_t)count, sizeof(tl_planned_field *), by_address);
    bool swaps_shared = false;
    for (int32_t first = 0, joined; first < count; first += joined) {
        joined = join_space(schedule->fields.items, sorted + first, count - first);
        swaps_shared = swaps_shared || (joined > 1 && sorted[first]->space < schedule->swapped_count);
    }
    free(sorted);
    if (swaps_shared)
        return tl_fail(TL_ERROR_ARGUMENT,
                       "loop \"%s\" swaps a field that shares memory with another of its fields: use a view "
                       "of it instead",
                       schedule->loops.items[0]->name);
    return TL_OK;
}

tl_status tl_survey(tl_schedule *schedule, tl_loop *loop, const tl_shadowed *shadowed)
{
    for (int32_t i = 0; i < shadowed->count; i++)
        TL_TRY(note_field(schedule, shadowed->fields[i]));
    TL_TRY(note_swaps(schedule, loop));
    for (int32_t i = 0; i < shadowed->count; i++) {
        const tl_planned_field shadow = {
            .field = shadowed->fields[i], .space = schedule->fields.count, .shadow = true};
        TL_TRY(TL_APPEND(schedule->fields, shadow));
    }
    schedule->shadow_count = shadowed->count;
    schedule->swapped_count = schedule->fields.count;
    TL_TRY(note_loop(schedule, loop));
    return find_shared_memory(schedule);
}
