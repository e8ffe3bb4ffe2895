/* A run of an executable. Its position and counts are the tl_state in the image; this is the host's side. */
#ifndef TAILLOOP_RUNS_RUN_H
#define TAILLOOP_RUNS_RUN_H

#include "engines/engine.h"

typedef struct tl_run_record {
    tl_executable *executable;
    struct tl_run_record *next; /* in the context's list */
    bool has_result, resumable;
    tl_failure failure;
    tl_cost cost;
} tl_run_record;

/* `run` is the last one of that executable, or zeroed. It is replaced. */
tl_status tl_start_run(tl_executable *executable, tl_start_mode mode, bool blocking, tl_run_record *run);
tl_status tl_wait_for_run(tl_run_record *run, double seconds);
void tl_collect_runs(tl_context *context);

#endif
