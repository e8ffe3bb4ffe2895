/* When a plan is compiled, and the record of what came of it. */
#ifndef TAILLOOP_COMPILER_POLICY_H
#define TAILLOOP_COMPILER_POLICY_H

#include "planner/schedule.h"
#include "tools.h"

typedef struct tl_compiling {
    tl_compile mode;
    bool compiled;
    bool looked, given_up; /* in the cache; on all of it */
    double seconds;        /* that were spent on it */
    char note[1200];
} tl_compiling;

tl_compiling tl_begin_compiling(tl_compile mode, const tl_schedule *schedule);
/* Whether to try now, for runs that will take between `least` and `most` seconds in all. Sets may_build. */
bool tl_is_worth_trying(const tl_compiling *state, const tl_schedule *schedule, double least, double most,
                        tl_request *request);
/* Notes how a try ended that began at that time. Gives its error only if the mode is TL_COMPILE_ALWAYS. */
tl_status tl_end_try(tl_compiling *state, const tl_request *request, double began, tl_status status,
                     bool loaded);

#endif
