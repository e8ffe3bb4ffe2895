/* The compilers, behind the cache. A missing one is TL_ERROR_UNAVAILABLE, and text that one refuses is
 * TL_ERROR_STEP. */
#ifndef TAILLOOP_COMPILER_TOOLS_H
#define TAILLOOP_COMPILER_TOOLS_H

#include "cache.h"

typedef struct tl_request {
    bool may_build;             /* else only the cache is asked */
    bool (*stop)(void *caller); /* gives the C compiler up if it is ever true; may be NULL */
    void *caller;
    bool built, was_damaged; /* what happened */
} tl_request;

enum { TL_MOST_PARTS = 8 };

/* The parts in which a plan of so many steps is compiled, side by side. */
int tl_count_parts(int32_t tasks);

/* Loads a shared object made of the first source, or leaves `library` NULL if that needs a build. */
tl_status tl_load_c(const tl_sources *sources, int32_t tasks, int vector_bits, tl_request *request,
                    void **library);

/* A card, such as 90 for sm_90, whether the link launches kernels itself, and the plan's steps. */
typedef struct tl_cuda_target {
    int architecture;
    bool has_cdp;
    int32_t tasks;
} tl_cuda_target;

/* The first source, linked with the scheduler; `cubin` stays empty if that needs a build. */
tl_status tl_fetch_cuda(const tl_sources *sources, tl_cuda_target target, tl_request *request,
                        tl_blob *cubin);
/* The same without the cache, and with what the assembler and the linker say of each kernel. */
tl_status tl_build_cuda(const tl_sources *sources, tl_cuda_target target, tl_blob *cubin, tl_text *log);

/* Fails with a compiler's messages, from the first error on. */
tl_status tl_fail_with_log(const char *compiler, const char *log);

#endif
