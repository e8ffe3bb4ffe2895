/* A loop's plan: the schedule and the executable that its runs use, and the last of those runs. */
#ifndef TAILLOOP_RUNS_PLAN_H
#define TAILLOOP_RUNS_PLAN_H

#include "common/text.h"
#include "run.h"

typedef struct tl_plan_data {
    tl_schedule *schedule;
    tl_executable *executable;
    tl_run_record run;
    tl_text explanation;
} tl_plan_data;

void tl_drop_plan(tl_loop *loop);

#endif
