#include "pixel.h"

#include <math.h>

double pixel_byte(double sample, size_t bits)
{
    return bits == 8 ? sample : round(sample * 255 / (ldexp(1, (int)bits) - 1));
}

bool fail_in_colour(size_t x, size_t y)
{
    return refuse(
        "the image is in colour (its channels differ at x = %zu, y = %zu); save it in grey levels, or "
        "for --k name its colours, as in --k-map '#ff0000=10,#0000ff=1'",
        x, y);
}

/* Writers widen a byte to 16 bits by 256 or by 257, and its high byte undoes both. */
static unsigned colour_at(const palette *colours, size_t index)
{
    size_t shift = colours->bits - 8;
    return (unsigned)(colours->red[index] >> shift) << 16 | (unsigned)(colours->green[index] >> shift) << 8 |
           (unsigned)(colours->blue[index] >> shift);
}

bool palette_apply(const palette *colours, reading *how, const array *image)
{
    double *values = image->values;
    for (size_t i = 0; i < array_count(image); i++) {
        if (!(values[i] >= 0 && values[i] < (double)colours->count)) {
            if (how->as_colours)
                return refuse("a pixel has the index %g, and the palette has %zu colours", values[i],
                              colours->count);
            continue;
        }
        size_t index = (size_t)values[i];
        unsigned colour = colour_at(colours, index);
        if (how->as_colours) {
            values[i] = colour;
        } else if (colour % GREY_STEP == 0 && colour / GREY_STEP != index) {
            notice(how->notices, NOTICE_WARNING,
                   "the values are the indices of a palette, which shows index %zu as the grey level %u; to "
                   "go by "
                   "what is shown, save it in grey levels, or name colours in --k-map, such as '#%06x=1'",
                   index, colour / GREY_STEP, colour);
            break;
        }
    }
    return true;
}
