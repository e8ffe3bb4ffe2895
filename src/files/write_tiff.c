/* A TIFF image, or a stack with one page for each z. Image programs read 32-bit floats, and few read doubles.
 */
#include "grid_formats.h"

#include <math.h>

enum { STRIP_BYTES = 1 << 16, DIRECTORY_BYTES = 256, STRIP_ENTRY_BYTES = 16 };

static size_t strip_rows(const array *grid, size_t sample_bytes)
{
    return STRIP_BYTES / sample_bytes / grid->size[0] + 1;
}

static double file_bytes(const array *grid, size_t sample_bytes)
{
    double strips = ceil((double)grid->size[1] / (double)strip_rows(grid, sample_bytes));
    return grid_points(grid) * (double)sample_bytes +
           (double)grid->size[2] * (DIRECTORY_BYTES + STRIP_ENTRY_BYTES * strips);
}

double tiff_bytes(const grid_output *output)
{
    return file_bytes(&output->grid, sizeof(float));
}

#ifdef TAILLOOP_HAVE_TIFF

#include <errno.h>
#include <float.h>
#include <stdlib.h>
#include <tiffio.h>

/* Whether rounding to floats errs by no more than their precision, measured against the largest value. */
static bool fits_floats(const array *grid)
{
    double largest = 0;
    for (size_t i = 0; i < array_count(grid); i++) {
        double size = fabs(array_at(grid, i));
        largest = isfinite(size) && size > largest ? size : largest;
    }
    return grid->single || largest == 0 || (largest >= FLT_MIN && largest <= FLT_MAX);
}

static bool write_page(TIFF *tiff, const array *grid, size_t z, const array *row)
{
    size_t sample_bytes = array_item_bytes(row);
    bool done = TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)grid->size[0]) &&
                TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)grid->size[1]) &&
                TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1) &&
                TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, (int)(8 * sample_bytes)) &&
                TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP) &&
                TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) &&
                TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
                TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)strip_rows(grid, sample_bytes));
    for (size_t y = 0; done && y < grid->size[1]; y++) {
        size_t first = (z * grid->size[1] + y) * grid->size[0];
        for (size_t x = 0; x < grid->size[0]; x++)
            if (row->single)
                ((float *)row->values)[x] = (float)array_at(grid, first + x);
            else
                ((double *)row->values)[x] = array_at(grid, first + x);
        done = TIFFWriteScanline(tiff, row->values, (uint32_t)y, 0) == 1;
    }
    return done && TIFFWriteDirectory(tiff);
}

bool write_tiff(FILE *stream, const void *content)
{
    const array *grid = &((const grid_output *)content)->grid;
    array row = {.rank = 1, .size = {grid->size[0], 1, 1}, .single = fits_floats(grid)};
    if (!array_allocate(&row))
        return false;
    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
    errno = 0;
    bool big = file_bytes(grid, array_item_bytes(&row)) > UINT32_MAX;
    TIFF *tiff = TIFFFdOpen(fileno(stream), "file", big ? "w8" : "w");
    bool done = tiff != NULL;
    for (size_t z = 0; done && z < grid->size[2]; z++)
        done = write_page(tiff, grid, z, &row);
    if (!done)
        fail_errno(errno ? errno : EIO, "cannot write");
    if (tiff)
        TIFFCleanup(tiff);
    array_free(&row);
    return done;
}

bool tiff_can_write(void)
{
    return true;
}

#else

bool tiff_can_write(void)
{
    return refuse("this build has no TIFF support; install libtiff (libtiff-dev) and build again");
}

bool write_tiff(FILE *stream, const void *content)
{
    (void)stream, (void)content;
    return tiff_can_write();
}

#endif
