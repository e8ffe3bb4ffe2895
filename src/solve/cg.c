/* Preconditioned conjugate gradients: by the diagonal for cg, and by a multigrid cycle for mgcg. */
#include "build.h"

static void prepare_cg(tl_solver *solver)
{
    solve_level *level = solver->levels;
    solver->direction = tl_solve_level_field(solver, &level->grid, 1);
    level->rhs = tl_solve_level_field(solver, &level->grid, 1);
    /* z is spent before q is made. */
    level->correction = level->scratch = tl_solve_level_field(solver, &level->grid, 1);
}

static void prepare_mgcg(tl_solver *solver)
{
    tl_solve_prepare_levels(solver);
    solver->direction = tl_solve_level_field(solver, &solver->levels->grid, 1);
}

/* r = f - A u, and r . r */
static void add_true_residual(tl_solver *solver, tl_loop *loop)
{
    const solve_level *level = solver->levels;
    const tl_box inside = tl_solve_inside(&level->grid);
    tl_solve_add_wrap(solver, loop, &level->grid, solver->u);
    ADD(loop, gather_source, inside, .grid = level->grid, SOURCES, .b = level->scratch);
    ADD_STENCIL(loop, level, defect, inside, .b = level->scratch, .v = solver->u, .r = level->rhs);
    ADD(loop, dot, inside, .a = level->rhs, .b = level->rhs, .sum = SCALAR(rr));
}

static void add_verdict(tl_solver *solver, tl_loop *loop)
{
    ADD(loop, judge_restart, TL_ONE_POINT, .rr = SCALAR(rr), .divisor = SCALAR(divisor),
        .tolerance = solver->tolerance, .value = SCALAR(value), .target = SCALAR(target),
        .stalled = SCALAR(stalled), .best = SCALAR(best), .aim = SCALAR(aim), .last_rz = SCALAR(last_rz),
        .alpha = SCALAR(alpha));
}

static void add_checks(tl_solver *solver, tl_loop *loop)
{
    if (solver->options.stop != TL_BY_RESIDUAL) {
        if (solver->options.stop == TL_BY_CHANGE)
            ADD(loop, stride, tl_solve_inside(&solver->levels->grid), .p = solver->direction,
                .alpha = SCALAR(alpha), .change = SCALAR(change));
        tl_solve_add_checks(solver, loop);
        return;
    }
    ADD(loop, judge_estimate, TL_ONE_POINT, .rr = SCALAR(rr), .divisor = SCALAR(divisor), .aim = SCALAR(aim),
        .alpha = SCALAR(alpha), .iteration = loop, .check_every = solver->options.check_every,
        .max_iterations = solver->max_iterations, .value = SCALAR(value), .verify = SCALAR(verify));
    tl_loop *verify = MADE(tl_loop_when(loop, SCALAR(verify)));
    tl_solve_add_restore_means(solver, verify);
    add_true_residual(solver, verify);
    add_verdict(solver, verify);
}

static void iterate(tl_solver *solver, tl_loop *entry, tl_loop *loop)
{
    const solve_level *level = solver->levels;
    const tl_box inside = tl_solve_inside(&level->grid);
    tl_field *r = level->rhs, *z = level->correction, *p = solver->direction, *q = level->scratch;

    add_true_residual(solver, entry);
    tl_solve_add_divisor(solver, entry);
    add_verdict(solver, entry);

    /* Rounding gives r a part that no u can remove, and CG would blow up on it. */
    tl_solve_add_remove_means(solver, loop, r, false);
    /* z = M r */
    if (solver->options.method == TL_METHOD_MGCG)
        tl_solve_add_cycle(solver, loop);
    else
        ADD_STENCIL(loop, level, scale, inside, .r = r, .z = z, .zero_parity = NO_PARITY);
    /* beta = r . z over the last one,  p = z + beta p */
    ADD(loop, dot, inside, .a = r, .b = z, .sum = SCALAR(rz));
    ADD(loop, ratio, TL_ONE_POINT, .top = SCALAR(rz), .bottom = SCALAR(last_rz), .quotient = SCALAR(beta),
        .last_top = SCALAR(spare));
    ADD(loop, direct, inside, .z = z, .p = p, .beta = SCALAR(beta));
    /* q = A p,  alpha = r . z / p . q */
    tl_solve_add_wrap(solver, loop, &level->grid, p);
    ADD_STENCIL(loop, level, apply, inside, .p = p, .q = q, .pq = SCALAR(pq));
    ADD(loop, ratio, TL_ONE_POINT, .top = SCALAR(rz), .bottom = SCALAR(pq), .quotient = SCALAR(alpha),
        .last_top = SCALAR(last_rz));
    /* u += alpha p,  r -= alpha q */
    ADD(loop, advance, inside, .p = p, .q = q, .u = solver->u, .r = r, .alpha = SCALAR(alpha),
        .rr = SCALAR(rr));
    add_checks(solver, loop);
}

const solve_method tl_solve_cg = {.work_fields = 3, .prepare = prepare_cg, .iterate = iterate};
const solve_method tl_solve_mgcg = {.work_fields = 4, .prepare = prepare_mgcg, .iterate = iterate};
