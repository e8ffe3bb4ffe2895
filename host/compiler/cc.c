/* The system's C compiler, started without a shell. */
#include "tools.h"

#include "common/cores.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The arithmetic is that of TailloopFunctions.cmake, in flags that gcc and clang both take. */
#define FLAGS                                                                                           \
    "-std=gnu17 -D_GNU_SOURCE -O3 -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math " \
    "-fno-tree-slp-vectorize -fno-strict-aliasing -falign-loops=64 -fPIC -fvisibility=hidden -pipe "    \
    "-Werror=implicit-function-declaration"

enum { MOST_WORDS = 96, FILE_WORDS = TL_MOST_PARTS + 10, TASKS_IN_A_PART = 12 };

typedef struct command {
    char text[2048];
    char *words[MOST_WORDS + FILE_WORDS];
    int count;
    tl_path program;
} command;

static const char *flags_for(int vector_bits)
{
    return vector_bits == 512   ? "-mavx512f -mavx512vl -mavx512dq -mavx512bw -mfma -mprefer-vector-width=512"
           : vector_bits == 256 ? "-mavx2 -mfma"
                                : "";
}

static bool find_program(const char *name, tl_path *program, tl_key *key)
{
    const char *path = getenv("PATH"), *folders = path ? path : "/usr/bin:/bin";
    for (size_t length;; folders += length + 1) {
        length = strcspn(folders, ":");
        if (strchr(name, '/') || length == 0)
            snprintf(program->text, sizeof program->text, "%s", name);
        else
            snprintf(program->text, sizeof program->text, "%.*s/%s", (int)length, folders, name);
        if (access(program->text, X_OK) == 0 && tl_hash_tool(key, program->text))
            return true;
        if (!folders[length])
            return false;
    }
}

/* CC may hold several words, as in "ccache gcc". */
static tl_status prepare_command(command *line, int vector_bits, tl_key *key)
{
    const char *compiler = secure_getenv("CC");
    char *rest;
    compiler = compiler && compiler[strspn(compiler, " \t")] ? compiler : "cc";
    const int length =
        snprintf(line->text, sizeof line->text, "%s " FLAGS " %s", compiler, flags_for(vector_bits));
    tl_hash_text(key, line->text);
    line->count = 0;
    for (char *word = strtok_r(line->text, " \t", &rest); word && line->count < MOST_WORDS;
         word = strtok_r(NULL, " \t", &rest))
        line->words[line->count++] = word;
    if (length >= (int)sizeof line->text || line->count == 0 || line->count == MOST_WORDS)
        return TL_FAIL(TL_ERROR_UNAVAILABLE, "the C compiler's command in CC is too long");
    if (!find_program(line->words[0], &line->program, key))
        return TL_FAIL(TL_ERROR_UNAVAILABLE,
                       "there is no C compiler \"%.200s\": install one, or name it in CC", line->words[0]);
    return TL_OK;
}

/* It gets a process group, so that its own children can be ended with it. */
static int spawn(const command *line, const char *log, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_APPEND, 0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    const int error = posix_spawn(child, line->program.text, &files, &attributes, line->words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

/* A program that ignores SIGCHLD gets no exit status. The output then tells whether it worked. */
static tl_status await_compiler(pid_t child, tl_status so_far, const char *log, const tl_request *request)
{
    int outcome = 0;
    while (waitpid(child, &outcome, WNOHANG) == 0) {
        if (so_far != TL_OK || (request->stop && request->stop(request->caller))) {
            kill(-child, SIGKILL);
            waitpid(child, NULL, 0);
            return so_far ? so_far : TL_FAIL(TL_PENDING, "the run was stopped while the C compiler worked");
        }
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
    if (so_far != TL_OK || outcome == 0)
        return so_far;
    tl_blob messages;
    TL_TRY(tl_read_file(log, &messages));
    const tl_status status = tl_fail_with_log("the C compiler", messages.bytes);
    free(messages.bytes);
    return status;
}

static tl_status start_compiler(command *line, char *const files[FILE_WORDS], const char *log, pid_t *child)
{
    memcpy(line->words + line->count, files, FILE_WORDS * sizeof *files);
    return (errno = spawn(line, log, child)) == 0 ? TL_OK
                                                  : tl_cannot("start the C compiler", line->program.text);
}

int tl_count_parts(int32_t tasks)
{
    return (int)tl_least(tl_least(1 + tasks / TASKS_IN_A_PART, tl_usable_cores()), TL_MOST_PARTS);
}

static tl_status build_in(char *folder, command *line, const tl_sources *sources, int parts,
                          const tl_request *request, tl_blob *code)
{
    tl_path input, output, log, objects[TL_MOST_PARTS];
    pid_t children[TL_MOST_PARTS];
    TL_TRY(tl_join_path(&input, folder, sources->items[0].name));
    TL_TRY(tl_join_path(&output, folder, "code.so"));
    TL_TRY(tl_join_path(&log, folder, "log"));
    TL_TRY(tl_write_sources(sources, folder));
    char *link[FILE_WORDS] = {"-shared", "-Wl,-z,defs", "-o", output.text}, which[32], of[32];
    tl_status status = TL_OK;
    int started = 0;
    for (; status == TL_OK && started < parts; started += status == TL_OK) {
        snprintf(which, sizeof which, "-DTL_PART=%d", started);
        snprintf(of, sizeof of, "-DTL_PARTS=%d", parts);
        char *object = link[4 + started] = objects[started].text;
        status = tl_join_path(&objects[started], folder, (char[]){(char)('0' + started), '.', 'o', 0});
        if (status == TL_OK)
            status = start_compiler(
                line, (char *[FILE_WORDS]){which, of, "-isystem", folder, "-c", "-o", object, input.text},
                log.text, &children[started]);
    }
    for (int part = 0; part < started; part++)
        status = await_compiler(children[part], status, log.text, request);
    TL_TRY(status);
    link[4 + parts] = "-lm";
    TL_TRY(start_compiler(line, link, log.text, &children[0]));
    TL_TRY(await_compiler(children[0], TL_OK, log.text, request));
    if (tl_read_file(output.text, code) != TL_OK)
        return TL_FAIL(TL_ERROR_UNAVAILABLE, "the C compiler \"%.200s\" wrote nothing", line->words[0]);
    return TL_OK;
}

tl_status tl_load_c(const tl_sources *sources, int32_t tasks, int vector_bits, tl_request *request,
                    void **library)
{
    command line;
    tl_key key = {0};
    tl_cached entry;
    TL_TRY(prepare_command(&line, vector_bits, &key));
    tl_hash_sources(&key, sources);
    TL_TRY(tl_find_cached(key, &entry));
    tl_status status = TL_OK;
    request->was_damaged = entry.was_damaged;
    request->built = !entry.content.bytes && request->may_build;
    if (request->built) {
        tl_path workshop;
        TL_TRY(tl_open_workshop(&workshop));
        status = build_in(workshop.text, &line, sources, tl_count_parts(tasks), request, &entry.content);
        tl_remove_tree(workshop.text);
        status = status == TL_OK ? tl_store_cached(&entry) : status;
    }
    if (status == TL_OK && entry.content.bytes && !(*library = dlopen(entry.path.text, RTLD_NOW)))
        status = tl_fail(TL_ERROR_UNAVAILABLE, "cannot load compiled code: %s", dlerror());
    free(entry.content.bytes);
    return status;
}

/* An indented line quotes the source. A note inside one of the library's files only traces its macros. */
tl_status tl_fail_with_log(const char *compiler, const char *log)
{
    char kept[900] = "";
    const char *line = strstr(log, "error");
    for (line = line ? line : log; line > log && line[-1] != '\n';)
        line--;
    for (size_t length; *line; line += length + (line[length] == '\n')) {
        length = strcspn(line, "\n");
        const bool traces = memmem(line, length, "/tailloop/", 10) && !memmem(line, length, "error", 5);
        if (length > 0 && *line != ' ' && !traces)
            snprintf(kept + strlen(kept), sizeof kept - strlen(kept), "%s%.*s", *kept ? "; " : "",
                     (int)length, line);
    }
    return TL_FAIL(TL_ERROR_STEP, "%s failed: %s", compiler, *kept ? kept : "it gave no message");
}
