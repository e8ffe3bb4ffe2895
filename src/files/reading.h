#ifndef TAILLOOP_FILES_READING_H
#define TAILLOOP_FILES_READING_H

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

#endif
