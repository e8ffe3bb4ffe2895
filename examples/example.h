/* What the examples share: their command line, and leaving on an error. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tailloop/tailloop.h>

/* The exit status for an engine that this machine lacks. CTest shows it as a skip. */
enum { UNAVAILABLE = 77 };

static inline void check(tl_status status)
{
    if (status == TL_OK)
        return;
    fprintf(stderr, "%s\n", tl_error());
    exit(status == TL_ERROR_UNAVAILABLE ? UNAVAILABLE : EXIT_FAILURE);
}

static tl_compile compile_mode;

/* The first argument names the engine, as in cdp or cdp-compiled. */
static inline tl_engine engine_argument(int argc, char **argv, tl_engine otherwise)
{
    tl_engine engine = otherwise;
    char *suffix = argc > 1 ? strstr(argv[1], "-compiled") : NULL;
    if (suffix) {
        compile_mode = TL_COMPILE_ALWAYS;
        *suffix = 0;
    }
    if (argc > 1)
        check(tl_engine_from_name(argv[1], &engine));
    return engine;
}

static inline int number_argument(int argc, char **argv, int index, int least, int otherwise)
{
    enum { MOST = 20000 };
    if (index >= argc)
        return otherwise;
    char *end;
    const long number = strtol(argv[index], &end, 10);
    if (*end || number < least || number > MOST)
        check(tl_fail(TL_ERROR_ARGUMENT, "\"%s\" is not a number from %d to %d", argv[index], least, MOST));
    return (int)number;
}

static inline tl_context *open_context(tl_engine engine)
{
    const tl_compile compile = engine == TL_ENGINE_SERIAL ? TL_COMPILE_NEVER : compile_mode;
    tl_context *context = tl_context_create((tl_options){.engine = engine, .compile = compile});
    check(context ? TL_OK : tl_error_status());
    return context;
}

static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        check(tl_fail(TL_ERROR_MEMORY, "no memory for %zu values", count));
    return memory;
}

/* Prints whether a claim holds, and gives the exit status. */
static inline int verdict(bool holds, const char *claim)
{
    printf("%s: %s\n", claim, holds ? "yes" : "NO");
    return holds ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
