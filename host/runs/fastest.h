/* Choosing an engine and its tuning by measurement, as TL_ENGINE_FASTEST asks. */
#ifndef TAILLOOP_RUNS_FASTEST_H
#define TAILLOOP_RUNS_FASTEST_H

#include "plan.h"

/* Like tl_make_plan(). Whatever keeps it from measuring leaves the context's own engine, with the reason. */
tl_status tl_make_fastest_plan(tl_loop *loop);

#endif
