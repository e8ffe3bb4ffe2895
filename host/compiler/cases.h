/* Splitting the grid by the boxes of some tasks, so that no point tests a box that cannot hold it. */
#ifndef TAILLOOP_COMPILER_CASES_H
#define TAILLOOP_COMPILER_CASES_H

#include "generator.h"

/* Each case has code of its own. Tasks that would make more than this are not fused. */
enum { TL_MOST_CASES = 12 };

/* Ranges along one axis, in all of which the same steps run in the same way along the lower axes. */
typedef struct tl_case {
    tl_tasks tasks; /* those of its first range */
    int32_t range_count;
    int64_t ranges[TL_MOST_FUSED + 1][2];
} tl_case;

/* Goes through the cases of an axis. Start with only the first three members set. */
typedef struct tl_cases {
    const tl_schedule *schedule;
    const tl_tasks *tasks;
    int axis;
    int32_t cut_count, next;
    int64_t cuts[2 * TL_MOST_FUSED];
    bool taken[2 * TL_MOST_FUSED];
} tl_cases;

bool tl_next_case(tl_cases *cases, tl_case *found);
/* Along this axis and the lower ones together. It stops counting above TL_MOST_CASES. */
int32_t tl_count_cases(const tl_schedule *schedule, const tl_tasks *tasks, int axis);

#endif
