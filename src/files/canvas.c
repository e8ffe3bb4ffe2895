#include "canvas.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool canvas_create(canvas *picture, int width, int height)
{
    size_t bytes = (size_t)width * (size_t)height * sizeof(colour);
    *picture = (canvas){width, height, malloc(bytes)};
    if (!picture->pixels)
        return fail_errno(ENOMEM, "cannot draw");
    memset(picture->pixels, 0xff, bytes);
    return true;
}

void canvas_destroy(canvas *picture)
{
    free(picture->pixels);
    picture->pixels = NULL;
}

static uint8_t mix(uint8_t under, uint8_t over, double cover)
{
    return (uint8_t)lround(under + (over - under) * cover);
}

/* A pixel is covered by how far its centre lies inside the line's round-ended outline. */
void canvas_line(canvas *picture, position from, position to, double thickness, colour ink)
{
    double reach = thickness / 2 + 0.5;
    position along = {to.x - from.x, to.y - from.y};
    double length_squared = fmax(along.x * along.x + along.y * along.y, 1e-9);
    int left = (int)fmax(fmin(from.x, to.x) - reach, 0);
    int right = (int)fmin(fmax(from.x, to.x) + reach, picture->width - 1);
    int top = (int)fmax(fmin(from.y, to.y) - reach, 0);
    int bottom = (int)fmin(fmax(from.y, to.y) + reach, picture->height - 1);
    for (int y = top; y <= bottom; y++)
        for (int x = left; x <= right; x++) {
            double share =
                fmin(fmax(((x - from.x) * along.x + (y - from.y) * along.y) / length_squared, 0), 1);
            double cover = fmin(reach - hypot(x - from.x - share * along.x, y - from.y - share * along.y), 1);
            colour *pixel = &picture->pixels[y * picture->width + x];
            if (cover > 0)
                *pixel = (colour){mix(pixel->red, ink.red, cover), mix(pixel->green, ink.green, cover),
                                  mix(pixel->blue, ink.blue, cover)};
        }
}

void canvas_frame(canvas *picture, position corner, position opposite)
{
    position corners[] = {corner, {opposite.x, corner.y}, opposite, {corner.x, opposite.y}};
    for (int i = 0; i < 4; i++)
        canvas_line(picture, corners[i], corners[(i + 1) % 4], 1, INK);
}
