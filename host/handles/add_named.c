/* Adding or rebinding a step by arguments that are named at run time: they fill the struct that TL_ADD_STEP
 * would. */
#include "loop.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STORE_AS(name, number, type)                       \
    case name:                                             \
        memcpy(place, &(type){(type)value}, sizeof(type)); \
        break;

static tl_status store_number(const tl_declaration *declaration, double value, char *place, const char *what)
{
    const tl_type type = (tl_type)declaration->number_type;
    if (!type)
        return tl_fail(TL_ERROR_ARGUMENT, "%s is no plain number: give .data and .size", what);
    if (type != TL_F64 && type != TL_F32 && type != TL_C128 && type != TL_C64) {
        const bool has_sign = type == TL_I8 || type == TL_I16 || type == TL_I32 || type == TL_I64;
        const double end = ldexp(1, 8 * (int)declaration->size - has_sign);
        if (value != floor(value) || value >= end || value < (has_sign ? -end : 0))
            return tl_fail(TL_ERROR_ARGUMENT, "%s is declared as %s, which cannot hold %g", what,
                           tl_type_name(type), value);
    }
    switch (type) {
        TL_TYPES(STORE_AS)
    case TL_C128:
        memcpy(place, &(tl_complex){value, 0}, sizeof(tl_complex));
        break;
    case TL_C64:
        memcpy(place, &(tl_complexf){(float)value, 0}, sizeof(tl_complexf));
        break;
    }
    return TL_OK;
}

static tl_status store_argument(const tl_step *step, const tl_declaration *declaration, const tl_named *given,
                                char *bindings)
{
    const tl_kind kind = declaration->kind;
    const bool takes_data = kind == TL_KIND_VALUE || kind == TL_KIND_PARAMETERS,
               takes_loop = kind == TL_KIND_ITERATION || kind == TL_KIND_FLAG;
    const bool takes_scalar = !takes_data && !takes_loop && !declaration->type;
    char what[300], *place = bindings + declaration->binding;
    snprintf(what, sizeof what, "step \"%.128s\": \"%.128s\"", step->name, declaration->name);
    if ((given->field && !declaration->type) || (given->scalar && !takes_scalar) ||
        (given->loop && !takes_loop) || (given->data && !takes_data) ||
        (given->number != 0 && (kind != TL_KIND_VALUE || given->data)))
        return tl_fail(TL_ERROR_ARGUMENT, "%s takes %s alone", what,
                       declaration->type       ? ".field"
                       : takes_scalar          ? ".scalar"
                       : takes_loop            ? ".loop"
                       : kind == TL_KIND_VALUE ? ".number or .data"
                                               : ".data");
    if (given->data && given->size != declaration->size)
        return tl_fail(TL_ERROR_ARGUMENT, "%s has %zu bytes, but .size is %zu", what, declaration->size,
                       given->size);
    if (kind == TL_KIND_VALUE && !given->data)
        return store_number(declaration, given->number, place, what);
    const void *handle = takes_data     ? given->data
                         : takes_loop   ? (void *)given->loop
                         : takes_scalar ? (void *)given->scalar
                                        : given->field;
    if (kind == TL_KIND_VALUE)
        memcpy(place, given->data, declaration->size);
    else
        memcpy(place, &handle, sizeof handle);
    return TL_OK;
}

static tl_status fill_bindings(const tl_step *step, const tl_named *arguments, size_t count, bool needs_all,
                               char *bindings)
{
    const tl_declaration *declarations = step->declarations();
    bool bound[TL_MAX_DECLARATIONS] = {false};
    for (const tl_named *given = arguments; given < arguments + count; given++) {
        int index = 0;
        if (!given->name)
            return tl_missing("the name of an argument");
        while (index < step->declaration_count && strcmp(declarations[index].name, given->name) != 0)
            index++;
        if (index == step->declaration_count || bound[index])
            return tl_fail(TL_ERROR_ARGUMENT, "step \"%s\" %s \"%.128s\"", step->name,
                           index == step->declaration_count ? "declares no" : "is given a second",
                           given->name);
        bound[index] = true;
        TL_TRY(store_argument(step, &declarations[index], given, bindings));
    }
    for (int index = 0; needs_all && index < step->declaration_count; index++)
        if (!bound[index])
            return tl_fail(TL_ERROR_ARGUMENT, "step \"%s\" is given no \"%s\"", step->name,
                           declarations[index].name);
    return TL_OK;
}

tl_status tl_loop_add_named(tl_loop *loop, const tl_step *step, tl_box box, const tl_named *arguments,
                            size_t count)
{
    TL_TRY(tl_check_idle(loop));
    if (!step || !arguments)
        return tl_built(loop,
                        step ? tl_missing("the arguments") : tl_missing_handle(TL_STEP_HANDLE, "the step"));
    char *bindings = tl_zeroed(tl_bindings_size(step), 1);
    tl_status status =
        tl_built(loop, bindings ? fill_bindings(step, arguments, count, true, bindings) : TL_ERROR_MEMORY);
    if (status == TL_OK)
        status = tl_loop_add_step(loop, step, box, bindings);
    free(bindings);
    return status;
}

static tl_status find_use(const tl_loop *loop, const tl_step *step, size_t use, tl_item **found)
{
    size_t uses = 0;
    for (int32_t i = 0; i < loop->items.count; i++) {
        *found = &loop->items.items[i];
        if ((*found)->kind == TL_ITEM_STEP && (*found)->step == step && uses++ == use)
            return TL_OK;
    }
    return TL_FAIL(TL_ERROR_ARGUMENT,
                   "step \"%s\" was added to \"%s\" %zu time(s), so there is no use %zu: count from 0, and "
                   "give the very loop or block that holds it",
                   step->name, loop->name, uses, use);
}

/* The struct that the step was added with. Its values have kept their places in the item's bytes. */
static void recall_bindings(const tl_item *item, char *bindings)
{
    memcpy(bindings, item->bytes, item->byte_count);
    for (int i = 0; i < item->binding_count; i++) {
        const tl_declaration *declaration = &item->step->declarations()[i];
        const tl_binding *binding = &item->bindings[i];
        const void *handle = binding->field  ? (const void *)binding->field
                             : binding->loop ? (const void *)binding->loop
                                             : binding->parameters;
        if (declaration->kind != TL_KIND_VALUE)
            memcpy(bindings + declaration->binding, &handle, sizeof handle);
    }
}

tl_status tl_loop_rebind(tl_loop *loop, const tl_step *step, size_t use, const tl_named *arguments,
                         size_t count)
{
    TL_TRY(tl_check_idle(loop));
    if (!step || !arguments)
        return step ? tl_missing("the arguments") : tl_missing_handle(TL_STEP_HANDLE, "the step");
    tl_item *item;
    TL_TRY(find_use(loop, step, use, &item));
    char *bindings = tl_zeroed(tl_bindings_size(step), 1);
    if (!bindings)
        return TL_ERROR_MEMORY;
    recall_bindings(item, bindings);
    tl_item rebound = {.kind = TL_ITEM_STEP, .step = step, .box = item->box};
    tl_status status = fill_bindings(step, arguments, count, false, bindings);
    if (status == TL_OK)
        status = tl_fill_step(loop, &rebound, bindings);
    if (status == TL_OK)
        loop->context->drop_plan(loop->root);
    free(bindings);
    free(status == TL_OK ? item->bindings : rebound.bindings);
    if (status == TL_OK)
        *item = rebound;
    return status;
}
