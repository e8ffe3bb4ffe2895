/* A solver's life. */
#include "build.h"

#include <stdlib.h>

enum { SCALAR_COUNT = sizeof(solve_scalar_list) / sizeof(tl_scalar *) };

static void open_context(tl_solver *solver)
{
    tl_solve_options *options = &solver->options;
    if (!options->context) {
        options->context = MADE(tl_context_create(
            (tl_options){.engine = options->engine, .device = options->device, .threads = options->threads}));
        solver->owns_context = options->context != NULL;
    }
    tl_context_info info = {.engine = TL_ENGINE_AUTO};
    TRY(tl_context_describe(options->context, &info));
    options->engine = info.engine;
    options->device = info.device;
    options->threads = info.threads;
    solver->free_memory = (double)info.free_memory;
}

static void set_up(tl_solver *solver, const tl_problem *given, const tl_solve_options *options)
{
    tl_problem problem = {.size = 0};
    solver->levels = tl_solve_allocate(solver, 1, sizeof *solver->levels);
    solver->level_count = 1;
    tl_solve_read_struct(solver, "tl_problem", &problem, sizeof problem, given);
    tl_solve_take_options(solver, options);
    if (FAILED)
        return;
    tl_solve_take_problem(solver, &problem);
    if (solver->options.method == TL_METHOD_MGCG)
        tl_solve_plan_levels(solver);
    open_context(solver);
    tl_solve_check_memory(solver, false);
    if (FAILED)
        return;

    const double start = tl_solve_clock();
    for (int i = 0; i < SCALAR_COUNT; i++)
        solver->scalars.all[i] = MADE(tl_scalar_create(solver->options.context, 0));
    tl_solve_discretise(solver, &problem);
    solver->u = tl_solve_level_field(solver, &solver->levels->grid, 1);
    solver->u_whole = tl_solve_whole(solver, solver->u);
    solver->sources[0] = tl_solve_row(solver, solver->options.precision, 0);
    solver->first_work_field = solver->owned.count;
    if (!FAILED)
        solver->method->prepare(solver);
    solver->setup_seconds = tl_solve_clock() - start;
}

tl_solver *tl_solver_create(const tl_problem *problem, const tl_solve_options *options)
{
    tl_solver *solver = calloc(1, sizeof *solver);
    if (!solver) {
        tl_fail(TL_ERROR_MEMORY, "out of memory: the solver could not get %zu bytes", sizeof *solver);
        return NULL;
    }
    set_up(solver, problem, options);
    if (tl_solve_leave(solver) == TL_OK)
        return solver;
    tl_solver_destroy(solver);
    return NULL;
}

void tl_solve_destroy_loops(tl_solver *solver)
{
    for (int i = 0; i < 2; i++) {
        tl_loop_destroy(solver->loops[i]);
        solver->loops[i] = NULL;
    }
}

void tl_solver_destroy(tl_solver *solver)
{
    if (!solver)
        return;
    tl_solve_destroy_loops(solver);
    tl_solve_drop_from(solver, 0);
    for (int i = 0; i < SCALAR_COUNT; i++)
        tl_scalar_destroy(solver->scalars.all[i]);
    if (solver->owns_context)
        tl_context_destroy(solver->options.context);
    free(solver->owned.fields);
    free(solver->views.fields);
    free(solver->levels);
    free(solver->history);
    free(solver);
}

tl_status tl_solver_describe(const tl_solver *solver, tl_solve_options *options)
{
    if (!solver || !options || options->size < sizeof *options)
        return tl_fail(TL_ERROR_ARGUMENT,
                       "tl_solver_describe needs a solver, and options whose size member is set");
    tl_solve_write_struct(options, &solver->options, sizeof *options);
    return TL_OK;
}
