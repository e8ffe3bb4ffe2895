/* A workload: one computation, described for the library and written again by hand. */
#ifndef TAILLOOP_BENCH_WORKLOAD_H
#define TAILLOOP_BENCH_WORKLOAD_H

#include <tailloop/solve.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_ARRAYS = 8, MOST_SIZES = 12 };

typedef struct grid {
    int64_t x, y, z;
} grid;

/* A run starts from the same state each time, and leaves its result in array 0. */
typedef struct bench_job {
    grid size;
    int64_t iterations; /* a multiple of check_every, which is even, so swapped arrays end where they began */
    int64_t check_every;
    int threads;
    unsigned additions;
} bench_job;

/* What real loops have beside their stencil. The last two have a bit for each axis. */
enum {
    ADD_TIME = 1,
    ADD_SNAPSHOT = 2,
    ADD_NORM_STEP = 4,
    ADD_INNER_LOOP = 8,
    ADD_SECOND_NORM = 16,
    ADD_FACES = 32,
    ADD_PERIODIC = 8 * ADD_FACES
};

typedef struct cpu_baseline {
    const char *name;
    int64_t (*run)(const bench_job *job, double *const *arrays); /* gives the number of barriers */
} cpu_baseline;

typedef struct bench_workload {
    const char *name;
    const char *family; /* if it has one, it runs only when that or its name is asked for */
    grid sizes[MOST_SIZES];
    int64_t check_every;
    double point_updates; /* a run does about this many, unless `iterations` is set */
    int64_t iterations;
    int sweeps; /* roughly how many an iteration makes beyond the first */
    int array_count;
    int components;      /* of each array; 0 means 1 */
    bool creates_fields; /* in `describe` */
    unsigned additions;  /* if there are any, each engine is also timed without them */
    double (*initial)(int array, int64_t index);
    double bytes_per_point; /* that an iteration must move if nothing stays in a cache; 0 if not fixed */
    double tolerance;       /* between variants that round differently, relative to the largest value */
    bool needs_gpu;

    /* Either a loop, or else a method of the solvers for -div grad u = 1. */
    void (*describe)(const bench_job *job, tl_context *context, tl_loop *loop, tl_field **fields);
    tl_method method;

    cpu_baseline baselines[2];
} bench_workload;

extern const bench_workload slabs_workload, jacobi_workload, cg_workload, vcycle_workload, cavity_workload,
    stokes_workload, three_kernels_workload, lattice_workload, scalars_workload;
enum { DIFFUSION_WORKLOADS = 14 };
extern const bench_workload diffusion_workloads[DIFFUSION_WORKLOADS];

static inline int64_t points_of(grid size)
{
    return size.x * size.y * size.z;
}

static inline int64_t components_of(const bench_workload *workload)
{
    return workload->components ? workload->components : 1;
}

/* A baseline's arrays and their components lie this much apart, so that they do not compete for cache sets.
 */
enum { STAGGER = 155 * 8 };

static inline int64_t component_stride(const bench_job *job)
{
    return points_of(job->size) + STAGGER;
}

/* Uniform in [0, 1), and the same for the same index. */
double uniform_at(int64_t index);

/* The hand-written CPU loops. */
int64_t slabs_by_steps(const bench_job *job, double *const *arrays);
int64_t slabs_fused(const bench_job *job, double *const *arrays);
int64_t jacobi_by_hand(const bench_job *job, double *const *arrays);
int64_t cg_by_hand(const bench_job *job, double *const *arrays);
int64_t cavity_by_hand(const bench_job *job, double *const *arrays);
int64_t stokes_by_hand(const bench_job *job, double *const *arrays);
int64_t diffusion_by_hand(const bench_job *job, double *const *arrays);
int64_t swing_by_hand(const bench_job *job, double *const *arrays);
int64_t lattice_by_hand(const bench_job *job, double *const *arrays);
void copy_by_hand(double *to, const double *from, int64_t count, int threads);

/* The cavity's numbers, for both of its versions. */
#define CAVITY_REYNOLDS 100.0
#define CAVITY_OMEGA 1.8
#define CAVITY_TOLERANCE 1e-6
enum { CAVITY_CHECK_EVERY = 8, CAVITY_MOST_SWEEPS = 200 };

/* The same for Stokes flow. The pseudo-time step is within the limit of its waves. */
enum {
    STOKES_VY,
    STOKES_VX,
    STOKES_P,
    STOKES_TXX,
    STOKES_TYY,
    STOKES_TXY,
    STOKES_KEEP,
    STOKES_WEIGHT,
    STOKES_ARRAYS
};
#define STOKES_MODULUS 0.3
#define STOKES_STEP 0.48

#define DIFFUSION_STEP 1e-4
#define SWING_STEP 1e-3
#define SWING_TOLERANCE 0.5
#define LATTICE_OMEGA 1.2

/* In kernels.cu, where there is CUDA. */
void describe_three_kernels(const bench_job *job, tl_context *context, tl_loop *loop, tl_field **fields);

#ifdef __cplusplus
}
#endif

#endif
