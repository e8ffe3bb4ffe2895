/* probe [NAME...]  runs the named probes, or all, and prints a Markdown table of what they found. */
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "probe.h"

enum { MOST_PROBES = 64, SECONDS_EACH = 45, SKIPPED = 77 };

typedef struct probe {
    const char *name, *claim;
    probe_kind kind;
    void (*run)(void);
} probe;

static probe probes[MOST_PROBES];
static int probe_count;

void probe_register(const char *name, probe_kind kind, const char *claim, void (*run)(void))
{
    if (probe_count == MOST_PROBES)
        probe_fail("too many probes");
    probes[probe_count++] = (probe){name, claim, kind, run};
}

static void say(const char *format, va_list arguments)
{
    vprintf(format, arguments);
    printf(". ");
    fflush(stdout);
}

void probe_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void probe_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void probe_skip(const char *reason)
{
    probe_say("%s", reason);
    _exit(SKIPPED);
}

double probe_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The parent never starts CUDA, so each child gets a fresh context, and a fault or a hang ends with it. */
static int run_in_child(const probe *chosen)
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        alarm(SECONDS_EACH);
        probe_find_device();
        chosen->run();
        _exit(EXIT_SUCCESS);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        probe_fail("cannot run a child process");
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    if (WTERMSIG(status) == SIGALRM)
        probe_say("Still running after %d s", SECONDS_EACH);
    else
        probe_say("Killed by signal %d", WTERMSIG(status));
    return EXIT_FAILURE;
}

static bool wanted(const probe *candidate, int count, char **names)
{
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], candidate->name) == 0)
            return true;
    return count == 0;
}

int main(int argc, char **argv)
{
    int chosen = 0, skipped = 0, broken = 0;
    puts("| Probe | Claim or question | Findings | Verdict |\n|---|---|---|---|");
    for (const probe *each = probes; each < probes + probe_count; each++) {
        if (!wanted(each, argc - 1, argv + 1))
            continue;
        printf("| %s | %s | ", each->name, each->claim);
        const int status = run_in_child(each);
        const char *verdict = status == EXIT_SUCCESS ? "answered" : "no full answer";
        if (status == SKIPPED) {
            verdict = "skipped";
            skipped++;
        } else if (each->kind == PROBE_ASSUMPTION) {
            verdict = status == EXIT_SUCCESS ? "holds" : "**BROKEN**";
            broken += status != EXIT_SUCCESS;
        }
        printf("| %s |\n", verdict);
        chosen++;
    }
    if (chosen == 0 || chosen < argc - 1) {
        fputs("probe: no probe has one of those names\n", stderr);
        return 2;
    }
    return broken > 0 ? EXIT_FAILURE : skipped == chosen ? SKIPPED : EXIT_SUCCESS;
}
