/* What a step's declaration says of its access. */
#ifndef TAILLOOP_HANDLES_DECLARATION_H
#define TAILLOOP_HANDLES_DECLARATION_H

#include "field.h"

static inline bool tl_is_near(tl_kind kind)
{
    return kind == TL_KIND_READ || kind == TL_KIND_WRITE || kind == TL_KIND_UPDATE;
}

/* Whether the body reaches it with TL_AT. */
static inline bool tl_takes_offsets(tl_kind kind)
{
    return tl_is_near(kind) || TL_CHANGES_GRID(kind);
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
    return kind != TL_KIND_READ && kind != TL_KIND_TABLE && kind != TL_KIND_SCALAR && !TL_CHANGES_GRID(kind);
}

typedef struct tl_reach {
    int64_t low, high;
} tl_reach;

/* In the view's points. A reach around the point does not apply along an axis that the field lacks. */
static inline tl_reach tl_reach_of(const tl_declaration *declaration, const tl_field *field, int axis)
{
    const tl_reach reach = {declaration->reach[axis][0], declaration->reach[axis][1]};
    const bool around = TL_CHANGES_GRID(declaration->kind) || (reach.low <= 0 && reach.high >= 0);
    return field->root->size[axis] == 1 && around ? (tl_reach){0, 0} : reach;
}

#endif
