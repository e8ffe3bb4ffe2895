/* What generated code is given when it runs. All else that it needs is written into it. */
#ifndef TAILLOOP_COMPILED_SCOPE_H
#define TAILLOOP_COMPILED_SCOPE_H

#include <tailloop/detail/program.h>

typedef struct tl_scope {
    const tl_program *program;
    const tl_frame *frame;
    union {
        const tl_word *words;  /* the buffers of a GPU's launch */
        const double *scalars; /* a CPU's copies of those that run ahead */
    };
    const char *constants;
    double *partials;
    int32_t live, repeats;
} tl_scope;

TL_INLINE tl_scope tl_scope_of(const tl_program *program, const tl_frame *frame)
{
    const tl_scope scope = {
        program,     frame,         {NULL}, program->tables.constants, program->tables.partials,
        frame->live, frame->repeats};
    return scope;
}

/* On a CPU, the code of one group. TL_GROUP_TABLE names an array of them. */
typedef void tl_group_function(const tl_scope *at, const tl_region *part);
#define TL_GROUP_TABLE "tl_groups"

/* The values above `low`, up to `high`. */
typedef struct tl_span {
    double low, high;
} tl_span;

/* Does at least one iteration of a loop of scalar steps and at most at->repeats, for as long as the tested
 * values lie in their spans, and counts them. The table has an entry for each loop. */
typedef int32_t tl_sprint_function(const tl_scope *at, const tl_span *spans);
#define TL_SPRINT_TABLE "tl_sprints"

#endif
