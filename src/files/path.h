#ifndef TAILLOOP_FILES_PATH_H
#define TAILLOOP_FILES_PATH_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

/* `extension` includes the dot. Case does not matter. */
static inline bool path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

#endif
