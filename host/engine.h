/* What an engine is. A new one is one file in engines/ and one entry in the table of context.c. */
#ifndef TAILLOOP_ENGINE_H
#define TAILLOOP_ENGINE_H

#include <tailloop/detail/program.h>
#include <tailloop/tailloop.h>

typedef struct tl_plan_data tl_plan_data;

typedef enum tl_place {
    TL_ON_ENGINE, /* where the steps run */
    TL_PINNED     /* on the host, and in reach of the steps */
} tl_place;

/* `rows` pieces of `width` bytes. */
typedef struct tl_copy {
    void *to;
    const void *from;
    size_t to_pitch, from_pitch, width, rows;
} tl_copy;

/* Where memory lives and what orders work: one for the CPU and one for CUDA. */
typedef struct tl_backend {
    bool on_gpu;
    tl_status (*open)(tl_context *context);
    void (*close)(tl_context *context);
    tl_status (*allocate)(tl_context *context, tl_place place, size_t bytes, void **zeroed);
    void (*release)(tl_context *context, tl_place place, void *memory, size_t bytes);
    tl_status (*copy)(tl_context *context, tl_copy copy); /* in stream order */
    tl_status (*finish)(tl_context *context);             /* waits for the stream */
    tl_status (*free_memory)(tl_context *context, size_t *bytes);
    /* The rest are NULL on the CPU. */
    tl_status (*check_memory)(tl_context *context, const void *data);
    /* Checks a launch against the kernel and the device, completes it, and finds the kernel on the device. */
    tl_status (*fit_kernel)(tl_context *context, const tl_kernel *kernel, tl_launch *launch, void **address);
    /* Corrects the position that its alignment alone would give an argument among the packed ones. */
    tl_status (*find_argument)(tl_context *context, const tl_kernel *kernel, int index, size_t *position);
} tl_backend;

typedef struct tl_engine_class {
    const tl_backend *backend;
    bool reference;       /* it takes the items as they are, never from the planner */
    bool repeats;         /* it can do several iterations in one launch */
    int64_t small_rounds; /* a step of no more rounds of one warp is not worth a launch or a barrier */
    int64_t poll_work;    /* points times fields between two looks for a cancel */
    tl_status (*probe)(int device);         /* NULL if it runs anywhere */
    tl_status (*open)(tl_context *context); /* these two may be NULL */
    void (*close)(tl_context *context);
    /* Before the image is made. Refuses what the engine cannot do. */
    tl_status (*prepare)(tl_plan_data *plan);
    void (*discard)(tl_plan_data *plan);
    /* Starts the program as its settings say. It may do all the work at once if `blocking`. */
    tl_status (*launch)(tl_plan_data *plan, bool blocking);
    /* Gives TL_PENDING after `seconds`, unless that is negative; else it sets the plan's seconds. */
    tl_status (*wait)(tl_plan_data *plan, double seconds);
} tl_engine_class;

extern const tl_backend tl_host_backend;
extern const tl_engine_class tl_cdp_engine, tl_graph_engine, tl_persistent_engine, tl_host_engine,
    tl_cpu_engine, tl_serial_engine;

#endif
