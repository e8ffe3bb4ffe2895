/* The ordinary iteration of a loop, in which no every-block is due, as a launch that repeats must see it. */
#ifndef TAILLOOP_PLANNER_BODY_H
#define TAILLOOP_PLANNER_BODY_H

#include "schedule.h"

typedef enum tl_obstacle_kind {
    TL_NO_OBSTACLE,
    TL_OBSTACLE_NO_LAUNCH,
    TL_OBSTACLE_OP,          /* a kernel, a host call, an inner loop, a when-block or an early swap */
    TL_OBSTACLE_SPLIT,       /* an every-block lies between steps that use fields */
    TL_OBSTACLE_DUE,         /* an every-block is due too often */
    TL_OBSTACLE_CHECK,       /* or a check is */
    TL_OBSTACLE_REDUCTION,   /* that is not lazy */
    TL_OBSTACLE_DECLARATION, /* a flag, a scalar that a step on fields updates, a scatter, a written table */
    TL_OBSTACLE_ALIAS,
    TL_OBSTACLE_STRIDE,
    TL_OBSTACLE_RENAMED, /* a field is swapped, but not written under any name */
    TL_OBSTACLE_PERIOD,  /* of the swaps */
    TL_OBSTACLE_COUNT,   /* of steps or fields */
    TL_OBSTACLE_CHIP,
    TL_OBSTACLE_COST,
    TL_OBSTACLE_POLL /* an iteration is most of the work between two looks for a cancel */
} tl_obstacle_kind;

/* Why a launch cannot do several iterations. Each kind has the members that make sense for it. */
typedef struct tl_obstacle {
    tl_obstacle_kind kind;
    const tl_op *op;
    const tl_item *step;
    int declaration;
} tl_obstacle;

/* The ops from `first` to `last` hold all its steps on fields, and would become the launch. Other ops hold
 * only scalar steps and, after the launch, swaps. */
typedef struct tl_body {
    const tl_op *first, *last;
    const tl_op *most_often; /* the every-block, if there is any */
    bool swaps, has_scalar_steps;
    uint8_t permutation[TL_MAX_SWAPPED]; /* what the swaps do */
    int32_t period;                      /* iterations after which they have undone themselves */
    int64_t between_polls;               /* iterations */
} tl_body;

/* Whether the group is a scalar step that sets no flag, so that any thread can replay it on copies. */
bool tl_is_scalar_group(const tl_schedule *schedule, int32_t group);
/* The ordinary iteration's ops in turn, from the loop's TEST up to its NEXT. */
const tl_op *tl_next_ordinary(const tl_schedule *schedule, const tl_op *op);

tl_obstacle tl_find_body(const tl_schedule *schedule, const tl_loop_layout *layout, tl_body *body);
/* Whether each point can do many iterations on its own, in a plan that is compiled or not. */
bool tl_is_pointwise(const tl_schedule *schedule, const tl_body *body, bool compiled);

#endif
