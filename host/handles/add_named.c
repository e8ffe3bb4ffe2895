/* Adding a step whose arguments are named at run time: they fill the struct that TL_ADD_STEP would. */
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
    if (type != TL_F64 && type != TL_F32) {
        const bool has_sign = type == TL_I8 || type == TL_I16 || type == TL_I32 || type == TL_I64;
        const double end = ldexp(1, 8 * (int)declaration->size - has_sign);
        if (value != floor(value) || value >= end || value < (has_sign ? -end : 0))
            return tl_fail(TL_ERROR_ARGUMENT, "%s is declared as %s, which cannot hold %g", what,
                           tl_type_name(type), value);
    }
    switch (type) {
        TL_TYPES(STORE_AS)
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

static tl_status fill_bindings(const tl_step *step, const tl_named *arguments, size_t count, char *bindings)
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
    for (int index = 0; index < step->declaration_count; index++)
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
        tl_built(loop, bindings ? fill_bindings(step, arguments, count, bindings) : TL_ERROR_MEMORY);
    if (status == TL_OK)
        status = tl_loop_add_step(loop, step, box, bindings);
    free(bindings);
    return status;
}
