/* Building the generated CUDA: the plan, in one part or several, and the library's files that share its link.
 */
#include "toolkit.h"
#include "tools.h"

#include "common/cores.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_HEADERS = 128, MOST_UNITS = TL_MOST_PARTS + 3 };

static const char *const libc_headers[] = {"assert.h", "float.h",   "inttypes.h", "limits.h",
                                           "math.h",   "stdbool.h", "stddef.h",   "stdint.h",
                                           "stdio.h",  "stdlib.h",  "string.h"};

typedef struct unit {
    const char *name;
    int part, most_registers; /* of its functions, as in the library's own build */
    tl_blob object, log;
    tl_failure failure;
} unit;

typedef struct build {
    tl_toolkit tools;
    const tl_sources *sources;
    tl_cuda_target target;
    char architecture[32];
    const tl_key *shared_key; /* if the library's units are to come from the cache */
    int parts, count;
    atomic_int next;
    unit units[MOST_UNITS];
} build;

static tl_status open_program(const build *job, const char *name, void **program)
{
    const char *names[MOST_HEADERS], *texts[MOST_HEADERS], *text = NULL;
    int count = 0;
    for (const tl_source *file = tl_library_files; file->name; file++, count++)
        names[count] = file->name, texts[count] = file->text;
    for (size_t i = 0; i < sizeof libc_headers / sizeof *libc_headers; i++, count++)
        names[count] = libc_headers[i], texts[count] = "#include <compiled/libc.h>\n";
    if (count + job->sources->count > MOST_HEADERS)
        return TL_FAIL(TL_ERROR_UNSUPPORTED, "its steps come from too many files");
    for (int32_t i = 0; i < job->sources->count; i++, count++)
        names[count] = job->sources->items[i].name,
        texts[count] = job->sources->items[i].text.characters.items;
    for (int i = 0; i < count; i++)
        text = strcmp(names[i], name) == 0 ? texts[i] : text;
    return job->tools.create(program, text, name, count, texts, names) == 0
               ? TL_OK
               : TL_FAIL(TL_ERROR_MEMORY, "NVRTC could not take the program");
}

static tl_status compile_unit(const build *job, unit *own)
{
    const tl_toolkit *tools = &job->tools;
    char includes[PATH_MAX + 16], registers[64], part[32], parts[32];
    snprintf(includes, sizeof includes, "-I%s/../include", tools->folder.text);
    snprintf(registers, sizeof registers, "-Xptxas=--device-function-maxrregcount=%d", own->most_registers);
    snprintf(part, sizeof part, "-DTL_PART=%d", own->part);
    snprintf(parts, sizeof parts, "-DTL_PARTS=%d", job->parts);
    const char *options[] = {
        job->architecture,
        "-std=c++17",
        "-rdc=true",
        "-fmad=false",
        "-prec-div=true",
        "-prec-sqrt=true",
        "-ftz=false",
        "-Xptxas=-v",
        includes,
        registers,
        part,
        parts,
        "-D_CG_LIMIT_INCLUDED_DEPENDENCIES",
        job->target.has_cdp ? "-DTL_WITH_CDP" : "-DTL_WITHOUT_CDP",
#if CUDART_VERSION >= 12090
        "--no-cache" /* the driver's own, from which no figures would come */
#endif
    };
    void *program;
    TL_TRY(open_program(job, own->name, &program));
    const bool failed = tools->compile(program, (int)(sizeof options / sizeof *options), options) != 0;
    tl_status status = tl_take_output(program, tools->log_size, tools->log, &own->log);
    if (status == TL_OK)
        status = failed ? tl_fail_with_log("NVRTC", own->log.bytes)
                        : tl_take_output(program, tools->object_size, tools->object, &own->object);
    tools->destroy(&program);
    return status;
}

/* The library's units are the same for every plan, so they have entries of their own. */
static tl_status fetch_unit(const build *job, unit *own)
{
    if (!job->shared_key || own < job->units + job->parts)
        return compile_unit(job, own);
    tl_key key = *job->shared_key;
    tl_cached entry;
    tl_hash_text(&key, own->name);
    TL_TRY(tl_find_cached(key, &entry));
    own->object = entry.content;
    if (entry.content.bytes)
        return TL_OK;
    TL_TRY(compile_unit(job, own));
    entry.content = own->object;
    return tl_store_cached(&entry);
}

static void *take_units(void *argument)
{
    build *job = argument;
    for (int next; (next = atomic_fetch_add(&job->next, 1)) < job->count;)
        tl_keep_failure(&job->units[next].failure, fetch_unit(job, &job->units[next]));
    return NULL;
}

static tl_status compile_units(build *job)
{
    const int threads = tl_usable_cores();
    job->parts = tl_count_parts(job->target.tasks);
    while (job->count < job->parts) {
        job->units[job->count] = (unit){"plan.cu", .part = job->count, .most_registers = 128};
        job->count++;
    }
    if (job->target.has_cdp)
        job->units[job->count++] = (unit){"scheduler.cu", .most_registers = 128};
    job->units[job->count++] = (unit){"driver.cu", .most_registers = 128};
    job->units[job->count++] = (unit){"finish.cu", .most_registers = 40};
    pthread_t helpers[MOST_UNITS];
    int started = 0;
    while (started + 1 < tl_least(threads, job->count) &&
           pthread_create(&helpers[started], NULL, take_units, job) == 0)
        started++;
    take_units(job);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    for (int i = 0; i < job->count; i++)
        TL_TRY(tl_raise_failure(&job->units[i].failure));
    return TL_OK;
}

static tl_status link_units(const build *job, tl_blob *cubin, tl_blob *log)
{
    const tl_toolkit *tools = &job->tools;
    tl_path runtime;
    void *link;
    TL_TRY(tl_join_path(&runtime, tools->folder.text, "libcudadevrt.a"));
    if (tools->open_link(&link, 2, (const char *[]){job->architecture, "-verbose"}) != 0)
        return TL_FAIL(TL_ERROR_UNSUPPORTED, "nvJitLink does not take %s", job->architecture);
    bool failed = false;
    for (const unit *own = job->units; !failed && own < job->units + job->count; own++) {
        char name[64];
        snprintf(name, sizeof name, "%d-%s", own->part, own->name);
        failed = tools->add_data(link, TL_LINK_CUBIN, own->object.bytes, own->object.size, name);
    }
    failed = failed || tools->add_file(link, TL_LINK_LIBRARY, runtime.text) || tools->complete(link);
    tl_status status = failed ? tl_take_output(link, tools->errors_size, tools->errors, log)
                              : tl_take_output(link, tools->notes_size, tools->notes, log);
    if (status == TL_OK)
        status = failed ? tl_fail_with_log("nvJitLink", log->bytes)
                        : tl_take_output(link, tools->code_size, tools->code, cubin);
    tools->close_link(&link);
    return status;
}

static void hand_over(tl_blob *messages, tl_text *log)
{
    if (log && messages->bytes)
        tl_put_all(log, messages->bytes, strlen(messages->bytes));
    free(messages->bytes);
}

static tl_status build_all(build *job, tl_blob *cubin, tl_text *log)
{
    tl_blob messages = {0};
    TL_TRY(tl_load_toolkit(&job->tools));
    tl_status status = compile_units(job);
    if (status == TL_OK)
        status = link_units(job, cubin, &messages);
    for (int i = 0; i < job->count; i++) {
        free(job->units[i].object.bytes);
        hand_over(&job->units[i].log, log);
    }
    hand_over(&messages, log);
    return status;
}

static tl_status open_build(build *job, const tl_sources *sources, tl_cuda_target target, tl_key *key)
{
    *job = (build){.sources = sources, .target = target};
    snprintf(job->architecture, sizeof job->architecture, "-arch=sm_%d", target.architecture);
    tl_hash_text(key, job->architecture);
    tl_hash(key, &target.has_cdp, sizeof target.has_cdp);
    return tl_find_toolkit(&job->tools, key);
}

tl_status tl_build_cuda(const tl_sources *sources, tl_cuda_target target, tl_blob *cubin, tl_text *log)
{
    build job;
    TL_TRY(open_build(&job, sources, target, &(tl_key){0}));
    return build_all(&job, cubin, log);
}

tl_status tl_fetch_cuda(const tl_sources *sources, tl_cuda_target target, tl_request *request, tl_blob *cubin)
{
    build job;
    tl_key library = {0};
    tl_cached entry;
    TL_TRY(open_build(&job, sources, target, &library));
    tl_hash_sources(&library, &(tl_sources){0});
    tl_key key = library;
    tl_hash_sources(&key, sources);
    TL_TRY(tl_find_cached(key, &entry));
    *cubin = entry.content;
    request->was_damaged = entry.was_damaged;
    request->built = !cubin->bytes && request->may_build;
    if (!request->built)
        return TL_OK;
    job.shared_key = &library;
    TL_TRY(build_all(&job, cubin, NULL));
    entry.content = *cubin;
    return tl_store_cached(&entry);
}
