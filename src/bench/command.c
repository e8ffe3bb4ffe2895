/* `tailloop bench`: its options, and the order of its work. */
#include "bench.h"

#include "report.h"

#include "files/output.h"
#include "files/path.h"
#include "options/options.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const bench_workload *const single[] = {&slabs_workload,   &jacobi_workload,        &cg_workload,
                                               &vcycle_workload,  &cavity_workload,        &stokes_workload,
                                               &lattice_workload, &three_kernels_workload, &scalars_workload};
enum { SINGLE = sizeof single / sizeof(void *), WORKLOADS = SINGLE + DIFFUSION_WORKLOADS };

static const bench_workload *workload_at(int index)
{
    return index < SINGLE ? single[index] : &diffusion_workloads[index - SINGLE];
}

/* clang-format off */
#define OPTIONS(X) \
    X(SIZE, "--size", "NXxNY[xNZ]", "one size, instead of each workload's own; only jacobi, vcycle and diffusion take 3D") \
    X(ITERATIONS, "--iterations", "N", "in a run, rounded up to whole checks") \
    X(RUNS, "--runs", "N", "timed runs of each variant, after one to warm up (5)") \
    X(ONLY, "--only", "cpu|gpu", "leave the other side's variants out") \
    X(ENGINE, "--engine", "NAME", "that engine alone beside the baselines, so that another's fault cannot end the run") \
    X(COMPILE, "--compile", "WHEN", "never leaves the ENGINE-compiled rows out (auto)") \
    X(THREADS, "--threads", "N", "on the CPU (all cores)") \
    X(DEVICE, "--device", "N", "the GPU (0)") \
    X(PLOT, "--plot", "FILE.png", "2D jacobi's speed against its size") \
    X(JSON, "--json", "", "one JSON object on standard output")
/* clang-format on */

typedef enum { OPTIONS(OPTION_ENUMERATOR) } option;

typedef struct request {
    bench_options options;
    bool chosen[WORKLOADS], any_chosen;
    const char *plot;
    int failures;
} request;

static bool set_size(const char *text, grid *size)
{
    int rank;
    size_t sides[3];
    if (!parse_size(text, &rank, sides))
        return false;
    bool fits = (double)sides[0] * (double)sides[1] * (double)sides[2] < INT32_MAX;
    for (int axis = 0; axis < rank; axis++)
        fits = fits && sides[axis] >= 4 && sides[axis] <= 1 << 18;
    *size = (grid){(int64_t)sides[0], (int64_t)sides[1], (int64_t)sides[2]};
    return fits || refuse("expected at least 4 points a side, at most 2^18, and fewer than 2^31 in all");
}

static bool set_option(size_t which, const char *text, void *result)
{
    request *asked = result;
    bench_options *options = &asked->options;
    switch ((option)which) {
    case OPTION_SIZE:
        return set_size(text, &options->size);
    case OPTION_ITERATIONS:
        return parse_int(text, 1, 1000000000, &options->iterations);
    case OPTION_RUNS:
        return parse_int(text, 1, MOST_RUNS, &options->runs);
    case OPTION_ONLY:
        options->cpu = strcmp(text, "cpu") == 0;
        options->gpu = strcmp(text, "gpu") == 0;
        return options->cpu || options->gpu || refuse("expected cpu or gpu");
    case OPTION_ENGINE:
        return parse_engine(text, &options->engine);
    case OPTION_COMPILE:
        options->compiled = strcmp(text, "never") != 0;
        return !options->compiled || strcmp(text, "auto") == 0 || refuse("expected auto or never");
    case OPTION_THREADS:
        return parse_int(text, 1, 1024, &options->threads);
    case OPTION_DEVICE:
        return parse_int(text, 0, 255, &options->device);
    case OPTION_PLOT:
        asked->plot = text;
        return path_has_extension(text, ".png") ? output_probe(text) : refuse("expected a .png file");
    case OPTION_JSON:
        break;
    }
    return true;
}

static bool choose_workload(const char *name, void *result)
{
    request *asked = result;
    bool known = false;
    for (int i = 0; i < WORKLOADS; i++)
        if (strcmp(name, workload_at(i)->name) == 0 ||
            (workload_at(i)->family && strcmp(name, workload_at(i)->family) == 0))
            known = asked->chosen[i] = asked->any_chosen = true;
    return known || refuse("unknown workload \"%.100s\"; see tailloop bench --help", name);
}

static const option_entry ENTRIES[] = {OPTIONS(OPTION_ENTRY)};
static const option_table TABLE = {ENTRIES, COUNT_OF(ENTRIES), set_option, choose_workload};

void help_bench(void)
{
    puts("Usage: tailloop bench [WORKLOAD...] [OPTION...]\n\n"
         "Times every usable engine, also with its plan compiled, beside hand-written baselines, and "
         "verifies\n"
         "each result.\n"
         "Workloads: slabs jacobi cg vcycle cavity stokes three-kernels (which needs a GPU); all by "
         "default.\n"
         "Only by name: lattice, scalars, and additions or one of its rows, such as diffusion+time.\n");
    options_print(&TABLE);
    puts("\nExample:\n  tailloop bench jacobi --size 2048x2048");
}

static bool takes_3d(const bench_workload *work)
{
    for (int i = 0; i < MOST_SIZES; i++)
        if (work->sizes[i].z > 1 || work->additions)
            return true;
    return false;
}

/* What was asked for by name must be possible; the rest is left out if it is not. */
static bool settle(request *asked)
{
    bench_options *options = &asked->options;
    const bool has_gpu = tl_engine_usable(TL_ENGINE_HOST, options->device) == TL_OK;
    if (!has_gpu && (!options->cpu || options->device != 0))
        return refuse("no GPU is usable: %s", tl_error());
    options->gpu = options->gpu && has_gpu;
    if (options->engine != TL_ENGINE_AUTO) {
        const bool on_cpu = options->engine == TL_ENGINE_CPU || options->engine == TL_ENGINE_SERIAL ||
                            (options->engine == TL_ENGINE_FASTEST && !has_gpu);
        if (tl_engine_usable(options->engine, options->device) != TL_OK)
            return refuse("the %s engine cannot run here: %s", tl_engine_name(options->engine), tl_error());
        if (!(on_cpu ? options->cpu : options->gpu))
            return refuse("--only leaves the %s engine out", tl_engine_name(options->engine));
        options->cpu = on_cpu;
        options->gpu = !on_cpu;
    }
    for (int i = 0; i < WORKLOADS; i++) {
        const bool lacks_gpu = workload_at(i)->needs_gpu && !options->gpu,
                   too_deep = options->size.z > 1 && !takes_3d(workload_at(i));
        if (asked->chosen[i] && (lacks_gpu || too_deep))
            return refuse("%s %s", workload_at(i)->name, lacks_gpu ? "needs a GPU" : "takes no 3D size");
        asked->chosen[i] =
            asked->any_chosen ? asked->chosen[i] : !lacks_gpu && !too_deep && !workload_at(i)->family;
    }
    return true;
}

static void find_cpu_name(char *name, size_t size)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256];
    snprintf(name, size, "unknown");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, "model name", 10) == 0 && strstr(line, ": ")) {
            line[strcspn(line, "\n")] = 0;
            snprintf(name, size, "%s", strstr(line, ": ") + 2);
            break;
        }
    if (file)
        fclose(file);
}

static tl_status describe_machine(bench_options *options, bench_machine *machine)
{
    enum { COPY_BYTES = 256 << 20 };
    tl_context *context =
        tl_context_create((tl_options){.engine = TL_ENGINE_CPU, .threads = options->threads});
    tl_context_info info = {0};
    tl_device_info device = {0};
    double seconds[2] = {NAN, NAN};
    tl_status status = tl_context_describe(context, &info);
    tl_context_destroy(context);
    options->threads = info.threads;
    if (status == TL_OK && options->cpu)
        status = time_cpu_copy(COPY_BYTES, options->threads, &seconds[0]);
    if (status == TL_OK && options->gpu && (status = tl_device_describe(options->device, &device)) == TL_OK)
        status = time_gpu_copy(COPY_BYTES, options->device, &seconds[1]);
    *machine = (bench_machine){.threads = info.threads,
                               .vector_bits = info.vector_bits,
                               .free_memory = info.free_memory,
                               .copy_speed = {2.0 * COPY_BYTES / seconds[0], 2.0 * COPY_BYTES / seconds[1]}};
    find_cpu_name(machine->cpu, sizeof machine->cpu);
    snprintf(machine->gpu, sizeof machine->gpu, "%s", device.name);
    return status;
}

/* The variants take turns, so all hold their arrays at once, beside the initial state and three results. */
static tl_status measure_if_it_fits(const bench_workload *work, grid size, request *asked,
                                    const bench_machine *machine, bench_row *rows, int *count)
{
    const double bytes = 8.0 * (double)(points_of(size) * components_of(work)) *
                         (3 + work->array_count * (asked->options.cpu ? 5 : 1));
    if (bytes > (double)machine->free_memory)
        return tl_fail(TL_ERROR_MEMORY, "it needs %.1f GB of memory, and %.1f are free", 1e-9 * bytes,
                       1e-9 * (double)machine->free_memory);
    return measure(work, size, &asked->options, rows, count, &asked->failures);
}

static bool run_all(request *asked, bool json)
{
    static bench_row rows[WORKLOADS * MOST_SIZES * MOST_VARIANTS];
    const bool own_sizes = asked->options.size.x == 0;
    int count = 0;
    bench_machine machine;
    if (describe_machine(&asked->options, &machine) != TL_OK)
        return fail(TL_ERROR_UNAVAILABLE, "%s", tl_error());
    if (!json)
        print_heading(&machine);
    for (int i = 0; i < WORKLOADS; i++)
        for (int k = 0; asked->chosen[i] && k < (own_sizes ? MOST_SIZES : 1) && workload_at(i)->sizes[k].x;
             k++) {
            const grid size = own_sizes ? workload_at(i)->sizes[k] : asked->options.size;
            const int before = count;
            char name[64];
            name_size(size, name);
            const tl_status status = measure_if_it_fits(workload_at(i), size, asked, &machine, rows, &count);
            if (status == TL_ERROR_MEMORY && own_sizes)
                fprintf(stderr, "tailloop: skipped %s at %s: %s\n", workload_at(i)->name, name, tl_error());
            else if (status != TL_OK)
                return fail(status, "%s at %s: %s", workload_at(i)->name, name, tl_error());
            if (!json)
                print_rows(&machine, rows + before, count - before);
        }
    if (asked->plot && !plot_jacobi(asked->plot, rows, count))
        return false;
    if (json)
        print_json(&machine, rows, count);
    for (int i = 0; i < count; i++)
        if (!rows[i].verified) {
            fprintf(stderr, "tailloop: %s gave a wrong result for %s\n", rows[i].variant,
                    rows[i].workload->name);
            asked->failures++;
        }
    return true;
}

int command_bench(int argc, char **argv, bool json)
{
    request asked = {.options = {.runs = 5, .cpu = true, .gpu = true, .compiled = true}};
    if (!options_parse(&TABLE, argc, argv, &asked) || !settle(&asked) || !run_all(&asked, json))
        return failure_report(json);
    return asked.failures > 0 ? STATUS_RUN_FAILED : 0;
}
