#ifndef TAILLOOP_FILES_READ_H
#define TAILLOOP_FILES_READ_H

#include "array.h"

/* Reads a .npy file, a text grid, a PNG or a TIFF stack as doubles; the content decides which it is. A
 * failure names the path and leaves `result` empty. */
bool array_read(const char *path, array *result);

#endif
