/* What a step's declaration says of its access. */
#ifndef TAILLOOP_HANDLES_DECLARATION_H
#define TAILLOOP_HANDLES_DECLARATION_H

#include "field.h"

static inline bool tl_is_near(tl_kind kind)
{
    return kind == TL_KIND_READ || kind == TL_KIND_WRITE || kind == TL_KIND_UPDATE;
}

static inline bool tl_is_reduction(tl_kind kind)
{
    return kind == TL_KIND_SUM || kind == TL_KIND_MAX || kind == TL_KIND_MIN;
}

static inline bool tl_writes_scalar(tl_kind kind)
{
    return kind == TL_KIND_SCALAR_UPDATE || tl_is_reduction(kind);
}

static inline bool tl_writes(tl_kind kind)
{
    return kind != TL_KIND_READ && kind != TL_KIND_TABLE && kind != TL_KIND_SCALAR;
}

typedef struct tl_reach {
    int64_t low, high;
} tl_reach;

/* In the view's points. A reach around the point does not apply along an axis that the field lacks. */
static inline tl_reach tl_reach_of(const tl_declaration *declaration, const tl_field *field, int axis)
{
    const tl_reach reach = {declaration->reach[axis][0], declaration->reach[axis][1]};
    return field->root->size[axis] == 1 && reach.low <= 0 && reach.high >= 0 ? (tl_reach){0, 0} : reach;
}

#endif
