/* Diffusion with what real loops have, each as a user of the library would write it; and a loop of scalars.
 */
#include "workload.h"

#include "additions_steps.h"

enum { RARELY = 48 };

static double initial(int array, int64_t index)
{
    return array == 0 ? uniform_at(index) : 0;
}

static void mix(tl_loop *loop, tl_scalar *out, double kept, tl_scalar *in, double taken, double added)
{
    TL_ADD_STEP(loop, bench_mix, TL_ONE_POINT, .out = out, .in = in, .kept = kept, .taken = taken,
                .added = added);
}

static int take_snapshot(const tl_call *call)
{
    double t;
    return tl_scalar_get(call->user, &t) != TL_OK;
}

static void add_faces(tl_loop *loop, tl_field *field, int axis)
{
    tl_box face = tl_box_of(field, 0);
    const int64_t last = face.end[axis] - 1;
    face.end[axis] = 1;
    for (int far = 0; far < 2; far++) {
        tl_view ghost = {0}, source = {0};
        ghost.origin[axis] = far ? last : 0;
        source.origin[axis] = far ? 1 : last - 1;
        TL_ADD_STEP(loop, bench_face, face, .from = tl_field_view(field, source),
                    .to = tl_field_view(field, ghost));
    }
}

/* The fields have a layer of zeros around them, either as ghosts or as points outside the step's box. */
static tl_box create_fields(const bench_job *job, tl_context *context, tl_field **whole, tl_field **inner)
{
    const grid size = job->size;
    const int64_t deep = size.z > 1;
    const unsigned periodic = job->additions / ADD_PERIODIC;
    const tl_edges edges = {{1, 1, deep}, {periodic & 1, periodic & 2, deep && (periodic & 4)}};
    for (int i = 0; i < 2 && periodic; i++)
        inner[i] = whole[i] = tl_field_create_with_edges(
            context, TL_F64, (tl_shape){.x = size.x, .y = size.y, .z = size.z}, edges);
    for (int i = 0; i < 2 && !periodic; i++) {
        whole[i] = tl_field_create(context, TL_F64,
                                   (tl_shape){.x = size.x + 2, .y = size.y + 2, .z = size.z + 2 * deep});
        inner[i] =
            tl_field_view(whole[i], (tl_view){.origin = {1, 1, deep}, .size = {size.x, size.y, size.z}});
    }
    return tl_box_of(whole[0], !periodic);
}

static void add_rare_blocks(const bench_job *job, tl_loop *loop, tl_scalar *t, tl_scalar *change)
{
    if (job->additions & ADD_SNAPSHOT)
        tl_loop_call(tl_loop_every(loop, RARELY), "snapshot", take_snapshot, t);
    if (job->additions & ADD_NORM_STEP)
        mix(tl_loop_every(loop, RARELY), tl_loop_scalar(loop, 0), 0.9, change, 0.1, 0);
    if (job->additions & ADD_INNER_LOOP) {
        tl_loop *inner = tl_loop_nest(tl_loop_every(loop, RARELY), "halve");
        tl_scalar *rest = tl_loop_scalar(loop, 0);
        mix(tl_loop_before(inner), rest, 0, change, 1, 0);
        mix(inner, rest, 0.5, change, 0, 0);
        tl_loop_until(inner, rest, (tl_stop){.atol = 1e-9});
    }
}

static void describe(const bench_job *job, tl_context *context, tl_loop *loop, tl_field **fields)
{
    static const tl_step *const steps[2][2] = {
        {TL_STEP_OF(bench_diffuse_2d), TL_STEP_OF(bench_diffuse_3d)},
        {TL_STEP_OF(bench_two_norms_2d), TL_STEP_OF(bench_two_norms_3d)}};
    tl_field *whole[2];
    const tl_box box = create_fields(job, context, whole, fields);
    const bool two_norms = job->additions & ADD_SECOND_NORM;
    tl_scalar *t = tl_loop_scalar(loop, 0), *change = tl_loop_scalar(loop, 0),
              *squares = tl_loop_scalar(loop, 0);
    if (job->additions & ADD_TIME) {
        mix(tl_loop_before(loop), t, 0, t, 0, 0);
        mix(loop, t, 1, t, 0, DIFFUSION_STEP);
    }
    for (int axis = 0; axis < 2 + (job->size.z > 1); axis++)
        if (job->additions & ADD_FACES << axis)
            add_faces(loop, whole[0], axis);
    const tl_named arguments[] = {{"u", .field = whole[0]},
                                  {"next", .field = whole[1]},
                                  {"t", .scalar = t},
                                  {"change", .scalar = change},
                                  {"squares", .scalar = squares}};
    tl_loop_add_named(loop, steps[two_norms][job->size.z > 1], box, arguments, 4U + two_norms);
    tl_loop_swap(loop, whole[0], whole[1]);
    add_rare_blocks(job, loop, t, change);
    tl_loop_until_all(loop, (const tl_test[]){{.scalar = change}, {.scalar = squares}}, 1U + two_norms,
                      (tl_stop){.max_iterations = job->iterations, .check_every = job->check_every});
}

#define DIFFUSION(suffix, added, ...)                                                                       \
    {                                                                                                       \
        .name = "diffusion" suffix, .family = "additions", .sizes = {__VA_ARGS__}, .check_every = RARELY,   \
        .iterations = 2 * (int64_t)RARELY, .array_count = 2, .creates_fields = true, .additions = (added),  \
        .initial = initial, .bytes_per_point = 16, .tolerance = 1e-12, .describe = describe, .baselines = { \
            {"baseline-openmp", diffusion_by_hand}                                                          \
        }                                                                                                   \
    }
/* clang-format off */
#define PLANE {3500, 3500, 1}
#define CUBE {320, 320, 320}
/* clang-format on */
enum { ALL_BUT_SEAMS = ADD_TIME | ADD_SNAPSHOT | ADD_NORM_STEP | ADD_INNER_LOOP | ADD_SECOND_NORM };

const bench_workload diffusion_workloads[DIFFUSION_WORKLOADS] = {
    DIFFUSION("", 0, PLANE, CUBE),
    DIFFUSION("+time", ADD_TIME, PLANE),
    DIFFUSION("+snapshot", ADD_SNAPSHOT, PLANE),
    DIFFUSION("+norm-step", ADD_NORM_STEP, PLANE),
    DIFFUSION("+inner-loop", ADD_INNER_LOOP, PLANE),
    DIFFUSION("+second-norm", ADD_SECOND_NORM, PLANE),
    DIFFUSION("+faces-x", ADD_FACES, PLANE, CUBE),
    DIFFUSION("+faces-y", ADD_FACES << 1, PLANE, CUBE),
    DIFFUSION("+faces-z", ADD_FACES << 2, CUBE),
    DIFFUSION("+periodic-x", ADD_PERIODIC, PLANE, CUBE),
    DIFFUSION("+periodic-y", ADD_PERIODIC << 1, PLANE, CUBE),
    DIFFUSION("+periodic-z", ADD_PERIODIC << 2, CUBE),
    DIFFUSION("+all-faces", ALL_BUT_SEAMS | 7 * ADD_FACES, PLANE, CUBE),
    DIFFUSION("+all-periodic", ALL_BUT_SEAMS | 7 * ADD_PERIODIC, PLANE, CUBE)};

/* A pendulum, whose energy is tested after every step. Its last place goes into the field. */
static void describe_scalars(const bench_job *job, tl_context *context, tl_loop *loop, tl_field **fields)
{
    tl_scalar *x = tl_loop_scalar(loop, 0), *v = tl_loop_scalar(loop, 0), *energy = tl_loop_scalar(loop, 0);
    (void)context;
    mix(tl_loop_before(loop), x, 0, x, 0, 1);
    mix(tl_loop_before(loop), v, 0, v, 0, 0);
    TL_ADD_STEP(loop, bench_swing, TL_ONE_POINT, .x = x, .v = v, .energy = energy, .dt = SWING_STEP);
    TL_ADD_STEP(tl_loop_every(loop, job->iterations), bench_keep, tl_box_of(fields[0], 0), .u = fields[0],
                .x = x);
    tl_loop_until(loop, energy, (tl_stop){.atol = SWING_TOLERANCE, .max_iterations = job->iterations});
}

const bench_workload scalars_workload = {.name = "scalars",
                                         .family = "scalars",
                                         .sizes = {{1, 1, 1}},
                                         .check_every = 2,
                                         .iterations = 10000000,
                                         .sweeps = 2,
                                         .array_count = 1,
                                         .initial = initial,
                                         .tolerance = 1e-6,
                                         .describe = describe_scalars,
                                         .baselines = {{"baseline-c", swing_by_hand}}};
