#include "edges.h"

tl_box tl_extent_of(const tl_field *view)
{
    tl_box box = {0};
    for (int axis = 0; axis < 3; axis++) {
        box.begin[axis] = view->origin[axis];
        box.end[axis] = view->origin[axis] + (view->size[axis] - 1) * view->step[axis] + 1;
    }
    return box;
}

bool tl_crosses_seam(const tl_field *root, const tl_box *box, int axis)
{
    return root->edges.periodic[axis] &&
           (box->begin[axis] < root->interior.begin[axis] || box->end[axis] > root->interior.end[axis]);
}

tl_status tl_check_same_edges(const tl_field *first, const tl_field *second)
{
    for (int axis = 0; axis < 3; axis++)
        if (first->edges.ghosts[axis] != second->edges.ghosts[axis] ||
            first->edges.periodic[axis] != second->edges.periodic[axis])
            return tl_fail(TL_ERROR_ARGUMENT,
                           "the fields of a swap differ in their edges along %c: make the second with "
                           "tl_field_create_like()",
                           "xyz"[axis]);
    const tl_box *a = &first->interior, *b = &second->interior;
    if (first->type == second->type && a->end[0] - a->begin[0] == b->end[0] - b->begin[0] &&
        a->begin[0] != b->begin[0])
        return tl_fail(TL_ERROR_ARGUMENT,
                       "the fields of a swap differ in padding: make the second with tl_field_create_like()");
    return TL_OK;
}

tl_status tl_check_transferable(const tl_field *field)
{
    const tl_box extent = tl_extent_of(field);
    for (int axis = 0; axis < 3; axis++)
        if (tl_crosses_seam(field->root, &extent, axis))
            return tl_fail(
                TL_ERROR_ARGUMENT,
                "the view includes ghosts of the periodic axis %c, which only steps and kernels can "
                "read: use a view that stays inside along %c",
                "xyz"[axis], "xyz"[axis]);
    return TL_OK;
}
