/* Starting runs, attending to those that park, and collecting them. */
#include "plan.h"

#include <math.h>
#include <string.h>

/* Well below the shortest display watchdog, which allows two seconds. */
#define SLICE_NANOSECONDS 250000000

static tl_settings *settings_of(tl_plan_data *plan)
{
    return tl_writable(plan, plan->program.settings);
}

/* A run that is still going may yet decide which buffer a field names. The device then fetches that itself.
 */
static void write_fields(tl_plan_data *plan)
{
    tl_reload *reloads = tl_writable(plan, plan->program.reloads);
    tl_swapped *swapped = tl_writable(plan, plan->program.swapped);
    int32_t reload_count = 0;
    for (int32_t i = 0; i < plan->fields.count; i++) {
        const tl_field *field = plan->fields.items[i].field;
        plan->program.tables.buffers[i] = field->address;
        if (field->pending)
            reloads[reload_count++] = (tl_reload){i, field->pending};
        if (i >= plan->swapped_count)
            continue;
        swapped[i].home = field->home;
        swapped[i].element = (int64_t)tl_type_size(field->type);
        memcpy(swapped[i].size, field->size, sizeof field->size);
        memcpy(swapped[i].stride, field->stride, sizeof field->stride);
    }
    settings_of(plan)->reload_count = reload_count;
}

static void write_settings(tl_plan_data *plan, tl_start_mode mode, bool sliced)
{
    tl_settings *settings = settings_of(plan);
    tl_board *board = plan->loop->board;
    if (mode == TL_START_FRESH)
        __atomic_store_n(&board->epoch, board->epoch + 1, __ATOMIC_RELEASE);
    settings->epoch = board->epoch;
    settings->time_limit = plan->loop->owner->time_limit;
    settings->slice = sliced ? SLICE_NANOSECONDS : 0;
    write_fields(plan);
    tl_rule *rules = tl_writable(plan, plan->program.rules);
    for (int32_t i = 0; i < plan->loops.count; i++)
        rules[i] = plan->loops.items[i]->rule;
    char *constants = tl_writable(plan, plan->program.tables.constants);
    for (int32_t i = 0; i < plan->parameters.count; i++) {
        const tl_parameter_copy *copy = &plan->parameters.items[i];
        memcpy(constants + copy->offset, copy->from, copy->bytes);
    }
}

static tl_status launch(tl_plan_data *plan, tl_start_mode mode, bool blocking)
{
    tl_settings *settings = settings_of(plan);
    settings->mode = mode;
    settings->serial = settings->serial % INT32_MAX + 1;
    TL_TRY(tl_send_image(plan, settings, mode <= TL_START_RESUME ? plan->settings_bytes : sizeof *settings));
    return plan->context->class->launch(plan, blocking);
}

static bool has_reported(const tl_plan_data *plan)
{
    return __atomic_load_n(&plan->program.report->serial, __ATOMIC_ACQUIRE) == plan->program.settings->serial;
}

static tl_status await(tl_plan_data *plan)
{
    TL_TRY(plan->context->class->wait(plan, TL_FOREVER));
    if (!has_reported(plan))
        return tl_fail(TL_ERROR_DEVICE,
                       "loop \"%s\": the device finished its work without reaching the end of the loop",
                       plan->loop->name);
    return TL_OK;
}

static tl_status make_call(tl_plan_data *plan)
{
    const tl_report *report = plan->program.report;
    const tl_note *note = &plan->notes.items[report->state.position - 1];
    const tl_call call = {note->item->user, plan->context->options.stream,
                          report->state.frame.iteration[note->holder->counter->depth]};
    for (int32_t i = 0; i < plan->swapped_count; i++)
        plan->fields.items[i].field->parked = report->addresses[i];
    plan->context->in_call = true;
    const int answer = note->item->function(&call);
    plan->context->in_call = false;
    for (int32_t i = 0; i < plan->swapped_count; i++)
        plan->fields.items[i].field->parked = NULL;
    if (answer != 0)
        return tl_fail(TL_ERROR_CALL, "host call \"%s\" returned %d in iteration %lld",
                       tl_item_name(note->item), answer, (long long)call.iteration);
    return TL_OK;
}

/* After a failed call the program runs once more, only to bring the fields' names and addresses up to date.
 */
static tl_status attend(tl_plan_data *plan)
{
    for (;;) {
        TL_TRY(await(plan));
        const tl_end end = plan->program.report->state.end;
        if (end != TL_PARKED && end != TL_PAUSED)
            return TL_OK;
        const tl_status called = end == TL_PARKED ? tl_keep_failure(&plan->failure, make_call(plan)) : TL_OK;
        TL_TRY(launch(plan, called == TL_OK ? TL_START_CONTINUE : TL_START_ABANDON, true));
    }
}

static tl_status start(tl_loop *loop, tl_start_mode mode, bool blocking)
{
    TL_TRY(tl_plan(loop));
    tl_context *context = loop->context;
    tl_plan_data *plan = loop->owner->plan;
    if (mode == TL_START_RESUME && !plan->resumable)
        return tl_fail(TL_ERROR_STATE,
                       "loop \"%s\" has nothing to resume: that needs a run that was cancelled, timed out or "
                       "reached its cap, and no items added since",
                       loop->name);
    const bool sliced = blocking && context->watchdog, attended = sliced || plan->has_calls;
    /* Where this thread is about to walk the program, it must know the fields' buffers itself. */
    if (attended || (context->backend->on_gpu ? context->class->reference : blocking))
        tl_collect_runs(context);
    write_settings(plan, mode, sliced);
    plan->failure.status = TL_OK;
    plan->has_result = plan->resumable = false;
    plan->host_launches = 0;
    TL_TRY(launch(plan, mode, blocking || attended));
    loop->owner->running = true;
    if (attended)
        tl_keep_failure(&plan->failure, attend(plan));
    tl_plan_data **last = &context->runs;
    while (*last)
        last = &(*last)->next_run;
    *last = plan;
    plan->next_run = NULL;
    for (int32_t i = 0; i < plan->swapped_count; i++)
        plan->fields.items[i].field->pending = attended ? NULL : &plan->program.report->addresses[i];
    if (attended)
        tl_collect_runs(context);
    return TL_OK;
}

static void collect_oldest(tl_context *context)
{
    tl_plan_data *plan = context->runs;
    const tl_report *report = plan->program.report;
    tl_keep_failure(&plan->failure, await(plan));
    context->runs = plan->next_run;
    const bool ended =
        has_reported(plan) && (report->state.end == TL_STOPPED || report->state.end == TL_FAILED);
    for (int32_t i = 0; i < plan->swapped_count; i++) {
        tl_field *field = plan->fields.items[i].field;
        field->address = ended ? report->addresses[i] : field->address;
        field->pending = field->pending == &report->addresses[i] ? NULL : field->pending;
    }
    plan->has_result = plan->failure.status == TL_OK;
    const tl_reason reason = plan->has_result ? report->state.reason : TL_NOT_STOPPED;
    plan->resumable =
        plan->has_result && reason != TL_CONVERGED && reason != TL_NON_FINITE && reason != TL_DIVERGED;
}

void tl_collect_runs(tl_context *context)
{
    while (context->runs)
        collect_oldest(context);
}

static bool is_queued(const tl_plan_data *plan)
{
    const tl_plan_data *run = plan->context->runs;
    while (run && run != plan)
        run = run->next_run;
    return run != NULL;
}

/* Runs end in the order in which they were started, so the earlier ones need no waiting for once this has. */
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
    tl_plan_data *plan = loop->owner->plan;
    if (seconds >= 0 && seconds < 1e9 && is_queued(plan)) {
        const tl_status status = loop->context->class->wait(plan, seconds);
        if (status == TL_PENDING)
            return TL_PENDING;
        /* The wait that follows has no time limit, so the loop must not go on. */
        if (tl_keep_failure(&plan->failure, status) != TL_OK)
            tl_cancel(loop);
    }
    while (is_queued(plan))
        collect_oldest(loop->context);
    loop->owner->running = false;
    __atomic_store_n(&loop->board->cancel, 0, __ATOMIC_RELEASE);
    TL_TRY(tl_raise_failure(&plan->failure));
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
