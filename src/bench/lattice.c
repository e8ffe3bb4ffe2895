/* The lattice Boltzmann example as a workload. */
#include "workload.h"

#include "../../examples/lattice_boltzmann/lattice_boltzmann_loop.h"

static double initial(int array, int64_t index)
{
    return array == 0 ? (1 + 0.1 * uniform_at(index)) / DIRECTIONS : 0;
}

static void describe(const bench_job *job, tl_context *context, tl_loop *loop, tl_field **fields)
{
    tl_field *f = fields[0] = lattice_create(context, job->size.x, job->size.y);
    tl_field *next = fields[1] = tl_field_create_like(f);
    TL_ADD_STEP(loop, stream_and_collide, tl_box_of(f, 0), .f = f, .next = next, .omega = LATTICE_OMEGA);
    tl_loop_swap(loop, f, next);
    tl_loop_repeat(loop, job->iterations);
}

const bench_workload lattice_workload = {.name = "lattice",
                                         .family = "lattice",
                                         .sizes = {{2048, 2048, 1}},
                                         .check_every = 2,
                                         .iterations = 48,
                                         .sweeps = 8,
                                         .array_count = 2,
                                         .components = DIRECTIONS,
                                         .creates_fields = true,
                                         .initial = initial,
                                         .bytes_per_point = 144,
                                         .tolerance = 1e-10,
                                         .describe = describe,
                                         .baselines = {{"baseline-openmp", lattice_by_hand}}};
