/* The frame around a method: what happens on entry, the checks, and the stop rule. */
#include "build.h"

static void add_residual(tl_solver *solver, tl_loop *loop)
{
    const solve_level *level = solver->levels;
    tl_solve_add_wrap(solver, loop, &level->grid, solver->u);
    ADD_STENCIL(loop, level, residual, tl_solve_inside(&level->grid), SOURCES, .u = solver->u,
                .rr = SCALAR(rr), .size = SCALAR(size));
}

/* In checks. The residual of sor or pt first rises, for some multiple of the time its slowest mode takes to
 * decay. */
static double patience(const tl_solver *solver)
{
    const tl_method method = solver->options.method;
    if (solver->tolerance == 0 && method != TL_METHOD_PT)
        return HUGE_VAL;
    const double decay = method == TL_METHOD_SOR  ? 2 - solver->options.omega
                         : method == TL_METHOD_PT ? sqrt(tl_solve_least_eigenvalue(solver))
                                                  : 1;
    return 8 + 8 / decay / (double)solver->options.check_every;
}

static void add_verdict(tl_solver *solver, tl_loop *loop)
{
    ADD(loop, judge_sweeps, TL_ONE_POINT, .rr = SCALAR(rr), .divisor = SCALAR(divisor),
        .tolerance = solver->tolerance, .value = SCALAR(value), .target = SCALAR(target),
        .stalled = SCALAR(stalled), .best = SCALAR(best), .size = SCALAR(size), .patience = patience(solver),
        .checks = SCALAR(checks), .best_check = SCALAR(best_check));
}

/* The best constant is the one that leaves the least residual. Finding it and then measuring from it takes
 * two passes, where one would lose the digits that tell kelvin from Celsius. */
void tl_solve_add_divisor(tl_solver *solver, tl_loop *entry)
{
    const solve_level *level = solver->levels;
    const tl_box inside = tl_solve_inside(&level->grid);
    tl_scalar *from_zero = SCALAR(temporary[0]), *rs = SCALAR(temporary[1]), *ss = SCALAR(temporary[2]);
    tl_scalar *best_level = SCALAR(temporary[3]);
    ADD_STENCIL(entry, level, compare, inside, SOURCES, .u = solver->u, .level = SCALAR(zero),
                .rr = from_zero, .rs = rs, .ss = ss);
    ADD(entry, ratio, TL_ONE_POINT, .top = rs, .bottom = ss, .quotient = best_level,
        .last_top = SCALAR(spare));
    ADD_STENCIL(entry, level, compare, inside, SOURCES, .u = solver->u, .level = best_level,
                .rr = SCALAR(flat), .rs = rs, .ss = ss);
    ADD(entry, begin, TL_ONE_POINT, .flat = SCALAR(flat), .zero = from_zero, .rr = SCALAR(rr),
        .divisor = SCALAR(divisor), .is_constant = SCALAR(is_constant), .best = SCALAR(best));
}

void tl_solve_add_first_check(tl_solver *solver, tl_loop *entry)
{
    add_residual(solver, entry);
    tl_solve_add_divisor(solver, entry);
    add_verdict(solver, entry);
}

void tl_solve_add_check(tl_solver *solver, tl_loop *loop)
{
    tl_solve_add_restore_means(solver, loop);
    if (solver->options.stop != TL_BY_CHANGE) {
        add_residual(solver, loop);
        add_verdict(solver, loop);
    }
}

void tl_solve_add_checks(tl_solver *solver, tl_loop *loop)
{
    if (solver->options.stop == TL_BY_CHANGE && solver->floating.count == 0)
        return;
    const bool tested = solver->options.stop != TL_BY_COUNT;
    const int64_t every = solver->options.check_every, last = solver->max_iterations;
    if (tested)
        tl_solve_add_check(solver, MADE(tl_loop_every(loop, every)));
    if (last > 0 && (!tested || last % every != 0))
        tl_solve_add_check(solver, MADE(tl_loop_every(loop, last)));
}

void tl_solve_describe(tl_solver *solver, tl_loop *loop, bool allow_failure)
{
    tl_loop *entry = MADE(tl_loop_before(loop));
    tl_solve_add_sides(solver, entry);
    tl_solve_add_keep_means(solver, entry);
    solver->method->iterate(solver, entry, loop);

    tl_stop stop = {.max_iterations = solver->options.max_iterations,
                    .check_every = solver->options.check_every,
                    .allow_failure = allow_failure};
    if (solver->options.stop == TL_BY_COUNT) {
        TRY(tl_loop_repeat(loop, solver->max_iterations));
    } else if (solver->options.stop == TL_BY_CHANGE) {
        stop.atol = solver->tolerance;
        TRY(tl_loop_until(loop, SCALAR(change), stop));
    } else {
        stop.rtol = 1;
        stop.reference = SCALAR(target);
        stop.check_first = true;
        TRY(tl_loop_until(loop, SCALAR(value), stop));
    }
}
