/* Reductions along axes. Each level is an ordinary step, which shortens one axis into a field of the loop's.
 */
#include "loop.h"
#include "own_steps.h"

#include <inttypes.h>
#include <string.h>

enum { TERMS = 32 }; /* that one point of a level takes, at most */

static tl_status check_fields(const tl_loop *loop, const tl_field *from, const tl_field *into)
{
    TL_TRY(tl_check_field(from, loop->context, "the field to reduce"));
    TL_TRY(tl_check_field(into, loop->context, "the field to reduce into"));
    if (from->type != TL_F64 && from->type != TL_F32)
        return tl_fail(
            TL_ERROR_ARGUMENT,
            "tl_loop_reduce() takes a field of double or float, not of %s: convert it in a step first",
            tl_type_name(from->type));
    if (into->type != TL_F64)
        return tl_fail(TL_ERROR_ARGUMENT, "tl_loop_reduce() reduces into a field of double, not of %s",
                       tl_type_name(into->type));
    if (from->size[3] != into->size[3])
        return tl_fail(TL_ERROR_ARGUMENT,
                       "tl_loop_reduce() cannot reduce %" PRId64 " component(s) into %" PRId64
                       ": each has a result of its own",
                       from->size[3], into->size[3]);
    if (from->root == into->root)
        return tl_fail(
            TL_ERROR_ARGUMENT,
            "tl_loop_reduce() cannot reduce a field into itself: give the results a field of their own");
    return TL_OK;
}

static tl_status check_box(const tl_box *box, const tl_field *from, const tl_field *into)
{
    if (box->colour != TL_ALL_POINTS)
        return tl_fail(TL_ERROR_ARGUMENT, "tl_loop_reduce() takes a box of all points, not of one colour");
    for (int axis = 0; axis < 3; axis++) {
        if (box->begin[axis] < 0 || box->end[axis] <= box->begin[axis] || box->end[axis] > from->size[axis])
            return tl_fail(TL_ERROR_ARGUMENT,
                           "the box of tl_loop_reduce() runs from %" PRId64 " to %" PRId64
                           " along %c, which is empty or outside the field's %" PRId64 " points",
                           box->begin[axis], box->end[axis], "xyz"[axis], from -> size[axis]);
        if (into->size[axis] > 1 && into->size[axis] < box->end[axis])
            return tl_fail(TL_ERROR_ARGUMENT,
                           "the field to reduce into has %" PRId64
                           " points along %c: it needs 1 to reduce along "
                           "that axis, or at least %" PRId64 " to keep it",
                           into->size[axis], "xyz"[axis], box -> end[axis]);
    }
    return TL_OK;
}

static tl_status add_level(tl_loop *loop, tl_reduction kind, int axis, tl_field *from, tl_field *into)
{
    static const tl_kind kinds[] = {
        [TL_REDUCE_SUM] = TL_KIND_SUM, [TL_REDUCE_MAX] = TL_KIND_MAX, [TL_REDUCE_MIN] = TL_KIND_MIN};
    static const char *const labels[][3] = {[TL_REDUCE_SUM] = {"sum along x", "sum along y", "sum along z"},
                                            [TL_REDUCE_MAX] = {"max along x", "max along y", "max along z"},
                                            [TL_REDUCE_MIN] = {"min along x", "min along y", "min along z"}};
    const TL_BINDINGS(tl_fold_f64) bindings = {.from = from,
                                               .into = into,
                                               .kind = (int32_t)kinds[kind],
                                               .axis = axis,
                                               .count = from->size[axis],
                                               .apart = into->size[axis],
                                               .components = from->size[3]};
    TL_TRY(tl_loop_add_step(loop, from->type == TL_F32 ? TL_STEP_OF(tl_fold_f32) : TL_STEP_OF(tl_fold_f64),
                            tl_box_of(into, 0), &bindings));
    TL_LAST(loop->items).label = labels[kind][axis];
    return TL_OK;
}

/* x comes last, so that the large levels run along whole rows. */
static tl_status add_levels(tl_loop *loop, tl_reduction kind, tl_field *from, tl_field *into)
{
    while (from != into) {
        int axis = 2;
        while (axis > 0 && from->size[axis] == into->size[axis])
            axis--;
        int64_t size[3] = {from->size[0], from->size[1], from->size[2]};
        if (size[axis] != into->size[axis])
            size[axis] = tl_divide_up(size[axis], TERMS);
        const tl_shape shape = {size[0], size[1], size[2], from->size[3]};
        tl_field *next = memcmp(size, into->size, sizeof size) == 0
                             ? into
                             : tl_adopt(loop, tl_field_create(loop->context, TL_F64, shape));
        if (!next)
            return tl_raise_failure(&loop->root->owner->building);
        TL_TRY(add_level(loop, kind, axis, from, next));
        from = next;
    }
    return TL_OK;
}

static tl_status add_reduction(tl_loop *loop, tl_reduction kind, tl_field *from, tl_box box, tl_field *into)
{
    if ((unsigned)kind > TL_REDUCE_MIN)
        return tl_fail(TL_ERROR_ARGUMENT, "there is no kind of reduction number %d", (int)kind);
    TL_TRY(check_fields(loop, from, into));
    TL_TRY(check_box(&box, from, into));
    tl_view terms = {0}, results = {0};
    for (int axis = 0; axis < 3; axis++) {
        terms.origin[axis] = box.begin[axis];
        terms.size[axis] = box.end[axis] - box.begin[axis];
        results.origin[axis] = into->size[axis] > 1 ? terms.origin[axis] : 0;
        results.size[axis] = into->size[axis] > 1 ? terms.size[axis] : 1;
    }
    from = tl_loop_view(loop, from, terms);
    into = from ? tl_loop_view(loop, into, results) : NULL;
    return into ? add_levels(loop, kind, from, into) : tl_raise_failure(&loop->root->owner->building);
}

tl_status tl_loop_reduce(tl_loop *loop, tl_reduction kind, tl_field *from, tl_box box, tl_field *into)
{
    TL_TRY(tl_check_idle(loop));
    return tl_built(loop, add_reduction(loop, kind, from, box, into));
}
