/* A plan: the program's tables as the host keeps them, and what explains and runs them. */
#ifndef TAILLOOP_PLAN_H
#define TAILLOOP_PLAN_H

#include "loop.h"
#include "text.h"

#include <tailloop/detail/pass.h>

/* An offset beyond any field, for an access whose place does not follow the point. */
#define TL_FAR ((int64_t)1 << 50)

typedef struct tl_planned_field {
    tl_field *field;
    int32_t space;  /* the first field that shares its memory, which is mostly itself */
    bool irregular; /* it shares memory with a field of another layout */
    bool read;      /* scratch, for the search for lazy reductions */
} tl_planned_field;

typedef enum tl_cut_kind {
    TL_CUT_FIRST,      /* nothing before it in this run of steps */
    TL_CUT_DEPENDENCE, /* between different points */
    TL_CUT_REDUCTION,
    TL_CUT_MODULE,
    TL_CUT_SHAPE,
    TL_CUT_SIZE,
    TL_CUT_WINDOW,
    TL_CUT_UNFUSED
} tl_cut_kind;

/* Why a step cannot be in the launch before its own. The pairs are the earlier step and this one. */
typedef struct tl_cut {
    tl_cut_kind kind;
    const tl_item *items[2];
    int declarations[2];
} tl_cut;

/* What the host knows of an op. */
typedef struct tl_note {
    const tl_loop *holder;
    const tl_item *item; /* of a host call */
    tl_cut cut;
} tl_note;

/* A group touches a buffer between these offsets from its points. */
typedef struct tl_footprint {
    int32_t space; /* for a swapped field, the field */
    bool writes;
    int32_t bytes; /* that a point brings into the cache */
    int64_t low[3], high[3];
} tl_footprint;

/* What the CPU needs to know of a group. Its bounds and footprints count from `shift` before its own indices,
 * so that a group which works through views of a far side lies at that side. */
typedef struct tl_outline {
    int64_t shift[3];
    tl_box bounds;
    int64_t points; /* in its bounds */
    int64_t work;
    int32_t first_footprint, footprint_count;
    bool reduces, reduces_if_live;
} tl_outline;

typedef struct tl_parameter_copy {
    const void *from;
    int32_t offset;
    size_t bytes;
} tl_parameter_copy;

struct tl_plan_data {
    tl_loop *loop;
    tl_context *context;
    bool fused, has_calls;
    int32_t swapped_count;
    TL_LIST(tl_planned_field) fields;
    TL_LIST(tl_loop *) loops;
    TL_LIST(const tl_module *) modules; /* on a GPU */

    /* The program's tables. Those on one line run in parallel. */
    /* clang-format off */
    TL_LIST(tl_op) ops;                 TL_LIST(tl_note) notes;
    TL_LIST(tl_group) groups;           TL_LIST(tl_outline) outlines;
    TL_LIST(tl_task) tasks;             TL_LIST(const tl_item *) task_items;
    TL_LIST(tl_finish) finishes;        TL_LIST(const tl_item *) finish_items;
    TL_LIST(tl_kernel_call) calls;      TL_LIST(const tl_item *) call_items;
    /* clang-format on */
    TL_LIST(tl_stage) stages;
    TL_LIST(tl_operand) operands;
    TL_LIST(tl_wide) wides;
    TL_LIST(char) passes;
    TL_LIST(tl_patch) patches;
    TL_LIST(tl_loop_layout) layouts;
    TL_LIST(tl_footprint) footprints;
    TL_LIST(char) constants;
    TL_LIST(tl_parameter_copy) parameters;
    TL_LIST(void *) relaunchers;
    double *partials;
    size_t partial_count, partials_used;

    /* One block of pinned memory holds the program, and on a GPU another its copy. The first `settings_bytes`
     * change with each start. `on_engine` is the program with the copy's addresses. */
    char *image, *engine_image;
    size_t image_bytes, settings_bytes;
    tl_program program, on_engine;
    const tl_program *engine_program;
    void *engine_data;
    tl_text explanation;

    /* The current or last run. */
    tl_plan_data *next_run;
    bool has_result, resumable;
    tl_failure failure;
    double decided[2]; /* not on a stack, since a copy whose wait has failed may still land */
    double seconds;
    int64_t host_launches;
};

/* The steps of planning, in order. */
tl_status tl_survey(tl_plan_data *plan);
tl_status tl_lower(tl_plan_data *plan);
tl_status tl_allocate_image(tl_plan_data *plan);
tl_status tl_fill_image(tl_plan_data *plan);

/* Where the host may write a table that the program only reads. */
static inline void *tl_writable(tl_plan_data *plan, const void *in_image)
{
    return plan->image + ((const char *)in_image - plan->image);
}

/* Copies part of the image to the engine, in stream order. */
tl_status tl_send_image(tl_plan_data *plan, const void *in_image, size_t bytes);

/* The argument of a wide launch, before it is copied to the image. */
static inline tl_pass *tl_pass_of(const tl_plan_data *plan, const tl_kernel_call *call)
{
    return (tl_pass *)(void *)(plan->passes.items + call->arguments);
}

static inline int32_t tl_module_count(const tl_plan_data *plan)
{
    return plan->modules.count ? plan->modules.count : 1;
}

/* Footprints and touches name the fields' spaces, and then each loop's flag. */
static inline int32_t tl_space_count(const tl_plan_data *plan)
{
    return plan->fields.count + plan->loops.count;
}

#endif
