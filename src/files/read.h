#ifndef TAILLOOP_FILES_READ_H
#define TAILLOOP_FILES_READ_H

#include "array.h"
#include "notices.h"
#include "sample.h"

enum { UNIT_BYTES = 24 };

typedef struct {
    double size[3];        /* x, y, z; 0 where the file does not say */
    char unit[UNIT_BYTES]; /* may be empty */
} voxel_size;

/* What a file cannot say for itself, and what it says beside its values. */
typedef struct {
    array raw_shape;      /* of rank 0 where it is not known */
    sample_type raw_type; /* of 0 bits where it is not known */
    bool as_colours;      /* each pixel of an image is to become the number 0xRRGGBB */
    bool is_slice;        /* the file is one of a folder */

    voxel_size voxel;
    notice_list *notices; /* is added to */
} reading;

/* Reads a .npy or .npz file, a text grid, a PNG, a TIFF stack, raw samples or a folder of slices as doubles.
 * A failure names the path and leaves `result` empty. */
bool array_read_with(const char *path, reading *how, array *result);

/* The same for a file that needs nothing said, and whose notices are of no interest. */
bool array_read(const char *path, array *result);

#endif
