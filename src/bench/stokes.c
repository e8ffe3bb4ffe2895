/* The Stokes workload as a user of the library would write it. */
#include "workload.h"

#include "stokes_steps.h"

/* The viscosity and the weight vary at random, and the fluid starts at rest. */
static double initial(int array, int64_t index)
{
    return array == STOKES_KEEP     ? 0.9 + 0.09 * uniform_at(index)
           : array == STOKES_WEIGHT ? uniform_at(~index) - 0.5
                                    : 0;
}

static void describe(const bench_job *job, tl_context *context, tl_loop *loop, tl_field **fields)
{
    tl_field *vx = fields[STOKES_VX], *vy = fields[STOKES_VY], *p = fields[STOKES_P],
             *txx = fields[STOKES_TXX], *tyy = fields[STOKES_TYY], *txy = fields[STOKES_TXY],
             *keep = fields[STOKES_KEEP];
    tl_scalar *residual = tl_scalar_create(context, 0);
    const tl_box inner = tl_box_of(p, 1);
    TL_ADD_STEP(loop, bench_normal_stress, inner, .p = p, .txx = txx, .tyy = tyy, .vx = vx, .vy = vy,
                .keep = keep, .modulus = STOKES_MODULUS);
    TL_ADD_STEP(loop, bench_shear_stress, inner, .txy = txy, .vx = vx, .vy = vy, .keep = keep,
                .modulus = STOKES_MODULUS);
    TL_ADD_STEP(loop, bench_momentum, inner, .vx = vx, .vy = vy, .p = p, .txx = txx, .tyy = tyy, .txy = txy,
                .weight = fields[STOKES_WEIGHT], .step = STOKES_STEP, .residual = residual);
    tl_loop_until(loop, residual,
                  (tl_stop){.max_iterations = job->iterations, .check_every = job->check_every});
}

const bench_workload stokes_workload = {.name = "stokes",
                                        .sizes = {{256, 256, 1}, {3072, 3072, 1}},
                                        .check_every = 32,
                                        .point_updates = 1e8,
                                        .sweeps = 2,
                                        .array_count = STOKES_ARRAYS,
                                        .initial = initial,
                                        .bytes_per_point = 112,
                                        .tolerance = 1e-10,
                                        .describe = describe,
                                        .baselines = {{"baseline-openmp", stokes_by_hand}}};
