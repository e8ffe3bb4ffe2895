/* One reader for each format, behind array_read. */
#ifndef TAILLOOP_FILES_READERS_H
#define TAILLOOP_FILES_READERS_H

#include "array.h"

#include <stdio.h>

/* Reads a file of `bytes` bytes from its start into an empty array, which the caller frees even after a
 * failure. */
typedef bool array_reader(FILE *file, size_t bytes, array *result);

array_reader read_npy, read_text, read_png, read_tiff;

#endif
