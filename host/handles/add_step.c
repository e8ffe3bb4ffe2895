/* Adding a step or a swap: every binding is checked against its declaration here. */
#include "edges.h"
#include "loop.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MOST_INDEX ((int64_t)1 << 46)

int64_t tl_box_points(const tl_box *box)
{
    return (box->end[0] - box->begin[0]) * (box->end[1] - box->begin[1]) * (box->end[2] - box->begin[2]);
}

static tl_status check_box(const tl_step *step, const tl_box *box)
{
    double points = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (box->begin[axis] < 0 || box->end[axis] <= box->begin[axis] || box->end[axis] > MOST_INDEX)
            return tl_fail(TL_ERROR_ARGUMENT,
                           "step \"%s\": its box runs from %" PRId64 " to %" PRId64 " along %c, which is %s",
                           step->name, box->begin[axis], box->end[axis], "xyz"[axis],
                           box -> end[axis] <= box -> begin[axis] ? "empty (an unused axis runs from 0 to 1)"
                                                                  : "outside any field");
        points *= (double)(box->end[axis] - box->begin[axis]);
    }
    if (points > (double)MOST_INDEX)
        return tl_fail(TL_ERROR_ARGUMENT, "step \"%s\": its box of %g points is too large", step->name,
                       points);
    if ((unsigned)box->colour > TL_BLACK)
        return tl_fail(TL_ERROR_ARGUMENT, "step \"%s\": there is no colour %d", step->name, (int)box->colour);
    return TL_OK;
}

static tl_status check_bounds(const tl_declaration *declaration, const tl_field *field, const tl_box *box,
                              const char *what)
{
    for (int axis = 0; axis < 3; axis++) {
        const tl_reach reach = tl_reach_of(declaration, field, axis);
        if (reach.low > reach.high)
            return tl_fail(TL_ERROR_ARGUMENT, "%s has a low offset above its high one along %c", what,
                           "xyz"[axis]);
        /* In the view's indices, where nothing can overflow. */
        const int64_t first = tl_centre(declaration->kind, box->begin[axis]) + reach.low;
        const int64_t last = tl_centre(declaration->kind, box->end[axis] - 1) + reach.high;
        const int64_t lowest = (tl_first_index(field->root, axis) - field->origin[axis]) / field->step[axis];
        const int64_t highest = (field->root->size[axis] - 1 - field->origin[axis]) / field->step[axis];
        if (first < lowest || last > highest)
            return tl_fail(TL_ERROR_ARGUMENT,
                           "%s would be touched at %c = %" PRId64 ", outside the field's bounds of %" PRId64
                           " to %" PRId64 ". Use a smaller box, or declare a shorter reach",
                           what, "xyz"[axis], first < lowest ? first : last, lowest, highest);
    }
    return TL_OK;
}

static tl_status bind(const tl_loop *loop, tl_item *item, int index, const char *given)
{
    const tl_declaration *declaration = &item->step->declarations()[index];
    tl_binding *binding = &item->bindings[index];
    char what[300];
    snprintf(what, sizeof what, "step \"%.128s\": \"%.128s\"", item->step->name, declaration->name);
    if (declaration->kind == TL_KIND_VALUE) {
        memcpy(item->bytes + declaration->binding, given, declaration->size);
        return TL_OK;
    }
    void *handle;
    memcpy(&handle, given, sizeof handle);
    if ((declaration->kind == TL_KIND_SCALAR_UPDATE || declaration->kind == TL_KIND_FLAG) &&
        tl_box_points(&item->box) != 1)
        return tl_fail(TL_ERROR_ARGUMENT,
                       "%s may be written by a step over one point only: use TL_ONE_POINT, or a reduction",
                       what);
    if (declaration->kind == TL_KIND_PARAMETERS) {
        binding->parameters = handle;
        return handle ? TL_OK : tl_missing(what);
    }
    if (declaration->kind == TL_KIND_ITERATION || declaration->kind == TL_KIND_FLAG)
        return tl_find_enclosing(loop, handle, what, &binding->loop);
    binding->field = handle;
    TL_TRY(tl_check_field(binding->field, loop->context, what));
    if (declaration->type && declaration->type != (int)binding->field->type)
        return tl_fail(TL_ERROR_ARGUMENT, "%s is declared as %s, but the field holds %s", what,
                       tl_type_name((tl_type)declaration->type), tl_type_name(binding->field->type));
    for (int other = 0; other < index && tl_writes_scalar(declaration->kind); other++)
        if (item->bindings[other].field == binding->field &&
            tl_writes_scalar(item->step->declarations()[other].kind))
            return tl_fail(TL_ERROR_ARGUMENT, "%s and \"%s\" write the same scalar", what,
                           item->step->declarations()[other].name);
    return tl_takes_offsets(declaration->kind) ? check_bounds(declaration, binding->field, &item->box, what)
                                               : TL_OK;
}

size_t tl_bindings_size(const tl_step *step)
{
    const tl_declaration *last = &step->declarations()[step->declaration_count - 1];
    return last->binding + last->size + sizeof(void *);
}

/* A value keeps the offset that it had in the struct of bindings. */
tl_status tl_fill_step(const tl_loop *loop, tl_item *item, const char *bindings)
{
    const tl_step *step = item->step;
    if (!step || !bindings)
        return step ? tl_missing("the struct of bindings") : tl_missing_handle(TL_STEP_HANDLE, "the step");
    if (loop->context->backend->on_gpu && step->module->gpu->count == 0 && !step->module->given_as_text)
        return tl_fail(TL_ERROR_UNSUPPORTED,
                       "step \"%s\" was compiled for the CPU only: compile its steps file with nvcc too",
                       step->name);
    const tl_declaration *declarations = step->declarations();
    TL_TRY(tl_open_item(item, step->declaration_count, tl_bindings_size(step)));
    /* A field that could not be created makes an empty box too, and is the better thing to report. */
    for (int i = 0; i < step->declaration_count && declarations[i].type && item->box.end[0] == 0; i++)
        if (!*(tl_field *const *)(const void *)(bindings + declarations[i].binding))
            return bind(loop, item, i, bindings + declarations[i].binding);
    TL_TRY(check_box(step, &item->box));
    for (int i = 0; i < step->declaration_count; i++)
        TL_TRY(bind(loop, item, i, bindings + declarations[i].binding));
    return TL_OK;
}

tl_status tl_loop_add_step(tl_loop *loop, const tl_step *step, tl_box box, const void *bindings)
{
    TL_TRY(tl_check_idle(loop));
    tl_item item = {.kind = TL_ITEM_STEP, .step = step, .box = box};
    return tl_close_item(loop, &item, tl_fill_step(loop, &item, bindings));
}

static tl_status fill_swap(const tl_loop *loop, tl_item *item, tl_field *first, tl_field *second)
{
    TL_TRY(tl_check_field(first, loop->context, "the first field of a swap"));
    TL_TRY(tl_check_field(second, loop->context, "the second field of a swap"));
    first = tl_behind_handle(first);
    second = tl_behind_handle(second);
    if (first != first->root || second != second->root)
        return tl_fail(TL_ERROR_ARGUMENT, "a view cannot be swapped: swap its field, and the view follows");
    if (first == second)
        return tl_fail(TL_ERROR_ARGUMENT, "a field cannot be swapped with itself");
    TL_TRY(tl_check_same_edges(first, second));
    for (int axis = 0; axis < 4; axis++) {
        if (first->type != second->type || first->size[axis] != second->size[axis])
            return tl_fail(TL_ERROR_ARGUMENT, "the fields of a swap differ in %s",
                           first->type != second->type ? "type" : "shape");
        if (first->size[axis] > 1 && first->stride[axis] != second->stride[axis])
            return tl_fail(
                TL_ERROR_ARGUMENT,
                "the fields of a swap differ in pitch: make the second with tl_field_create_like()");
    }
    TL_TRY(tl_open_item(item, 2, 0));
    item->bindings[0].field = first;
    item->bindings[1].field = second;
    return TL_OK;
}

tl_status tl_loop_swap(tl_loop *loop, tl_field *first, tl_field *second)
{
    TL_TRY(tl_check_idle(loop));
    tl_item item = {.kind = TL_ITEM_SWAP};
    return tl_close_item(loop, &item, fill_swap(loop, &item, first, second));
}
