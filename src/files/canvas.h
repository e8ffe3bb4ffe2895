/* A picture in memory, with smooth lines and text. Pixel (0, 0) is at the top left. */
#ifndef TAILLOOP_FILES_CANVAS_H
#define TAILLOOP_FILES_CANVAS_H

#include "failure.h"

#include <stdint.h>
#include <stdio.h>

typedef struct {
    uint8_t red, green, blue;
} colour;

typedef struct {
    double x, y;
} position;

typedef struct {
    int width;
    int height;
    colour *pixels;
} canvas;

#define INK ((colour){40, 40, 40})

/* Starts white. */
bool canvas_create(canvas *picture, int width, int height);
void canvas_destroy(canvas *picture);

void canvas_line(canvas *picture, position from, position to, double thickness, colour ink);
void canvas_frame(canvas *picture, position corner, position opposite);

enum { LETTER_WIDTH = 10 };
typedef enum { ALIGN_LEFT = 0, ALIGN_CENTRE = 1, ALIGN_RIGHT = 2 } alignment;

/* The digits are centred on `anchor.y`. NULL draws nothing. */
void canvas_text(canvas *picture, position anchor, alignment align, const char *text);

/* As PNG, in a build that has libpng. */
bool canvas_can_write(void);
bool canvas_write(const canvas *picture, FILE *stream);

#endif
