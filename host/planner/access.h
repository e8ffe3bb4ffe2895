/* What memory a step touches, and how two steps depend on each other through it. */
#ifndef TAILLOOP_PLANNER_ACCESS_H
#define TAILLOOP_PLANNER_ACCESS_H

#include "schedule.h"

/* Along each axis, point i touches the field's indices low + i * step, ... high + i * step, `step` apart. */
typedef struct tl_touch {
    int32_t space;
    int declaration;
    bool writes;
    bool anywhere; /* then the rest means nothing */
    int64_t low[3], high[3], step[3];
    const tl_box *box;
} tl_touch;

/* `field` is the one that names the binding's data in the launch, once swaps have been moved behind it. */
tl_touch tl_touch_of(const tl_schedule *schedule, const tl_item *step, int declaration, int32_t field);

typedef enum tl_dependence {
    TL_INDEPENDENT_STEPS,
    TL_SAME_POINT, /* a point depends only on the other step's point of the same index */
    TL_OTHER_POINTS
} tl_dependence;

tl_dependence tl_dependence_between(const tl_touch *a, const tl_touch *b);

/* Refuses a step whose declarations alone show that two of its points race. */
tl_status tl_check_own_points(const tl_item *step, const tl_touch *touches, int count);

#endif
