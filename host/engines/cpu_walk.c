/* Walks a program on the CPU, for the host, cpu and serial engines. */
#include "cpu_side.h"

#include "lifecycle.h"

#include <fenv.h>

static tl_status read_scalar(tl_context *context, const double *scalar, double *value)
{
    *value = 0;
    if (!scalar)
        return TL_OK;
    TL_TRY(context->backend->copy(context,
                                  (tl_copy){value, scalar, sizeof *value, sizeof *value, sizeof *value, 1}));
    return context->backend->finish(context);
}

static tl_status take_step(tl_executable *executable, const tl_executor *executor)
{
    const tl_program *program = &executable->program;
    const tl_op *op = tl_walk(program);
    if (tl_is_work(op)) {
        TL_TRY(executor->run(executable, op));
        tl_advance(program->state, op);
        return TL_OK;
    }
    double *value = &executable->decided[0], *reference = &executable->decided[1];
    if (executor->await)
        executor->await(executable, op);
    else if (executor->drain)
        TL_TRY(executor->drain(executable));
    TL_TRY(read_scalar(executable->context, tl_decision_value(program, op), value));
    TL_TRY(read_scalar(executable->context, tl_decision_reference(program, op), reference));
    tl_decide(program, op, *value, *reference);
    return TL_OK;
}

tl_status tl_walk_on_host(tl_executable *executable, const tl_executor *executor)
{
    const tl_program *program = &executable->program;
    tl_status status = TL_OK;
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    tl_begin(program);
    while (status == TL_OK && program->state->end == TL_RUNNING)
        status = take_step(executable, executor);
    if (status == TL_OK && executor->await)
        status = executor->drain(executable);
    if (status == TL_OK && tl_plan_exchanges(program) > 0) {
        if (executor->exchange)
            status = executor->exchange(executable);
        else
            tl_do_exchanges(program, 0, 1, 0, 1);
    }
    if (status != TL_OK)
        tl_fail_run(program->state, 0);
    tl_write_report(program);
    fesetenv(&callers);
    return status;
}

void tl_finish_on_host(const tl_program *program, const tl_finish *finish, tl_fold_function *fold)
{
    double *terms = program->tables.partials + finish->first_partial;
    int64_t count = finish->count;
    for (; count > TL_CHUNK; terms += count, count = tl_divide_up(count, TL_CHUNK))
        for (int64_t first = 0; first < count; first += TL_CHUNK)
            terms[count + first / TL_CHUNK] =
                fold(finish->kind, terms + first, 0, tl_least(TL_CHUNK, count - first));
    *finish->scalar = fold(finish->kind, terms, 0, count);
}
