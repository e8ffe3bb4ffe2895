/* The public calls that plan, start and wait for a loop. */
#include "plan.h"

#include "planner/wording.h"

#include <math.h>
#include <stdlib.h>

void tl_drop_plan(tl_loop *loop)
{
    tl_plan_data *plan = loop->owner->plan;
    if (!plan)
        return;
    if (plan->run.executable)
        tl_collect_runs(loop->context);
    tl_free_executable(plan->executable);
    tl_free_schedule(plan->schedule);
    free(plan->explanation.characters.items);
    free(plan);
    loop->owner->plan = NULL;
}

static tl_status make_plan(tl_loop *loop)
{
    const tl_context *context = loop->context;
    tl_plan_data *plan = loop->owner->plan = tl_zeroed(1, sizeof *plan);
    if (!plan)
        return TL_ERROR_MEMORY;
    tl_tuning tuning = context->class->tuning;
    tuning.fuses = tuning.fuses && !context->options.no_fusion;
    tuning.small_rounds = context->small_rounds;
    tuning.multiprocessors = context->multiprocessors;
    TL_TRY(tl_make_schedule(loop, tuning, &plan->schedule));
    return tl_make_executable(plan->schedule, &plan->executable);
}

tl_status tl_plan(tl_loop *loop)
{
    TL_TRY(tl_check_idle(loop));
    if (loop->parent)
        return TL_FAIL(TL_ERROR_ARGUMENT, "\"%s\" is inside loop \"%s\": plan and run that one", loop->name,
                       loop->root->name);
    TL_TRY(tl_check_built(loop));
    const tl_plan_data *plan = loop->owner->plan;
    for (int32_t i = 0; plan && i < plan->schedule->fields.count; i++)
        TL_TRY(tl_check_field(plan->schedule->fields.items[i].field, NULL,
                              "a field or scalar that the loop uses"));
    const tl_status status = plan ? TL_OK : make_plan(loop);
    if (status != TL_OK)
        tl_drop_plan(loop);
    return status;
}

const char *tl_plan_explain(tl_loop *loop, tl_format format)
{
    if (tl_plan(loop) != TL_OK)
        return NULL;
    if (format != TL_FORMAT_TEXT && format != TL_FORMAT_JSON && format != TL_FORMAT_DOT) {
        tl_fail(TL_ERROR_ARGUMENT, "there is no format number %d", (int)format);
        return NULL;
    }
    tl_plan_data *plan = loop->owner->plan;
    tl_restart_text(&plan->explanation, format);
    tl_explain(&plan->explanation, plan->schedule, tl_engine_name(loop->context->engine),
               plan->executable->program.wides);
    return plan->explanation.failed ? NULL : plan->explanation.characters.items;
}

static tl_status start(tl_loop *loop, tl_start_mode mode, bool blocking)
{
    TL_TRY(tl_plan(loop));
    tl_plan_data *plan = loop->owner->plan;
    if (mode == TL_START_RESUME && !plan->run.resumable)
        return tl_fail(TL_ERROR_STATE,
                       "loop \"%s\" has nothing to resume: that needs a run that was cancelled, timed out or "
                       "reached its cap, and no items added since",
                       loop->name);
    tl_forget_failed_creations();
    return tl_start_run(plan->executable, mode, blocking, &plan->run);
}

tl_status tl_wait(tl_loop *loop, double seconds, tl_result *result)
{
    if (result)
        *result = (tl_result){.stopped_by = "", .value = NAN};
    TL_TRY(tl_check_loop(loop));
    TL_TRY(tl_outside_call(loop->context, "wait for a loop"));
    if (loop->parent || !loop->owner->running)
        return tl_fail(TL_ERROR_STATE, "loop \"%s\" has not been started", loop->name);
    if (isnan(seconds))
        return tl_fail(TL_ERROR_ARGUMENT, "the time to wait is NaN");
    TL_TRY(tl_wait_for_run(&loop->owner->plan->run, seconds));
    return result ? tl_loop_result(loop, result) : TL_OK;
}

static tl_status run(tl_loop *loop, tl_start_mode mode, tl_result *result)
{
    if (result)
        *result = (tl_result){.stopped_by = "", .value = NAN};
    TL_TRY(start(loop, mode, true));
    return tl_wait(loop, TL_FOREVER, result);
}

tl_status tl_run(tl_loop *loop, tl_result *result)
{
    return run(loop, TL_START_FRESH, result);
}

tl_status tl_resume(tl_loop *loop, tl_result *result)
{
    return run(loop, TL_START_RESUME, result);
}

tl_status tl_start(tl_loop *loop)
{
    return start(loop, TL_START_FRESH, false);
}

tl_status tl_start_resume(tl_loop *loop)
{
    return start(loop, TL_START_RESUME, false);
}
