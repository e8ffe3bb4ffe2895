/* Everything that calls libpng. */
#include "canvas.h"
#include "pixel.h"
#include "readers.h"

#ifdef TAILLOOP_HAVE_PNG

#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SIDE = 1000000 };

static void on_error(png_structp png, png_const_charp message)
{
    bool memory = strcasestr(message, "memory") != NULL;
    fail(memory ? TL_ERROR_MEMORY : TL_ERROR_ARGUMENT, "%s: %s",
         memory ? "cannot read the PNG file" : "the PNG file is damaged or cut short", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

/* The packed pixels of a row are never longer than its doubles, so each row is decoded where it lies. */
static bool expand_rows(png_structp png, png_infop info, reading *how, array *result)
{
    sample_type type = {.kind = SAMPLE_UNSIGNED, .bits = png_get_bit_depth(png, info), .big_endian = true};
    size_t channels = png_get_channels(png, info);
    bool to_colours = how->as_colours && png_get_color_type(png, info) != PNG_COLOR_TYPE_PALETTE;
    for (size_t y = 0; y < result->size[1]; y++) {
        double *row = (double *)result->values + y * result->size[0];
        const unsigned char *samples = (const unsigned char *)row;
        for (size_t x = result->size[0]; x-- > 0;) {
            double red = sample_at(samples, x * channels, type);
            double green = channels >= 3 ? sample_at(samples, x * channels + 1, type) : red;
            double blue = channels >= 3 ? sample_at(samples, x * channels + 2, type) : red;
            if (to_colours)
                row[x] = (pixel_byte(red, type.bits) * 256 + pixel_byte(green, type.bits)) * 256 +
                         pixel_byte(blue, type.bits);
            else if (green == red && blue == red)
                row[x] = red;
            else
                return fail_in_colour(x, y);
        }
    }
    return true;
}

static bool apply_palette(png_structp png, png_infop info, reading *how, const array *image)
{
    png_colorp entries = NULL;
    int count = 0;
    if (png_get_color_type(png, info) != PNG_COLOR_TYPE_PALETTE)
        return true;
    png_get_PLTE(png, info, &entries, &count);
    uint16_t red[PNG_MAX_PALETTE_LENGTH], green[PNG_MAX_PALETTE_LENGTH], blue[PNG_MAX_PALETTE_LENGTH];
    for (int i = 0; i < count; i++) {
        red[i] = entries[i].red;
        green[i] = entries[i].green;
        blue[i] = entries[i].blue;
    }
    return palette_apply(&(palette){(size_t)count, 8, red, green, blue}, how, image);
}

static bool read_rows(png_structp png, png_infop info, reading *how, array *result)
{
    /* Past its own limit, libpng says no more than that the header is invalid. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    *result =
        (array){.rank = 2, .size = {png_get_image_width(png, info), png_get_image_height(png, info), 1}};
    if (result->size[0] > LONGEST_SIDE || result->size[1] > LONGEST_SIDE)
        return refuse("the image is too %s: it has %zux%zu pixels, and the limit for a side of a PNG is %d; "
                      "save it as .npy or TIFF",
                      result->size[0] > LONGEST_SIDE ? "wide" : "tall", result->size[0], result->size[1],
                      LONGEST_SIDE);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (!array_allocate(result))
        return false;
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < result->size[1]; y++)
            png_read_row(png, (png_bytep)((double *)result->values + y * result->size[0]), NULL);
    png_read_end(png, NULL);
    return expand_rows(png, info, how, result) && apply_palette(png, info, how, result);
}

static bool read_guarded(png_structp png, png_infop info, reading *how, array *result)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_rows(png, info, how, result);
}

bool read_png(FILE *file, size_t bytes, reading *how, array *result)
{
    (void)bytes;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    bool done = info ? read_guarded(png, info, how, result) : fail_errno(ENOMEM, "cannot read");
    png_destroy_read_struct(&png, &info, NULL);
    return done;
}

bool canvas_can_write(void)
{
    return true;
}

bool canvas_write(const canvas *picture, FILE *stream)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)picture->width,
                       .height = (png_uint_32)picture->height,
                       .format = PNG_FORMAT_RGB};
    if (png_image_write_to_stdio(&image, stream, 0, picture->pixels, 0, NULL))
        return true;
    return ferror(stream) ? fail_errno(errno, "cannot write")
                          : fail(TL_ERROR_UNAVAILABLE, "cannot write: %s", image.message);
}

#else

bool canvas_can_write(void)
{
    return refuse("this build has no PNG support; install libpng (libpng-dev) and build again");
}

bool read_png(FILE *file, size_t bytes, reading *how, array *result)
{
    (void)file, (void)bytes, (void)how, (void)result;
    return canvas_can_write();
}

bool canvas_write(const canvas *picture, FILE *stream)
{
    (void)picture, (void)stream;
    return canvas_can_write();
}

#endif
