#include "bench/bench.h"
#include "commands.h"
#include "files/failure.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <tailloop/tailloop.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv, bool json);
    void (*help)(void);
} COMMANDS[] = {
    {"solve", command_solve, help_solve},
    {"plan", command_plan, help_plan},
    {"info", command_info, help_info},
#ifdef TAILLOOP_HAVE_BENCH
    {"bench", command_bench, help_bench},
#endif
};

static bool has_word(int argc, char **argv, const char *word)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], word) == 0)
            return true;
    return false;
}

static int dispatch(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    bool json = has_word(argc, argv, "--json");
    bool help = has_word(argc, argv, "--help") || has_word(argc, argv, "-h");
    for (size_t i = 0; i < sizeof COMMANDS / sizeof *COMMANDS; i++) {
        if (strcmp(name, COMMANDS[i].name) != 0)
            continue;
        if (!help)
            return COMMANDS[i].run(argc - 1, argv + 1, json);
        COMMANDS[i].help();
        return STATUS_DONE;
    }
    if (strcmp(name, "bench") == 0) {
        fail(TL_ERROR_UNAVAILABLE, "this build has no benchmark, because its baselines need OpenMP");
        return failure_report(json);
    }
    if (help || strcmp(name, "help") == 0) {
        help_main();
        return STATUS_DONE;
    }
    if (strcmp(name, "--version") == 0) {
        printf("tailloop %s\n", tl_version());
        return STATUS_DONE;
    }
    if (name[0] == '\0' || name[0] == '-')
        refuse("start with a command: solve, plan, bench or info; see tailloop --help");
    else
        refuse("unknown command \"%.100s\"; there are solve, plan, bench and info", name);
    return failure_report(json);
}

int main(int argc, char **argv)
{
    /* A limit on file size then fails the write, as a full disk does, instead of killing the process. */
    signal(SIGXFSZ, SIG_IGN);
    int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fail(TL_ERROR_UNAVAILABLE, "cannot write to standard output: %s", strerror(errno));
    int failed = failure_report(false);
    /* A hang-up takes the terminal away, and the status must still say that the solve was interrupted. */
    return status == STATUS_INTERRUPTED ? status : failed;
}
