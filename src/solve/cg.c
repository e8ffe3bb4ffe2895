/* Preconditioned conjugate gradients: by the diagonal for cg, and by a multigrid cycle for mgcg. */
#include "fields.h"
#include "floating.h"
#include "method.h"
#include "preconditioner.h"
#include "sides.h"

#include <stdlib.h>

typedef struct cg_work {
    solve_preconditioner *m;
    tl_field *p;
} cg_work;

typedef struct cg_scalars {
    tl_scalar *rr, *rz, *last_rz, *pq, *alpha, *beta;
    tl_scalar *aim; /* the running residual at which to compute the true one */
} cg_scalars;

/* r = f - A u, which is judged. If it does not pass, CG starts from it anew. */
static void add_restart(tl_loop *loop, const solve_system *system, const solve_judge *judge,
                        const cg_work *cg, const cg_scalars *s, bool first)
{
    const solve_steps *steps = system->steps;
    const solve_operator *a = &system->a;
    const tl_box inside = tl_solve_inside(&a->grid);
    tl_field *r = cg->m->r, *b = cg->m->spare;
    tl_solve_add_wrap(loop, system, &a->grid, system->u);
    tl_loop_add_step(loop, steps->gather_source, inside,
                     &(gather_source_arguments){.grid = a->grid,
                                                .f = system->f,
                                                .f_is_array = system->f_is_array,
                                                .inflow = system->table,
                                                .b = b});
    tl_loop_add_step(
        loop, steps->defect, inside,
        &(defect_arguments){
            .faces = a->faces, .sink = a->sink, .grid = a->grid, .b = b, .v = system->u, .r = r});
    tl_loop_add_step(loop, steps->dot, inside,
                     &(dot_arguments){.a = r, .b = r, .unit = judge->unit, .sum = s->rr});
    if (first)
        tl_solve_add_divisor(loop, system, judge, s->rr);
    tl_loop_add_step(loop, steps->judge_restart, TL_ONE_POINT,
                     &(judge_restart_arguments){.rr = s->rr,
                                                .divisor = judge->divisor,
                                                .tolerance = judge->tolerance,
                                                .goal = judge->goal,
                                                .value = judge->value,
                                                .target = judge->target,
                                                .stalled = judge->stalled,
                                                .best = judge->best,
                                                .aim = s->aim,
                                                .last_rz = s->last_rz,
                                                .alpha = s->alpha});
}

static void add_checks(tl_loop *loop, const solve_system *system, const solve_judge *judge, const cg_work *cg,
                       const cg_scalars *s)
{
    if (system->options.stop == TL_BY_CHANGE)
        tl_loop_add_step(loop, system->steps->stride, tl_solve_inside(&system->a.grid),
                         &(stride_arguments){.p = cg->p, .alpha = s->alpha, .change = judge->change});
    if (system->options.stop != TL_BY_RESIDUAL) {
        tl_solve_add_checks(loop, system, judge);
        return;
    }
    tl_scalar *due = tl_loop_scalar(loop, 0);
    tl_loop_add_step(loop, system->steps->judge_estimate, TL_ONE_POINT,
                     &(judge_estimate_arguments){.rr = s->rr,
                                                 .divisor = judge->divisor,
                                                 .aim = s->aim,
                                                 .alpha = s->alpha,
                                                 .iteration = loop,
                                                 .check_every = system->options.check_every,
                                                 .max_iterations = judge->max_iterations,
                                                 .value = judge->value,
                                                 .verify = due});
    tl_loop *verify = tl_loop_when(loop, due);
    tl_solve_add_restore_means(verify, system, NULL);
    add_restart(verify, system, judge, cg, s, false);
}

/* The uniform step takes no differences, and so would not leave the constant of a floating grid exact. */
static void add_product(tl_loop *loop, const solve_system *system, const solve_judge *judge,
                        const cg_work *cg, tl_scalar *pq)
{
    const solve_operator *a = &system->a;
    tl_solve_add_wrap(loop, system, &a->grid, cg->p);
    if (tl_solve_is_uniform(system) && system->floating.count == 0)
        tl_loop_add_step(loop, system->steps->apply_uniform, tl_solve_inside(&a->grid),
                         &(apply_uniform_arguments){.u = cg->p,
                                                    .q = cg->m->spare,
                                                    .weights = tl_solve_uniform_stencil(system),
                                                    .unit = judge->unit,
                                                    .pq = pq});
    else
        tl_loop_add_step(loop, system->steps->apply, tl_solve_inside(&a->grid),
                         &(apply_arguments){.faces = a->faces,
                                            .sink = a->sink,
                                            .grid = a->grid,
                                            .p = cg->p,
                                            .q = cg->m->spare,
                                            .unit = judge->unit,
                                            .pq = pq});
}

static void iterate(tl_loop *entry, tl_loop *loop, const solve_system *system, const solve_judge *judge,
                    void *work)
{
    const cg_work *cg = work;
    const solve_steps *steps = system->steps;
    const solve_operator *a = &system->a;
    const tl_box inside = tl_solve_inside(&a->grid);
    tl_field *u = system->u, *r = cg->m->r, *z = cg->m->z, *p = cg->p, *q = cg->m->spare;
    const cg_scalars s = {.rr = tl_loop_scalar(loop, 0),
                          .rz = tl_loop_scalar(loop, 0),
                          .last_rz = tl_loop_scalar(loop, 0),
                          .pq = tl_loop_scalar(loop, 0),
                          .alpha = tl_loop_scalar(loop, 0),
                          .beta = tl_loop_scalar(loop, 0),
                          .aim = tl_loop_scalar(loop, 0)};
    add_restart(entry, system, judge, cg, &s, true);

    /* Rounding gives r a part that no u can remove, and CG would blow up on it. */
    tl_solve_add_remove_means(loop, system, r);
    /* z = M r */
    cg->m->apply(loop, system, cg->m);
    /* beta = r . z over the last one,  p = z + beta p */
    tl_scalar *rz = z == r && system->floating.count == 0 ? s.rr : s.rz;
    if (rz != s.rr)
        tl_loop_add_step(loop, steps->dot, inside,
                         &(dot_arguments){.a = r, .b = z, .unit = judge->unit, .sum = rz});
    tl_loop_add_step(loop, steps->ratio, TL_ONE_POINT,
                     &(ratio_arguments){.top = rz, .bottom = s.last_rz, .quotient = s.beta});
    tl_loop_add_step(loop, steps->direct, inside, &(direct_arguments){.z = z, .p = p, .beta = s.beta});
    /* q = A p,  alpha = r . z / p . q */
    add_product(loop, system, judge, cg, s.pq);
    tl_loop_add_step(loop, steps->step_length, TL_ONE_POINT,
                     &(step_length_arguments){.rz = rz, .pq = s.pq, .alpha = s.alpha, .last_rz = s.last_rz});
    /* u += alpha p,  r -= alpha q */
    tl_loop_add_step(loop, steps->advance, inside,
                     &(advance_arguments){
                         .p = p, .q = q, .u = u, .r = r, .alpha = s.alpha, .unit = judge->unit, .rr = s.rr});
    add_checks(loop, system, judge, cg, &s);
}

static bool prepare(solve_system *system, solve_preconditioner *(*make)(solve_system *system), void **work)
{
    cg_work *cg = *work = tl_solve_allocate(1, sizeof *cg);
    return cg && (cg->m = make(system)) && (cg->p = tl_solve_grid_field(system, &system->a.grid, 1));
}

static bool prepare_cg(solve_system *system, solve_judge *judge, void **work)
{
    (void)judge;
    return prepare(system, tl_solve_diagonal, work);
}

static bool prepare_mgcg(solve_system *system, solve_judge *judge, void **work)
{
    (void)judge;
    return prepare(system, tl_solve_multigrid, work);
}

static void release(void *work)
{
    free(((cg_work *)work)->m);
    free(work);
}

const solve_method tl_solve_cg = {
    .work_fields = 3, .prepare = prepare_cg, .iterate = iterate, .release = release};
const solve_method tl_solve_mgcg = {.work_fields = 4,
                                    .other_values = tl_solve_multigrid_values,
                                    .prepare = prepare_mgcg,
                                    .iterate = iterate,
                                    .release = release};
