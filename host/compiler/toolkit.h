/* NVRTC and nvJitLink, which are loaded when first needed, and need neither a card nor a driver. */
#ifndef TAILLOOP_COMPILER_TOOLKIT_H
#define TAILLOOP_COMPILER_TOOLKIT_H

#include "cache.h"

/* The few calls that are used, so that a build needs no header of either. Each gives 0 for success. */
typedef struct tl_toolkit {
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
} tl_toolkit;

enum { TL_LINK_CUBIN = 1, TL_LINK_LIBRARY = 6 };

/* Finds the folder, and adds what is there to the key. That loads nothing, so a look in the cache stays
 * quick. */
tl_status tl_find_toolkit(tl_toolkit *tools, tl_key *key);
tl_status tl_load_toolkit(tl_toolkit *tools);
/* Fetches a log or some code with a pair of the calls. */
tl_status tl_take_output(void *from, int (*size)(void *, size_t *), int (*get)(void *, char *),
                         tl_blob *blob);

#endif
