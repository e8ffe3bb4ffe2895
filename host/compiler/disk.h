/* Whole files and folders, with errors that name them. Each is TL_ERROR_UNAVAILABLE. */
#ifndef TAILLOOP_COMPILER_DISK_H
#define TAILLOOP_COMPILER_DISK_H

#include "common/error.h"

#include <limits.h>

typedef struct tl_path {
    char text[PATH_MAX];
} tl_path;

/* The caller frees `bytes`. */
typedef struct tl_blob {
    char *bytes;
    size_t size;
} tl_blob;

/* Reports errno. */
tl_status tl_cannot(const char *action, const char *path);

tl_status tl_join_path(tl_path *path, const char *folder, const char *name);
/* Makes what is missing before the last slash. */
tl_status tl_make_folders_for(const char *path, unsigned mode);
tl_status tl_write_file(const char *path, const void *bytes, size_t size);
/* A 0 follows the bytes. */
tl_status tl_read_file(const char *path, tl_blob *blob);
void tl_remove_tree(const char *path);

#endif
