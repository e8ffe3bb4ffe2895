/* Results as files. The extension of a path picks the format, and each file is written whole or not at all.
 */
#ifndef TAILLOOP_FILES_WRITERS_H
#define TAILLOOP_FILES_WRITERS_H

#include "array.h"

typedef struct {
    array grid; /* of rank 2 or 3 */
    double spacing[3];
    const char *name;
} grid_output;

/* .npy, .csv (2D), .vti or .png. The probe finds, before any work is done, a path that would be refused. */
bool grid_probe(const char *path, int rank);
bool grid_write(const char *path, const grid_output *content);

typedef struct {
    size_t count;
    const double *iterations;
    const double *values;
    const char *title;
    const char *value_name;
} history_output;

/* .csv or .png */
bool history_probe(const char *path);
bool history_write(const char *path, const history_output *content);

#endif
