/* NVRTC and nvJitLink, which are loaded when first needed, and need neither a card nor a driver. */
#include "tools.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The few calls that are used, so that a build needs no header of either. Each gives 0 for success. */
typedef struct toolkit {
    tl_path folder;
    int (*create)(void **program, const char *text, const char *name, int count, const char *const *headers,
                  const char *const *names);
    int (*compile)(void *program, int count, const char *const *options);
    int (*log_size)(void *program, size_t *size), (*log)(void *program, char *log);
    int (*object_size)(void *program, size_t *size), (*object)(void *program, char *object);
    int (*destroy)(void **program);

    int (*open_link)(void **link, uint32_t count, const char *const *options);
    int (*add_data)(void *link, int kind, const void *data, size_t size, const char *name);
    int (*add_file)(void *link, int kind, const char *path);
    int (*complete)(void *link);
    int (*errors_size)(void *link, size_t *size), (*errors)(void *link, char *log);
    int (*notes_size)(void *link, size_t *size), (*notes)(void *link, char *log);
    int (*code_size)(void *link, size_t *size), (*code)(void *link, char *code);
    int (*close_link)(void **link);
} toolkit;

enum { INPUT_CUBIN = 1, INPUT_LIBRARY = 6, MOST_HEADERS = 128 };

/* The plan, and the library's files that share its link. The limits on registers are those of the build. */
enum { PLAN, FINISH, DRIVER, SCHEDULER, UNITS };
static const char *const unit_names[UNITS] = {"plan.cu", "finish.cu", "driver.cu", "scheduler.cu"};
static const char *const libc_headers[] = {"assert.h", "float.h",  "limits.h", "math.h",   "stdbool.h", "stddef.h",
                                           "stdint.h", "stdio.h", "stdlib.h", "string.h", "inttypes.h"};

/* TL_CUDA_FOLDER and TL_CUDA_MAJOR are those of the build. */
static tl_status find_toolkit(toolkit *tools, tl_key *key)
{
    const char *home = secure_getenv("CUDA_HOME");
    const char *const places[][2] = {{home, "lib64"}, {home, "lib"}, {TL_CUDA_FOLDER, "."}, {"/usr/local/cuda", "lib64"}};
    tl_path library;
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        if (places[i][0] && tl_join_path(&tools->folder, places[i][0], places[i][1]) == TL_OK &&
            tl_join_path(&library, tools->folder.text, "libnvrtc.so." TL_CUDA_MAJOR) == TL_OK &&
            tl_hash_tool(key, library.text))
            return TL_OK;
    return TL_FAIL(TL_ERROR_UNAVAILABLE,
                   "there is no libnvrtc.so." TL_CUDA_MAJOR ": install NVRTC and nvJitLink, or set CUDA_HOME");
}

static tl_status load_library(const toolkit *tools, const char *name, void **library)
{
    tl_path path;
    TL_TRY(tl_join_path(&path, tools->folder.text, name));
    *library = dlopen(path.text, RTLD_NOW);
    return *library ? TL_OK : TL_FAIL(TL_ERROR_UNAVAILABLE, "cannot load %s", dlerror());
}

/* nvJitLink's names carry the version that brought them, and the first of each major version has all these. */
#define LINKER(name) "__nvJitLink" name "_" TL_CUDA_MAJOR "_0"

static tl_status load_toolkit(toolkit *tools)
{
    const struct {
        void *place;
        const char *name;
    } calls[] = {{&tools->create, "nvrtcCreateProgram"},        {&tools->compile, "nvrtcCompileProgram"},
                 {&tools->log_size, "nvrtcGetProgramLogSize"},  {&tools->log, "nvrtcGetProgramLog"},
                 {&tools->object_size, "nvrtcGetCUBINSize"},    {&tools->object, "nvrtcGetCUBIN"},
                 {&tools->destroy, "nvrtcDestroyProgram"},      {&tools->open_link, LINKER("Create")},
                 {&tools->add_data, LINKER("AddData")},         {&tools->add_file, LINKER("AddFile")},
                 {&tools->complete, LINKER("Complete")},        {&tools->close_link, LINKER("Destroy")},
                 {&tools->errors_size, LINKER("GetErrorLogSize")}, {&tools->errors, LINKER("GetErrorLog")},
                 {&tools->notes_size, LINKER("GetInfoLogSize")}, {&tools->notes, LINKER("GetInfoLog")},
                 {&tools->code_size, LINKER("GetLinkedCubinSize")}, {&tools->code, LINKER("GetLinkedCubin")}};
    void *compiler, *linker;
    TL_TRY(load_library(tools, "libnvrtc.so." TL_CUDA_MAJOR, &compiler));
    TL_TRY(load_library(tools, "libnvJitLink.so." TL_CUDA_MAJOR, &linker));
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        void *address = dlsym(calls[i].name[0] == '_' ? linker : compiler, calls[i].name);
        if (!address)
            return TL_FAIL(TL_ERROR_UNAVAILABLE, "the CUDA toolkit in %.600s has no %s", tools->folder.text, calls[i].name);
        memcpy(calls[i].place, &address, sizeof address);
    }
    return TL_OK;
}

static tl_status take(void *from, int (*size)(void *, size_t *), int (*get)(void *, char *), tl_blob *blob)
{
    blob->size = 0;
    size(from, &blob->size);
    if (!(blob->bytes = tl_zeroed(blob->size + 1, 1)))
        return TL_ERROR_MEMORY;
    if (blob->size)
        get(from, blob->bytes);
    return TL_OK;
}

static tl_status use_log(const char *tool, bool failed, tl_blob *messages, tl_text *log)
{
    const tl_status status = failed ? tl_fail_with_log(tool, messages->bytes) : TL_OK;
    if (log)
        tl_put_all(log, messages->bytes, strlen(messages->bytes));
    free(messages->bytes);
    return status;
}

typedef struct build {
    toolkit tools;
    const tl_sources *sources;
    tl_cuda_target target;
    char architecture[32];
    tl_text *log;
    tl_blob objects[UNITS];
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
        names[count] = job->sources->items[i].name, texts[count] = job->sources->items[i].text.characters.items;
    for (int i = 0; i < count; i++)
        text = strcmp(names[i], name) == 0 ? texts[i] : text;
    return job->tools.create(program, text, name, count, texts, names) == 0
               ? TL_OK
               : TL_FAIL(TL_ERROR_MEMORY, "NVRTC could not take the program");
}

static tl_status compile_unit(build *job, int unit)
{
    const toolkit *tools = &job->tools;
    char includes[PATH_MAX + 16];
    snprintf(includes, sizeof includes, "-I%s/../include", tools->folder.text);
    const char *options[] = {job->architecture, "-std=c++17", "-rdc=true", "-fmad=false", "-prec-div=true",
                             "-prec-sqrt=true", "-ftz=false", "-Xptxas=-v", includes,
                             "-D_CG_LIMIT_INCLUDED_DEPENDENCIES",
                             job->target.has_cdp ? "-DTL_WITH_CDP" : "-DTL_WITHOUT_CDP",
                             unit == FINISH ? "-Xptxas=--device-function-maxrregcount=40"
                                            : "-Xptxas=--device-function-maxrregcount=128"};
    void *program;
    tl_blob messages;
    TL_TRY(open_program(job, unit_names[unit], &program));
    const bool failed = tools->compile(program, (int)(sizeof options / sizeof *options), options) != 0;
    tl_status status = take(program, tools->log_size, tools->log, &messages);
    if (status == TL_OK)
        status = use_log("NVRTC", failed, &messages, job->log);
    if (status == TL_OK)
        status = take(program, tools->object_size, tools->object, &job->objects[unit]);
    tools->destroy(&program);
    return status;
}

static int unit_count(const build *job)
{
    return job->target.has_cdp ? UNITS : SCHEDULER;
}

static tl_status link_units(const build *job, tl_blob *cubin)
{
    const toolkit *tools = &job->tools;
    tl_path runtime;
    tl_blob messages;
    void *link;
    TL_TRY(tl_join_path(&runtime, tools->folder.text, "libcudadevrt.a"));
    if (tools->open_link(&link, 3, (const char *[]){job->architecture, "-verbose", "-no-cache"}) != 0)
        return TL_FAIL(TL_ERROR_UNSUPPORTED, "nvJitLink does not take %s", job->architecture);
    bool failed = false;
    for (int unit = 0; !failed && unit < unit_count(job); unit++)
        failed = tools->add_data(link, INPUT_CUBIN, job->objects[unit].bytes, job->objects[unit].size, unit_names[unit]);
    failed = failed || tools->add_file(link, INPUT_LIBRARY, runtime.text) || tools->complete(link);
    tl_status status = failed ? take(link, tools->errors_size, tools->errors, &messages)
                              : take(link, tools->notes_size, tools->notes, &messages);
    if (status == TL_OK)
        status = use_log("nvJitLink", failed, &messages, job->log);
    if (status == TL_OK)
        status = take(link, tools->code_size, tools->code, cubin);
    tools->close_link(&link);
    return status;
}

/* The library's units are the same for every plan, so they have entries of their own. */
static tl_status fetch_unit(build *job, int unit, tl_key key)
{
    tl_cached entry;
    tl_hash_text(&key, unit_names[unit]);
    TL_TRY(tl_find_cached(key, &entry));
    job->objects[unit] = entry.content;
    if (entry.content.bytes)
        return TL_OK;
    TL_TRY(compile_unit(job, unit));
    entry.content = job->objects[unit];
    return tl_store_cached(&entry);
}

static tl_status build_all(build *job, const tl_key *library, tl_blob *cubin)
{
    tl_status status = load_toolkit(&job->tools);
    for (int unit = 0; status == TL_OK && unit < unit_count(job); unit++)
        status = library && unit != PLAN ? fetch_unit(job, unit, *library) : compile_unit(job, unit);
    if (status == TL_OK)
        status = link_units(job, cubin);
    for (int unit = 0; unit < UNITS; unit++)
        free(job->objects[unit].bytes);
    return status;
}

static tl_status open_build(build *job, const tl_sources *sources, tl_cuda_target target, tl_key *key)
{
    *job = (build){.sources = sources, .target = target};
    snprintf(job->architecture, sizeof job->architecture, "-arch=sm_%d", target.architecture);
    tl_hash_text(key, job->architecture);
    tl_hash(key, &target.has_cdp, sizeof target.has_cdp);
    return find_toolkit(&job->tools, key);
}

tl_status tl_build_cuda(const tl_sources *sources, tl_cuda_target target, tl_blob *cubin, tl_text *log)
{
    build job;
    TL_TRY(open_build(&job, sources, target, &(tl_key){0}));
    job.log = log;
    return build_all(&job, NULL, cubin);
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
    TL_TRY(build_all(&job, &library, cubin));
    entry.content = *cubin;
    return tl_store_cached(&entry);
}
