/* What the pixels of PNG and TIFF images look like. A colour is the number 0xRRGGBB. */
#ifndef TAILLOOP_FILES_PIXEL_H
#define TAILLOOP_FILES_PIXEL_H

#include "read.h"

enum { GREY_STEP = 0x010101 };

/* An unsigned sample on the scale of 0 to 255. */
double pixel_byte(double sample, size_t bits);

/* Refuses an image whose channels differ at this pixel. */
bool fail_in_colour(size_t x, size_t y);

typedef struct {
    size_t count;
    size_t bits; /* of each channel */
    const uint16_t *red, *green, *blue;
} palette;

/* Turns indices into colours if those are asked for. Otherwise they stay, with a warning where a viewer shows
 * one as another grey level. */
bool palette_apply(const palette *colours, reading *how, const array *image);

#endif
