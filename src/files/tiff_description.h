/* What OME, ImageJ and Python's tifffile say of a stack in the description of its first page. */
#ifndef TAILLOOP_FILES_TIFF_DESCRIPTION_H
#define TAILLOOP_FILES_TIFF_DESCRIPTION_H

#include "read.h"

typedef struct {
    const char *description;
    size_t width, samples;
    bool planar, rgb;
    double pixel[2]; /* one over the resolution tags, or 0 */
} tiff_first_page;

typedef struct {
    size_t pages;           /* 0 where the description does not say */
    bool pages_are_exact;   /* more of them are no part of the stack */
    bool planes_are_slices; /* the first page holds them all, as if they were its colours */
    bool may_be_contiguous; /* images may follow the first with no pages of their own */
    bool from_array;        /* the values are a numpy array's, however a viewer shows them */
} tiff_arrangement;

/* Refuses what is not one volume, and sets the voxel size where the description has one. */
bool tiff_read_description(const tiff_first_page *page, reading *how, tiff_arrangement *result);

#endif
