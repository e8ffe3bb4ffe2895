/* Every variant runs once to warm up and be verified. Then the variants take turns, so that whatever disturbs
 * the machine disturbs them alike. */
#include "measure.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The serial engine checks each access, and sits out runs of more point updates than this. */
#define MOST_SERIAL_UPDATES 2e7

typedef struct contest {
    const bench_workload *workload;
    bench_job job;
    variant variants[MOST_VARIANTS];
    int count;
    bool failed[MOST_VARIANTS], skipped[MOST_VARIANTS], verified[MOST_VARIANTS];
    bool has_result, has_engine_result;
    double *initial[MOST_ARRAYS];
    double *result, *first_result, *engine_result;
    double seconds[MOST_VARIANTS][MOST_RUNS];
} contest;

static int64_t values_of(const contest *all)
{
    return points_of(all->job.size) * components_of(all->workload);
}

static void enter(contest *all, const bench_options *options, variant entry)
{
    entry.workload = all->workload;
    entry.job = all->job;
    entry.device = options->device;
    all->variants[all->count++] = entry;
    entry.plain = true;
    entry.job.additions = 0;
    if (entry.is_engine && all->job.additions)
        all->variants[all->count++] = entry;
}

#define COMPILED_NAME(name, number, text) [number] = (text "-compiled"),

/* The two references are timed as they are, and a loop of kernels cannot be compiled. */
static void enter_engine(contest *all, const bench_options *options, tl_engine engine, bool on_gpu)
{
    static const char *const compiled_names[] = {TL_ENGINES(COMPILED_NAME)};
    const bench_workload *work = all->workload;
    const double updates =
        (double)points_of(all->job.size) * (double)all->job.iterations * (1 + work->sweeps);
    variant entry = {.kind = &engine_variant,
                     .name = tl_engine_name(engine),
                     .which = (int)engine,
                     .on_gpu = on_gpu,
                     .is_engine = true};
    if (!(on_gpu ? options->gpu : options->cpu && !work->needs_gpu) ||
        (engine == TL_ENGINE_SERIAL && updates > MOST_SERIAL_UPDATES) ||
        (engine == TL_ENGINE_PERSISTENT && work->needs_gpu) ||
        tl_engine_usable(engine, options->device) != TL_OK)
        return;
    enter(all, options, entry);
    entry.name = compiled_names[engine];
    entry.compiled = true;
    if (options->compiled && engine != TL_ENGINE_HOST && engine != TL_ENGINE_SERIAL && !work->needs_gpu)
        enter(all, options, entry);
}

/* Baselines come first, so that the result to match is a hand-written one wherever there is one. */
static void choose_variants(contest *all, const bench_options *options)
{
    const bench_workload *work = all->workload;
    const bool cpu = options->cpu && !work->needs_gpu;
    for (int i = 0; cpu && i < 2 && work->baselines[i].name; i++)
        enter(all, options,
              (variant){.kind = &cpu_baseline_variant, .name = work->baselines[i].name, .which = i});
    for (int i = 0; options->gpu && gpu_baseline_name(work, i); i++)
        enter(all, options,
              (variant){.kind = &gpu_baseline_variant,
                        .name = gpu_baseline_name(work, i),
                        .which = i,
                        .on_gpu = true});
    for (tl_engine engine = TL_ENGINE_CDP; tl_engine_name(engine); engine++)
        if (options->engine == TL_ENGINE_AUTO || options->engine == engine)
            enter_engine(all, options, engine, engine != TL_ENGINE_CPU && engine != TL_ENGINE_SERIAL);
    if (options->engine == TL_ENGINE_FASTEST)
        enter_engine(all, options, TL_ENGINE_FASTEST, options->gpu);
}

static tl_status time_run(const contest *all, variant *entry, double *seconds)
{
    tl_status status = TL_OK;
    for (int array = 0; status == TL_OK && array < all->workload->array_count; array++)
        status = entry->kind->reset(entry, array, all->initial[array]);
    /* Another variant's threads may still be spinning. */
    if (!entry->on_gpu)
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    const double start = tl_seconds();
    status = status == TL_OK ? entry->kind->run(entry) : status;
    *seconds = tl_seconds() - start;
    return status;
}

static bool is_near(const double *result, const double *expected, int64_t count, double tolerance)
{
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fabs(expected[i]) > largest ? fabs(expected[i]) : largest;
    for (int64_t i = 0; i < count; i++)
        if (!(fabs(result[i] - expected[i]) <= tolerance * largest))
            return false;
    return largest > 0 && isfinite(largest);
}

/* Multigrid cycles differ, so each must have brought the residual of -div grad u = 1 down: at least
 * by half in each iteration but the first two. */
static bool solves_poisson(const double *u, const bench_job *job)
{
    const grid size = job->size;
    const int64_t slice = size.z > 1 ? size.x * size.y : 0;
    double squares = 0, count = 0;
    for (int64_t z = slice > 0; z < size.z - (slice > 0); z++)
        for (int64_t y = 1; y < size.y - 1; y++)
            for (int64_t i = z * slice + y * size.x + 1; i < z * slice + (y + 1) * size.x - 1; i++) {
                const double residual = 1 - 6 * u[i] + u[i - 1] + u[i + 1] + u[i - size.x] + u[i + size.x] +
                                        u[i - slice] + u[i + slice];
                squares += residual * residual;
                count++;
            }
    return sqrt(squares / count) <= fmax(pow(0.5, (double)job->iterations - 2), 1e-7);
}

/* A variant must match the first to rounding, and an engine must match the first engine to the bit. */
static bool verify(contest *all, int index)
{
    const int64_t count = values_of(all);
    const size_t bytes = (size_t)count * sizeof(double);
    if (!all->has_result)
        memcpy(all->first_result, all->result, bytes);
    if (all->variants[index].is_engine && !all->has_engine_result)
        memcpy(all->engine_result, all->result, bytes);
    all->has_result = true;
    all->has_engine_result = all->has_engine_result || all->variants[index].is_engine;
    if (all->variants[index].is_engine && memcmp(all->result, all->engine_result, bytes) != 0)
        return false;
    if (all->workload->method == TL_METHOD_MGCG && !all->workload->describe)
        return solves_poisson(all->result, &all->job);
    return is_near(all->result, all->first_result, count, all->workload->tolerance);
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double sort_for_median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static tl_status set_up(contest *all)
{
    const int64_t count = values_of(all);
    double **results[] = {&all->result, &all->first_result, &all->engine_result};
    for (int i = 0; i < 3 + all->workload->array_count; i++) {
        double *array = allocate_array(count);
        if (!array)
            return TL_ERROR_MEMORY;
        *(i < 3 ? results[i] : &all->initial[i - 3]) = array;
        for (int64_t k = 0; i >= 3 && k < count; k++)
            array[k] = all->workload->initial(i - 3, k);
    }
    return TL_OK;
}

static tl_status warm_up(contest *all, int index)
{
    variant *entry = &all->variants[index];
    tl_status status = entry->kind->open(entry);
    status = status == TL_OK ? time_run(all, entry, &all->seconds[index][0]) : status;
    status = status == TL_OK ? entry->kind->fetch(entry, all->result) : status;
    all->verified[index] = status == TL_OK && !entry->plain && verify(all, index);
    return status;
}

/* A job that is too large or too long is so for every variant. Any other failure is that variant's alone,
 * and a machine without a compiler is none. */
static tl_status hold(contest *all, int runs)
{
    if (set_up(all) != TL_OK)
        return TL_ERROR_MEMORY;
    for (int run = -1; run < runs; run++)
        for (int i = 0; i < all->count; i++) {
            variant *entry = &all->variants[i];
            if (all->failed[i])
                continue;
            const tl_status status = run < 0 ? warm_up(all, i) : time_run(all, entry, &all->seconds[i][run]);
            if (status == TL_ERROR_MEMORY || status == TL_ERROR_ARGUMENT)
                return tl_fail(status, "%s: %s", entry->name, tl_error());
            all->failed[i] = status != TL_OK;
            all->skipped[i] = entry->compiled && status == TL_ERROR_UNAVAILABLE;
            if (all->failed[i])
                fprintf(stderr, "tailloop: %s %s at %s: %s\n", entry->name,
                        all->skipped[i] ? "is left out" : "failed", all->workload->name, tl_error());
        }
    return TL_OK;
}

static bench_row row_of(contest *all, int index, int runs)
{
    const variant *entry = &all->variants[index];
    const double iterations = (double)all->job.iterations;
    double *seconds = all->seconds[index], costs[MOST_RUNS];
    const bool has_plain = index + 1 < all->count && entry[1].plain && !all->failed[index + 1];
    for (int run = 0; has_plain && run < runs; run++)
        costs[run] = seconds[run] / all->seconds[index + 1][run];
    const double median = sort_for_median(seconds, runs);
    return (bench_row){.workload = all->workload,
                       .size = all->job.size,
                       .variant = entry->name,
                       .on_gpu = entry->on_gpu,
                       .verified = all->verified[index],
                       .iterations = all->job.iterations,
                       .microseconds = 1e6 * median / iterations,
                       .spread = (seconds[runs - 1] - seconds[0]) / median,
                       .launches = (double)entry->launches / iterations,
                       .cost = has_plain ? sort_for_median(costs, runs) : NAN};
}

/* Past some thousands of sweeps a small grid has converged, so no run is longer than this. */
enum { MOST_ITERATIONS = 8192 };

tl_status measure(const bench_workload *workload, grid size, const bench_options *options, bench_row *rows,
                  int *count, int *failures)
{
    int64_t iterations = options->iterations ? options->iterations : workload->iterations;
    if (iterations == 0)
        iterations =
            (int64_t)fmin(fmin(workload->point_updates / (double)points_of(size), (double)(size.x * size.x)),
                          MOST_ITERATIONS) +
            1;
    iterations = (iterations + workload->check_every - 1) / workload->check_every * workload->check_every;
    contest all = {.workload = workload,
                   .job = {size, iterations, workload->check_every, options->threads, workload->additions}};
    choose_variants(&all, options);
    const tl_status status = all.count ? hold(&all, options->runs) : TL_OK;
    for (int i = 0; status == TL_OK && i < all.count; i++) {
        *failures += all.failed[i] && !all.skipped[i];
        if (!all.failed[i] && !all.variants[i].plain)
            rows[(*count)++] = row_of(&all, i, options->runs);
    }
    for (int i = 0; i < all.count; i++)
        all.variants[i].kind->close(&all.variants[i]);
    for (int i = 0; i < MOST_ARRAYS; i++)
        free(all.initial[i]);
    free(all.result);
    free(all.first_result);
    free(all.engine_result);
    return status;
}
