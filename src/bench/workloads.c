/* The workloads as a user of the library would write them. */
#include "workload.h"

#include "../../examples/slabs/slabs_steps.h"
#include "cavity_steps.h"
#include "jacobi_steps.h"

double uniform_at(int64_t index)
{
    uint64_t bits = ((uint64_t)index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93U;
    return (double)(int64_t)((bits ^ bits >> 29) >> 11) * 0x1p-53;
}

static double random_everywhere(int array, int64_t index)
{
    (void)array;
    return uniform_at(index);
}

static double zero_everywhere(int array, int64_t index)
{
    (void)array;
    (void)index;
    return 0;
}

static double slabs_initial(int array, int64_t index)
{
    return array == 0 ? 1.5 : array == 1 ? 0 : uniform_at(index);
}

static void describe_slabs(const bench_job *job, tl_context *context, tl_loop *loop, tl_field **fields)
{
    tl_field *a = fields[0], *b = fields[1], *c = fields[2];
    const grid size = job->size;
    (void)context;
    TL_ADD_STEP(loop, add_product, tl_box_of(a, 0), .sum = a, .left = c, .right = b);
    for (int64_t s = 0; s < 100 && s + 10 < size.x; s += 10)
        TL_ADD_STEP(loop, scale_slab, tl_box_2d(s, s + 11, 0, size.y), .field = a, .factor = 0.9);
    TL_ADD_STEP(loop, add_product, tl_box_of(b, 0), .sum = b, .left = c, .right = a);
    for (int64_t s = 0; s < 300 && s + 10 < size.y; s += 10)
        TL_ADD_STEP(loop, scale_slab, tl_box_2d(0, size.x, s, s + 11), .field = b, .factor = 1.1);
    tl_loop_repeat(loop, job->iterations);
}

const bench_workload slabs_workload = {
    .name = "slabs",
    .sizes = {{1024, 512, 1}},
    .check_every = 20,
    .iterations = 200,
    .array_count = 3,
    .initial = slabs_initial,
    .bytes_per_point = 40,
    .tolerance = 1e-10,
    .describe = describe_slabs,
    .baselines = {{"baseline-openmp", slabs_by_steps}, {"baseline-fused", slabs_fused}}};

/* The tolerance is 0, so every check is made and none passes. */
static void describe_jacobi(const bench_job *job, tl_context *context, tl_loop *loop, tl_field **fields)
{
    tl_field *u = fields[0], *next = fields[1];
    tl_scalar *change = tl_scalar_create(context, 0);
    if (job->size.z > 1)
        TL_ADD_STEP(loop, bench_relax_3d, tl_box_of(u, 1), .u = u, .next = next, .change = change);
    else
        TL_ADD_STEP(loop, bench_relax_2d, tl_box_of(u, 1), .u = u, .next = next, .change = change);
    tl_loop_swap(loop, u, next);
    tl_loop_until(loop, change,
                  (tl_stop){.max_iterations = job->iterations, .check_every = job->check_every});
}

const bench_workload jacobi_workload = {.name = "jacobi",
                                        .sizes = {{64, 64, 1},
                                                  {128, 128, 1},
                                                  {256, 256, 1},
                                                  {512, 512, 1},
                                                  {1024, 1024, 1},
                                                  {2048, 2048, 1},
                                                  {4096, 4096, 1},
                                                  {8192, 8192, 1},
                                                  {64, 64, 64},
                                                  {128, 128, 128},
                                                  {384, 384, 384}},
                                        .check_every = 32,
                                        .point_updates = 3e8,
                                        .array_count = 2,
                                        .initial = random_everywhere,
                                        .bytes_per_point = 16,
                                        .tolerance = 1e-12,
                                        .describe = describe_jacobi,
                                        .baselines = {{"baseline-openmp", jacobi_by_hand}}};

const bench_workload cg_workload = {.name = "cg",
                                    .sizes = {{256, 256, 1}, {2048, 2048, 1}},
                                    .check_every = 32,
                                    .iterations = 96,
                                    .sweeps = 4,
                                    .array_count = 4,
                                    .initial = zero_everywhere,
                                    .bytes_per_point = 80,
                                    .tolerance = 1e-7,
                                    .method = TL_METHOD_CG,
                                    .baselines = {{"baseline-openmp", cg_by_hand}}};

const bench_workload vcycle_workload = {.name = "vcycle",
                                        .sizes = {{256, 256, 1}, {1024, 1024, 1}, {128, 128, 128}},
                                        .check_every = 2,
                                        .iterations = 8,
                                        .sweeps = 15,
                                        .array_count = 1,
                                        .initial = zero_everywhere,
                                        .method = TL_METHOD_MGCG};

static void add_walls(tl_loop *loop, tl_field *w, tl_field *psi, grid size, double h)
{
    for (int side = 0; side < 4; side++) {
        const int axis = side / 2, far = side % 2;
        const int64_t last = (axis ? size.y : size.x) - 1;
        tl_view wall = {0}, inside = {0};
        wall.origin[axis] = far ? last : 0;
        inside.origin[axis] = far ? last - 1 : 1;
        TL_ADD_STEP(loop, bench_wall, axis ? tl_box_2d(1, size.x - 1, 0, 1) : tl_box_2d(0, 1, 1, size.y - 1),
                    .w = tl_field_view(w, wall), .inside = tl_field_view(psi, inside), .h = h,
                    .speed = side == 3);
    }
}

static void describe_cavity(const bench_job *job, tl_context *context, tl_loop *time, tl_field **fields)
{
    tl_field *psi = fields[0], *w = fields[1], *next = fields[2];
    tl_scalar *most = tl_scalar_create(context, 0), *dt = tl_scalar_create(context, 0),
              *defect = tl_scalar_create(context, 0);
    const double h = 1 / (double)(job->size.x - 1), viscosity = 1 / CAVITY_REYNOLDS;
    const tl_box inner = tl_box_of(psi, 1);
    add_walls(time, w, psi, job->size, h);
    TL_ADD_STEP(time, bench_speed, inner, .psi = psi, .most = most);
    TL_ADD_STEP(time, bench_time_step, TL_ONE_POINT, .most = most, .dt = dt, .h = h, .viscosity = viscosity);
    TL_ADD_STEP(time, bench_transport, inner, .w = w, .psi = psi, .next = next, .dt = dt, .h = h,
                .viscosity = viscosity);
    tl_loop_swap(time, w, next);
    tl_loop *solve = tl_loop_nest(time, "stream function");
    for (tl_colour colour = TL_RED; colour <= TL_BLACK; colour++)
        TL_ADD_STEP(solve, bench_overrelax, tl_box_colour(inner, colour), .psi = psi, .around = psi, .w = w,
                    .h = h, .omega = CAVITY_OMEGA);
    TL_ADD_STEP(tl_loop_every(solve, CAVITY_CHECK_EVERY), bench_defect, inner, .psi = psi, .w = w, .h = h,
                .defect = defect);
    tl_loop_until(solve, defect,
                  (tl_stop){.atol = CAVITY_TOLERANCE,
                            .max_iterations = CAVITY_MOST_SWEEPS,
                            .check_every = CAVITY_CHECK_EVERY,
                            .allow_failure = true});
    tl_loop_repeat(time, job->iterations);
}

const bench_workload cavity_workload = {.name = "cavity",
                                        .sizes = {{129, 129, 1}},
                                        .check_every = 2,
                                        .iterations = 200,
                                        .sweeps = 100,
                                        .array_count = 3,
                                        .initial = zero_everywhere,
                                        .tolerance = 1e-3,
                                        .describe = describe_cavity,
                                        .baselines = {{"baseline-openmp", cavity_by_hand}}};

const bench_workload three_kernels_workload = {.name = "three-kernels",
                                               .sizes = {{16384, 1, 1}},
                                               .check_every = 2,
                                               .iterations = 2000,
                                               .array_count = 2,
                                               .initial = random_everywhere,
                                               .needs_gpu = true,
                                               .describe = describe_three_kernels};
