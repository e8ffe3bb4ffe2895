/* From a schedule to C or CUDA. */
#ifndef TAILLOOP_COMPILER_GENERATE_H
#define TAILLOOP_COMPILER_GENERATE_H

#include "planner/schedule.h"
#include "sources.h"

/* Refuses a loop that cannot be compiled, as TL_ERROR_UNSUPPORTED. */
tl_status tl_check_compilable(const tl_schedule *schedule);
/* CUDA if the schedule makes grids, and else C. The sources are the caller's to free, also after a failure.
 */
tl_status tl_generate(const tl_schedule *schedule, tl_sources *sources);

#endif
