/* Running a solver in a loop of its own. */
#include "build.h"

#include <stdlib.h>

static tl_loop *own_loop(tl_solver *solver)
{
    if (solver->spent)
        tl_solve_fail(solver, TL_ERROR_STATE, "this solver is for single use, and has run");
    if (!solver->has_rhs && !FAILED) {
        tl_solve_take_rhs(solver, (tl_values){.number = 0});
        solver->has_rhs = !FAILED;
    }
    if (solver->bad_rhs || solver->bad_guess)
        tl_solve_fail(solver, TL_ERROR_STATE, "the last %s was refused: set another before running",
                      solver->bad_rhs ? "right-hand side" : "guess");
    tl_loop **loop = &solver->loops[solver->f_is_array];
    if (FAILED || *loop)
        return *loop;
    *loop = MADE(tl_loop_create(solver->options.context, tl_method_name(solver->options.method)));
    tl_solve_describe(solver, *loop, false);
    if (solver->options.time_limit > 0 && isfinite(solver->options.time_limit))
        TRY(tl_loop_time_limit(*loop, solver->options.time_limit));
    if (solver->options.history > 0)
        TRY(tl_loop_keep_history(*loop, solver->options.history));
    TRY(tl_plan(*loop));
    if (FAILED) {
        tl_loop_destroy(*loop);
        *loop = NULL;
    }
    return *loop;
}

static void run_loop(tl_solver *solver, tl_loop *loop, tl_result *run)
{
    atomic_store(&solver->running, loop);
    if (atomic_load(&solver->cancelled))
        tl_cancel(loop);
    TRY(tl_run(loop, run));
    atomic_store(&solver->running, NULL);
    if (run->reason == TL_CANCELLED)
        atomic_store(&solver->cancelled, false);
}

/* A run that was cut short has not checked its last iterate, nor restored the means of what floats. */
static void finish_cut_run(tl_solver *solver, tl_result *run)
{
    if (solver->options.stop == TL_BY_CHANGE && solver->floating.count == 0)
        return;
    tl_result extra = {.reason = TL_NOT_STOPPED};
    tl_loop *once = tl_solve_open(solver);
    tl_solve_add_check(solver, once);
    tl_solve_close(solver, once, &extra);
    run->seconds += extra.seconds;
    run->host_launches += extra.host_launches;
    run->device_launches += extra.device_launches;
    run->passes += extra.passes;
}

/* The history ends with the value that the result gives. */
static void keep_history(tl_solver *solver, tl_loop *loop, tl_sample last)
{
    if (solver->options.history == 0 || FAILED)
        return;
    size_t count = 0;
    const tl_sample *samples = tl_loop_history(loop, &count);
    free(solver->history);
    solver->history_count = 0;
    solver->history = tl_solve_allocate(solver, count + 1, sizeof *samples);
    if (!solver->history)
        return;
    for (size_t i = 0; i < count; i++)
        solver->history[i] = samples[i];
    if (solver->options.stop != TL_BY_CHANGE) {
        if (count > 0 && (count == solver->options.history || samples[count - 1].iteration == last.iteration))
            count--;
        solver->history[count++] = last;
    }
    solver->history_count = count;
}

static tl_solve_result run_and_judge(tl_solver *solver, tl_loop *loop)
{
    tl_result run = {.reason = TL_NOT_STOPPED};
    run_loop(solver, loop, &run);
    if (run.reason == TL_CANCELLED || run.reason == TL_TIMED_OUT)
        finish_cut_run(solver, &run);
    tl_solve_result result = {.reason = (tl_solve_reason)run.reason,
                              .iterations = run.iterations,
                              .value = run.value,
                              .seconds = run.seconds,
                              .setup_seconds = solver->setup_seconds,
                              .host_launches = run.host_launches,
                              .device_launches = run.device_launches,
                              .passes = run.passes};
    if (solver->options.stop != TL_BY_CHANGE)
        result.value = tl_solve_get(solver, SCALAR(value));
    if (run.reason == TL_CONVERGED && result.value > solver->tolerance)
        result.reason = solver->default_tolerance ? TL_SOLVE_PRECISION_LIMIT : TL_SOLVE_STAGNATED;
    solver->solved_to_constant = run.reason == TL_CONVERGED && tl_solve_get(solver, SCALAR(is_constant)) != 0;
    keep_history(solver, loop, (tl_sample){result.iterations, result.value});
    return result;
}

tl_status tl_solver_run(tl_solver *solver, tl_solve_result *result)
{
    if (tl_solve_enter(solver, __func__) != TL_OK)
        return TL_ERROR_ARGUMENT;
    if (result)
        tl_solve_check_struct(solver, "tl_solve_result", result, sizeof *result);
    const double start = tl_solve_clock();
    tl_loop *loop = own_loop(solver);
    solver->setup_seconds += tl_solve_clock() - start;
    if (FAILED)
        return tl_solve_leave(solver);

    const tl_solve_result outcome = run_and_judge(solver, loop);
    if (FAILED)
        return tl_solve_leave(solver);
    if (result)
        tl_solve_write_struct(result, &outcome, sizeof outcome);
    solver->setup_seconds = 0;
    if (solver->options.single_use) {
        tl_solve_destroy_loops(solver);
        tl_solve_drop_from(solver, solver->first_work_field);
        solver->spent = true;
    }
    return TL_OK;
}

void tl_solver_cancel(tl_solver *solver)
{
    if (!solver)
        return;
    atomic_store(&solver->cancelled, true);
    tl_loop *loop = atomic_load(&solver->running);
    if (loop)
        tl_cancel(loop);
}

tl_sample tl_solver_progress(const tl_solver *solver)
{
    const tl_loop *loop = solver ? atomic_load(&((tl_solver *)solver)->running) : NULL;
    return loop ? tl_progress(loop) : (tl_sample){0, NAN};
}

const tl_sample *tl_solver_history(const tl_solver *solver, size_t *count)
{
    if (count)
        *count = solver ? solver->history_count : 0;
    return solver ? solver->history : NULL;
}

const char *tl_solver_explain(tl_solver *solver, tl_format format)
{
    if (tl_solve_enter(solver, __func__) != TL_OK)
        return NULL;
    tl_loop *loop = own_loop(solver);
    return tl_solve_leave(solver) == TL_OK ? tl_plan_explain(loop, format) : NULL;
}
