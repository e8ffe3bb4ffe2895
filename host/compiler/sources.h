/* The files that a compiler is given: the library's own, the steps files, and the generated one. */
#ifndef TAILLOOP_COMPILER_SOURCES_H
#define TAILLOOP_COMPILER_SOURCES_H

#include "common/text.h"

typedef struct tl_source {
    const char *name, *text;
} tl_source;

/* All of device/, which the build embeds. The last has no name. */
extern const tl_source tl_library_files[];

typedef struct tl_own_source {
    char name[32];
    tl_text text;
} tl_own_source;

/* Those beside the library's. The first is the one to compile. */
typedef TL_LIST(tl_own_source) tl_sources;

/* Takes the text over, also if that fails. */
tl_status tl_add_source(tl_sources *sources, const char *name, tl_text *text);
void tl_free_sources(tl_sources *sources);
/* Writes these and the library's into a folder, which need not exist. */
tl_status tl_write_sources(const tl_sources *sources, const char *folder);

#endif
