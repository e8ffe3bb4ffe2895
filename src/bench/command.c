/* `tailloop bench`: its options, and the order of its work. */
#include "bench.h"

#include "report.h"

#include "files/output.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const bench_workload *const workloads[] = {&slabs_workload,  &jacobi_workload,
                                                  &cg_workload,     &vcycle_workload,
                                                  &cavity_workload, &three_kernels_workload};
enum { WORKLOADS = sizeof workloads / sizeof(void *) };

static const char help[] =
    "usage: tailloop bench [WORKLOAD...] [OPTION...]\n\n"
    "Times every usable engine beside hand-written baselines, and verifies each result.\n"
    "Workloads: slabs jacobi cg vcycle cavity three-kernels (which needs a GPU); all by default.\n\n"
    "  --size NXxNY[xNZ]  one size, instead of each workload's own; only jacobi and vcycle take 3D\n"
    "  --iterations N     in a run, rounded up to whole checks\n"
    "  --runs N           timed runs of each variant, after one to warm up (5)\n"
    "  --only cpu|gpu     leave the other side's variants out\n"
    "  --engine NAME      that engine alone beside the baselines, so that another's fault cannot end the "
    "run\n"
    "  --threads N        on the CPU (all cores)\n"
    "  --device N         the GPU (0)\n"
    "  --plot FILE.png    2D jacobi's speed against its size\n"
    "  --json             one JSON object on standard output\n\n"
    "Example: tailloop bench jacobi --size 2048x2048";

typedef struct request {
    bench_options options;
    bool chosen[WORKLOADS], any_chosen;
    const char *plot;
    int failures;
} request;

/* Reads a whole number, and leaves `text` after it. */
static bool read_whole(const char **text, int64_t least, int64_t most, int64_t *value)
{
    char *end;
    *value = strtoll(*text, &end, 10);
    const bool read = end != *text;
    *text = end;
    return read && *value >= least && *value <= most;
}

static bool read_size(const char *text, grid *size, failure *error)
{
    int64_t *sides[] = {&size->x, &size->y, &size->z};
    int count = 0;
    size->z = 1;
    while (count < 3 && read_whole(&text, 4, 1 << 18, sides[count++])) {
        if (*text == 0 && count > 1 && points_of(*size) < INT32_MAX)
            return true;
        if (*text++ != 'x')
            break;
    }
    return fail(error, FAILURE_INPUT,
                "--size needs NXxNY or NXxNYxNZ, with at least 4 points a side and fewer than 2^31 in all");
}

static bool read_option(const char *name, const char *text, request *asked, failure *error)
{
    bench_options *options = &asked->options;
    const struct {
        const char *name;
        int64_t least, most;
        int *value;
    } numbers[] = {{"--iterations", 1, 1000000000, &options->iterations},
                   {"--runs", 1, MOST_RUNS, &options->runs},
                   {"--threads", 1, 1024, &options->threads},
                   {"--device", 0, 255, &options->device}};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        int64_t value;
        if (strcmp(name, numbers[i].name) != 0)
            continue;
        if (!read_whole(&text, numbers[i].least, numbers[i].most, &value) || *text)
            return fail(error, FAILURE_INPUT, "%s needs a whole number from %lld to %lld", name,
                        (long long)numbers[i].least, (long long)numbers[i].most);
        *numbers[i].value = (int)value;
        return true;
    }
    if (strcmp(name, "--size") == 0)
        return read_size(text, &options->size, error);
    if (strcmp(name, "--only") == 0) {
        options->cpu = strcmp(text, "cpu") == 0;
        options->gpu = strcmp(text, "gpu") == 0;
        return options->cpu || options->gpu || fail(error, FAILURE_INPUT, "--only needs cpu or gpu");
    }
    if (strcmp(name, "--engine") == 0)
        return tl_engine_from_name(text, &options->engine) == TL_OK ||
               fail(error, FAILURE_INPUT, "%s", tl_error());
    if (strcmp(name, "--plot") != 0)
        return fail(error, FAILURE_INPUT, "unknown option %.100s; see tailloop bench --help", name);
    asked->plot = text;
    const char *extension = strrchr(text, '.');
    return extension && strcmp(extension, ".png") == 0
               ? output_probe(text, error)
               : fail(error, FAILURE_INPUT, "--plot needs a .png file");
}

static bool read_arguments(int argc, char **argv, request *asked, failure *error)
{
    for (int i = 1; i < argc; i++) {
        char *equals = strchr(argv[i], '=');
        if (strcmp(argv[i], "--json") == 0)
            continue;
        if (argv[i][0] == '-') {
            const char *name = argv[i];
            if (equals)
                *equals = 0;
            if (!read_option(name, equals ? equals + 1 : i + 1 < argc ? argv[++i] : "", asked, error))
                return false;
            continue;
        }
        int found = 0;
        while (found < WORKLOADS && strcmp(argv[i], workloads[found]->name) != 0)
            found++;
        if (found == WORKLOADS)
            return fail(error, FAILURE_INPUT, "unknown workload \"%.100s\"; see tailloop bench --help",
                        argv[i]);
        asked->chosen[found] = asked->any_chosen = true;
    }
    return true;
}

static bool takes_3d(const bench_workload *work)
{
    for (int i = 0; i < MOST_SIZES; i++)
        if (work->sizes[i].z > 1)
            return true;
    return false;
}

/* What was asked for by name must be possible; the rest is left out if it is not. */
static bool settle(request *asked, failure *error)
{
    bench_options *options = &asked->options;
    const bool has_gpu = tl_engine_usable(TL_ENGINE_HOST, options->device) == TL_OK;
    if (!has_gpu && (!options->cpu || options->device != 0))
        return fail(error, FAILURE_INPUT, "no GPU is usable: %s", tl_error());
    options->gpu = options->gpu && has_gpu;
    if (options->engine != TL_ENGINE_AUTO) {
        const bool on_cpu = options->engine == TL_ENGINE_CPU || options->engine == TL_ENGINE_SERIAL;
        if (tl_engine_usable(options->engine, options->device) != TL_OK)
            return fail(error, FAILURE_INPUT, "the %s engine cannot run here: %s",
                        tl_engine_name(options->engine), tl_error());
        if (!(on_cpu ? options->cpu : options->gpu))
            return fail(error, FAILURE_INPUT, "--only leaves the %s engine out",
                        tl_engine_name(options->engine));
        options->cpu = on_cpu;
        options->gpu = !on_cpu;
    }
    for (int i = 0; i < WORKLOADS; i++) {
        const bool lacks_gpu = workloads[i]->needs_gpu && !options->gpu,
                   too_deep = options->size.z > 1 && !takes_3d(workloads[i]);
        if (asked->chosen[i] && (lacks_gpu || too_deep))
            return fail(error, FAILURE_INPUT, "%s %s", workloads[i]->name,
                        lacks_gpu ? "needs a GPU" : "takes no 3D size");
        asked->chosen[i] = asked->any_chosen ? asked->chosen[i] : !lacks_gpu && !too_deep;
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
    const double bytes =
        8.0 * (double)points_of(size) * (3 + work->array_count * (asked->options.cpu ? 4 : 1));
    if (bytes > (double)machine->free_memory)
        return tl_fail(TL_ERROR_MEMORY, "it needs %.1f GB of memory, and %.1f are free", 1e-9 * bytes,
                       1e-9 * (double)machine->free_memory);
    return measure(work, size, &asked->options, rows, count, &asked->failures);
}

static bool run_all(request *asked, bool json, failure *error)
{
    static bench_row rows[WORKLOADS * MOST_SIZES * MOST_VARIANTS];
    const bool own_sizes = asked->options.size.x == 0;
    int count = 0;
    bench_machine machine;
    if (describe_machine(&asked->options, &machine) != TL_OK)
        return fail(error, FAILURE_RUN, "%s", tl_error());
    if (!json)
        print_heading(&machine);
    for (int i = 0; i < WORKLOADS; i++)
        for (int k = 0; asked->chosen[i] && k < (own_sizes ? MOST_SIZES : 1) && workloads[i]->sizes[k].x;
             k++) {
            const grid size = own_sizes ? workloads[i]->sizes[k] : asked->options.size;
            const int before = count;
            char name[64];
            name_size(size, name);
            const tl_status status = measure_if_it_fits(workloads[i], size, asked, &machine, rows, &count);
            if (status == TL_ERROR_MEMORY && own_sizes)
                fprintf(stderr, "tailloop: skipped %s at %s: %s\n", workloads[i]->name, name, tl_error());
            else if (status != TL_OK)
                return fail(error, status == TL_ERROR_ARGUMENT ? FAILURE_INPUT : FAILURE_RUN, "%s at %s: %s",
                            workloads[i]->name, name, tl_error());
            if (!json)
                print_rows(&machine, rows + before, count - before);
        }
    if (asked->plot && !plot_jacobi(asked->plot, rows, count, error))
        return false;
    if (json)
        print_json(&machine, rows, count);
    if (asked->failures > 0)
        error->kind = FAILURE_RUN;
    for (int i = 0; i < count; i++)
        if (!rows[i].verified) {
            fprintf(stderr, "tailloop: %s gave a wrong result for %s\n", rows[i].variant,
                    rows[i].workload->name);
            error->kind = FAILURE_RUN;
        }
    return true;
}

int tl_bench_command(int argc, char **argv)
{
    request asked = {.options = {.runs = 5, .cpu = true, .gpu = true}};
    failure error = {0};
    bool json = false;
    for (int i = 1; i < argc; i++) {
        json = json || strcmp(argv[i], "--json") == 0;
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return puts(help) < 0;
    }
    if (!read_arguments(argc, argv, &asked, &error) || !settle(&asked, &error) ||
        !run_all(&asked, json, &error))
        return failure_report(&error, json);
    return (int)error.kind;
}
