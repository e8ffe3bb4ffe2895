/* A context from the inside. */
#ifndef TAILLOOP_CONTEXT_H
#define TAILLOOP_CONTEXT_H

#include "engine.h"
#include "error.h"
#include "list.h"

struct tl_context {
    tl_engine engine;
    const tl_engine_class *class;
    const tl_backend *backend;
    tl_options options; /* with the defaults filled in */
    char why[1100];
    int64_t small_rounds; /* the engine's, unless the environment gives another */
    bool owns_stream, watchdog;
    int multiprocessors;
    struct tl_gpu_context *gpu;
    size_t allocated; /* on the CPU, where untouched memory does not show as used */
    struct tl_team *team;
    struct tl_queue *queue;

    /* A destroyed handle keeps its few bytes until the context goes, so that using it is an error, not a
     * crash. */
    tl_field *fields, *destroyed_fields;
    tl_loop *loops;
    tl_plan_data *runs; /* started and not yet collected, oldest first */
    bool in_call;       /* a host call is running */
};

/* Waits for every run, and takes note of which buffers the fields now name. */
void tl_collect_runs(tl_context *context);

/* Refuses `action` inside a host call. */
tl_status tl_outside_call(const tl_context *context, const char *action);

/* Copies and waits. */
tl_status tl_copy_now(tl_context *context, void *to, const void *from, size_t bytes);

#endif
