/* A solver's life, and the values that go in and out. */
#include "solver.h"

#include "discretise.h"
#include "fields.h"
#include "floating.h"
#include "problem.h"
#include "sides.h"
#include "sources.h"
#include "values.h"

#include <stdlib.h>

#define OPTIONS SOLVE_STRUCT(tl_solve_options, allow_failure)

static const solve_method *const methods[] = {
    [TL_METHOD_MGCG] = &tl_solve_mgcg, [TL_METHOD_CG] = &tl_solve_cg,         [TL_METHOD_PT] = &tl_solve_pt,
    [TL_METHOD_SOR] = &tl_solve_sor,   [TL_METHOD_JACOBI] = &tl_solve_jacobi,
};

static bool open_context(tl_solver *solver)
{
    tl_solve_options *options = &solver->system.options;
    solver->owns_context = !options->context;
    if (solver->owns_context)
        options->context = tl_context_create(
            (tl_options){.engine = options->engine, .device = options->device, .threads = options->threads});
    tl_context_info info;
    if (!options->context || tl_context_describe(options->context, &info) != TL_OK)
        return false;
    options->engine = info.engine;
    options->device = info.device;
    options->threads = info.threads;
    solver->system.free_memory = (double)info.free_memory;
    return true;
}

static double values_needed(const solve_system *system, const solve_method *method)
{
    const int operator_fields = system->variable ? system->a.grid.axes + 1 : 0;
    /* While the operator is made from k and c, they take the place of the work fields. */
    const int passing = system->variable && method->work_fields < 2 ? 2 : method->work_fields;
    return tl_solve_field_points(&system->a.grid) * (1 + passing + operator_fields) +
           (method->other_values ? method->other_values(system) : 0);
}

static bool set_up(tl_solver *solver, const tl_problem *given, const tl_solve_options *options)
{
    solve_system *system = &solver->system;
    tl_problem problem;
    if (!tl_solve_read_struct(SOLVE_STRUCT(tl_problem, boundary_count), &problem, given) ||
        (options && !tl_solve_read_struct(OPTIONS, &system->options, options)))
        return false;
    const bool default_tolerance = system->options.tolerance == 0;
    if (!tl_solve_take_problem(system, &problem) || !open_context(solver))
        return false;
    solver->method = methods[system->options.method];
    system->values_needed = values_needed(system, solver->method);

    const double start = tl_seconds();
    if (!tl_solve_check_memory(system, false) || !tl_solve_discretise(system, &problem) ||
        !tl_solve_make_judge(&solver->judge, system, default_tolerance))
        return false;
    system->u = tl_solve_grid_field(system, &system->a.grid, 1);
    system->u_whole = system->u ? tl_field_view(system->u, tl_solve_whole(system)) : NULL;
    system->f = system->f_row = system->u_whole ? tl_solve_row(system, system->options.precision, 0) : NULL;
    solver->first_work_field = system->field_count;
    const bool prepared = system->f && solver->method->prepare(system, &solver->judge, &solver->work);
    solver->setup_seconds = tl_seconds() - start;
    return prepared;
}

tl_solver *tl_solver_create(const tl_problem *problem, const tl_solve_options *options)
{
    const fenv_t callers = tl_solve_enter();
    tl_solver *solver = tl_solve_allocate(1, sizeof *solver);
    if (tl_solve_leave(&callers, solver && set_up(solver, problem, options)) == TL_OK)
        return solver;
    tl_solver_destroy(solver);
    return NULL;
}

void tl_solve_describe(tl_loop *loop, const tl_solver *solver)
{
    const solve_system *system = &solver->system;
    tl_loop *entry = tl_loop_before(loop);
    tl_solve_add_sides(entry, system);
    tl_solve_add_keep_means(entry, system);
    tl_solve_add_unit(entry, system, &solver->judge);
    solver->method->iterate(entry, loop, system, &solver->judge, solver->work);
    tl_solve_set_rule(loop, system, &solver->judge);
}

void tl_solve_drop_work(tl_solver *solver)
{
    for (int i = 0; i < 2; i++) {
        tl_loop_destroy(solver->loops[i]);
        solver->loops[i] = NULL;
    }
    if (solver->work && solver->method->release)
        solver->method->release(solver->work);
    solver->work = NULL;
    tl_solve_drop_fields(&solver->system, solver->first_work_field);
}

void tl_solver_destroy(tl_solver *solver)
{
    if (!solver)
        return;
    tl_solve_drop_work(solver);
    tl_solve_drop_fields(&solver->system, 0);
    tl_field_destroy(solver->system.f_array);
    tl_solve_free_judge(&solver->judge);
    if (solver->owns_context)
        tl_context_destroy(solver->system.options.context);
    free(solver->system.fields);
    free(solver->history);
    free(solver);
}

tl_status tl_solver_describe(const tl_solver *solver, tl_solve_options *options)
{
    if (!solver || !tl_solve_check_struct(OPTIONS, options))
        return tl_fail(TL_ERROR_ARGUMENT,
                       "tl_solver_describe needs a solver, and options whose size member is set");
    tl_solve_write_struct(OPTIONS, options, &solver->system.options);
    return TL_OK;
}

tl_status tl_solver_set_rhs(tl_solver *solver, tl_values f)
{
    if (!solver)
        return tl_solve_no_solver(__func__);
    const fenv_t callers = tl_solve_enter();
    const double start = tl_seconds();
    solver->has_rhs = true;
    solver->bad_rhs = !tl_solve_take_rhs(&solver->system, f);
    solver->is_solved = false;
    solver->setup_seconds += tl_seconds() - start;
    return tl_solve_leave(&callers, !solver->bad_rhs);
}

tl_status tl_solver_set_guess(tl_solver *solver, tl_values u)
{
    if (!solver)
        return tl_solve_no_solver(__func__);
    const fenv_t callers = tl_solve_enter();
    const double start = tl_seconds();
    solver->bad_guess = !tl_solve_load(&solver->system, "the guess", solver->system.u_whole, u, -HUGE_VAL);
    solver->is_solved = false;
    solver->setup_seconds += tl_seconds() - start;
    return tl_solve_leave(&callers, !solver->bad_guess);
}

tl_status tl_solver_get_solution(tl_solver *solver, void *u)
{
    if (!solver)
        return tl_solve_no_solver(__func__);
    return tl_field_download(solver->system.u_whole, u, tl_solve_array_bytes(&solver->system));
}
