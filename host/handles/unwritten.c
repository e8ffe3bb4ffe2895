/* A first check must not pass on the value that its scalar was created with: the loop would report that it
 * has converged without having computed anything. */
#include "loop.h"

#include "stop_rule.h"

static bool is_before(const tl_item *item)
{
    return item->kind == TL_ITEM_LOOP && item->child->role == TL_ROLE_BEFORE;
}

/* A kernel does not say what it does with an argument. */
static bool may_write_binding(const tl_item *item, int index)
{
    return item->bindings[index].field &&
           (item->kind == TL_ITEM_KERNEL ||
            (item->kind == TL_ITEM_STEP && tl_writes_scalar(item->step->declarations()[index].kind)));
}

static bool may_write(const tl_item *item, const tl_field *scalar)
{
    for (int32_t i = 0; item->kind == TL_ITEM_LOOP && i < item->child->items.count; i++)
        if (may_write(&item->child->items.items[i], scalar))
            return true;
    for (int i = 0; i < item->binding_count; i++)
        if (item->bindings[i].field == scalar && may_write_binding(item, i))
            return true;
    return item->kind == TL_ITEM_CALL;
}

static bool is_written_in(const tl_loop *loop, bool before, const tl_field *scalar)
{
    for (int32_t i = 0; i < loop->items.count; i++)
        if (is_before(&loop->items.items[i]) == before && may_write(&loop->items.items[i], scalar))
            return true;
    return false;
}

/* Whether a scalar is sure to be as it was created at the loop's first check. Once a block on the way out
 * may be skipped, the items behind it can come first too. */
static bool is_still_initial(const tl_loop *loop, const tl_field *scalar)
{
    if (!scalar->unwritten || is_written_in(loop, true, scalar))
        return false;
    for (bool skipped = false; loop->parent; loop = loop->parent) {
        skipped = skipped || loop->role == TL_ROLE_WHEN || loop->period > 1;
        const bool on_entry = loop->role == TL_ROLE_BEFORE;
        bool earlier = true;
        for (int32_t i = 0; i < loop->parent->items.count; i++) {
            const tl_item *item = &loop->parent->items.items[i];
            const bool precedes = is_before(item) == on_entry ? earlier : !on_entry;
            if (item->kind == TL_ITEM_LOOP && item->child == loop)
                earlier = false;
            else if ((precedes || skipped) && may_write(item, scalar))
                return false;
        }
    }
    return true;
}

/* A reference that something has written is not known here, and then only atol counts. */
static bool passes_unwritten(const tl_loop *loop, size_t test)
{
    const tl_field *value = loop->tested[2 * test], *reference = loop->tested[2 * test + 1];
    if (!isfinite(value->initial) || !is_still_initial(loop, value) || !is_written_in(loop, false, value))
        return false;
    reference = reference ? reference : value;
    return tl_passes(&loop->rule.tolerances[test], value->initial,
                     is_still_initial(loop, reference) ? reference->initial : 0);
}

static tl_status check_first_checks(const tl_loop *loop)
{
    for (int test = 0; loop->rule.check_first && test < loop->test_count; test++)
        if (passes_unwritten(loop, (size_t)test))
            return tl_fail(
                TL_ERROR_STATE,
                "loop \"%s\": with check_first, test %d would pass at iteration 0 on the %g that its scalar "
                "was created with, before the loop has computed it. Compute it in a tl_loop_before() block "
                "too, or leave check_first out; if you mean that value, give it with tl_scalar_set()",
                loop->name, test, loop->tested[2 * (size_t)test]->initial);
    for (int32_t i = 0; i < loop->items.count; i++)
        if (loop->items.items[i].kind == TL_ITEM_LOOP)
            TL_TRY(check_first_checks(loop->items.items[i].child));
    return TL_OK;
}

/* A host call needs no note, as it reaches a scalar only through calls that take one. */
static void note_writes(const tl_loop *loop)
{
    for (int32_t i = 0; i < loop->items.count; i++) {
        const tl_item *item = &loop->items.items[i];
        if (item->kind == TL_ITEM_LOOP)
            note_writes(item->child);
        for (int k = 0; k < item->binding_count; k++)
            if (may_write_binding(item, k))
                item->bindings[k].field->unwritten = false;
    }
}

tl_status tl_admit_first_run(const tl_loop *loop)
{
    TL_TRY(check_first_checks(loop));
    note_writes(loop);
    return TL_OK;
}
