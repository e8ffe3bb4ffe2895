/* A TIFF image, or a stack of them with one page for each z. */
#include "readers.h"
#include "sample.h"

#ifdef TAILLOOP_HAVE_TIFF

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

/* A strip is a tile as wide as the image, so both are read as blocks. */
typedef struct {
    sample_type type;
    uint32_t block_width;
    uint32_t block_height;
    size_t row_bytes;
    uint16_t colours; /* samples of a pixel that must agree; those after them are alpha */
    uint16_t samples;
    bool planar;
} page_layout;

/* Before version 4.5, libtiff has only process-wide handlers, with no argument of the caller's. */
static _Thread_local char complaint[200];

__attribute__((format(printf, 2, 0))) static void on_error(const char *module, const char *format,
                                                           va_list arguments)
{
    (void)module;
    if (!complaint[0])
        vsnprintf(complaint, sizeof complaint, format, arguments);
}

static bool fail_damaged(void)
{
    return fail(errno == ENOMEM ? TL_ERROR_MEMORY : TL_ERROR_ARGUMENT, "cannot read the TIFF file: %s",
                complaint[0] ? complaint : "it is damaged or cut short");
}

static uint16_t short_field(TIFF *tiff, uint32_t tag, uint16_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag, uint32_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static bool is_thumbnail(TIFF *tiff)
{
    return (long_field(tiff, TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE) != 0;
}

static bool describe_page(TIFF *tiff, const array *grid, page_layout *page)
{
    uint16_t format = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    uint16_t photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    uint32_t strip_rows = long_field(tiff, TIFFTAG_ROWSPERSTRIP, UINT32_MAX);
    uint32_t height = (uint32_t)grid->size[1];
    bool tiled = TIFFIsTiled(tiff);
    *page = (page_layout){
        .type = {.kind = format == SAMPLEFORMAT_IEEEFP ? SAMPLE_FLOAT
                         : format == SAMPLEFORMAT_INT  ? SAMPLE_SIGNED
                                                       : SAMPLE_UNSIGNED,
                 .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
                 .big_endian = HOST_IS_BIG_ENDIAN},
        .block_width = tiled ? long_field(tiff, TIFFTAG_TILEWIDTH, 0) : (uint32_t)grid->size[0],
        .block_height = tiled                 ? long_field(tiff, TIFFTAG_TILELENGTH, 0)
                        : strip_rows < height ? strip_rows
                                              : height,
        .row_bytes = (size_t)(tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff)),
        .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
        .planar = short_field(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE,
    };
    uint16_t extras = 0;
    const uint16_t *extra_kinds = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &extra_kinds);
    bool alpha = extras == 1 && page->samples > 1 && extra_kinds[0] != EXTRASAMPLE_UNSPECIFIED;
    page->colours = (uint16_t)(page->samples - alpha);

    if (photometric > PHOTOMETRIC_PALETTE)
        return refuse("the image is in CMYK, YCbCr or Lab colours; save it in grey levels");
    if (format > SAMPLEFORMAT_VOID || !sample_is_supported(page->type))
        return refuse("%s samples of %zu bits are not supported; save 8, 16, 32 or 64-bit real ones",
                      format > SAMPLEFORMAT_VOID ? "complex" : "its", page->type.bits);
    if (long_field(tiff, TIFFTAG_IMAGEDEPTH, 1) != 1)
        return refuse("a page holds a volume; save one page for each slice");
    return (page->block_width > 0 && page->block_height > 0 && page->row_bytes > 0) || fail_damaged();
}

/* Reads one channel of the block at (left, top) into `slice`, or for a later channel compares it. */
static bool read_block(TIFF *tiff, const page_layout *page, const array *slice, size_t left, size_t top,
                       uint16_t channel, unsigned char *block)
{
    size_t width = slice->size[0] - left < page->block_width ? slice->size[0] - left : page->block_width;
    size_t height = slice->size[1] - top < page->block_height ? slice->size[1] - top : page->block_height;
    uint16_t plane = page->planar ? channel : 0;
    if (page->planar || channel == 0) {
        tmsize_t bytes =
            TIFFIsTiled(tiff)
                ? TIFFReadTile(tiff, block, (uint32_t)left, (uint32_t)top, 0, plane)
                : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, (uint32_t)top, plane), block, -1);
        if (bytes < (tmsize_t)(height * page->row_bytes))
            return fail_damaged();
    }
    for (size_t y = 0; y < height; y++) {
        double *row = (double *)slice->values + (top + y) * slice->size[0] + left;
        for (size_t x = 0; x < width; x++) {
            double level = sample_at(block + y * page->row_bytes,
                                     page->planar ? x : x * page->samples + channel, page->type);
            if (channel > 0 && row[x] != level)
                return fail_in_colour(left + x, top + y);
            row[x] = level;
        }
    }
    return true;
}

static bool read_page(TIFF *tiff, const array *slice)
{
    page_layout page;
    if (!describe_page(tiff, slice, &page))
        return false;
    tmsize_t bytes = TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
    if (bytes <= 0)
        return fail_damaged();
    unsigned char *block = malloc((size_t)bytes);
    if (!block)
        return fail_errno(ENOMEM, "cannot read");
    bool done = true;
    for (size_t top = 0; done && top < slice->size[1]; top += page.block_height)
        for (size_t left = 0; done && left < slice->size[0]; left += page.block_width)
            for (uint16_t channel = 0; done && channel < page.colours; channel++)
                done = read_block(tiff, &page, slice, left, top, channel, block);
    free(block);
    return done;
}

/* ImageJ and Python's tifffile say in the description how the pages are arranged. */
typedef struct {
    size_t axes; /* longer than 1, beyond those of one page */
    size_t pages;
} arrangement;

static arrangement read_arrangement(TIFF *tiff)
{
    static const char *const imagej_axes[] = {"\nchannels=", "\nslices=", "\nframes="};
    static const char tifffile_start[] = "{\"shape\": [";
    const char *description = "";
    arrangement claimed = {.pages = 1};
    size_t lengths[8];
    size_t count = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    if (strncmp(description, "ImageJ=", strlen("ImageJ=")) == 0) {
        for (size_t i = 0; i < sizeof imagej_axes / sizeof *imagej_axes; i++)
            if (strstr(description, imagej_axes[i]))
                lengths[count++] = strtoul(strchr(strstr(description, imagej_axes[i]), '=') + 1, NULL, 10);
    } else if (strncmp(description, tifffile_start, strlen(tifffile_start)) == 0) {
        char *end = strchr(description, '[');
        while ((*end == '[' || *end == ',') && count < sizeof lengths / sizeof *lengths)
            lengths[count++] = strtoul(end + 1, &end, 10);
        count -= count > 1 && lengths[count - 1] == 1 && long_field(tiff, TIFFTAG_IMAGEWIDTH, 0) != 1;
        size_t page_axes = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1) > 1 ? 3 : 2;
        count = count > page_axes ? count - page_axes : 0;
    }
    for (size_t i = 0; i < count; i++) {
        claimed.axes += lengths[i] > 1;
        claimed.pages *= lengths[i];
    }
    return claimed;
}

static bool measure_stack(TIFF *tiff, array *result)
{
    arrangement claimed = read_arrangement(tiff);
    if (claimed.axes > 1)
        return refuse("this hyperstack has more than 3 dimensions; save the slices of one channel and time");
    do {
        if (is_thumbnail(tiff))
            continue;
        size_t width = long_field(tiff, TIFFTAG_IMAGEWIDTH, 0);
        size_t height = long_field(tiff, TIFFTAG_IMAGELENGTH, 0);
        size_t pages = result->size[2];
        if (pages > 0 && (width != result->size[0] || height != result->size[1]))
            return refuse("page %zu is %zux%zu, and those before it are %zux%zu", pages + 1, width, height,
                          result->size[0], result->size[1]);
        *result = (array){.rank = pages > 0 ? 3 : 2, .size = {width, height, pages + 1}};
    } while (TIFFReadDirectory(tiff));
    /* A stack that was cut short must not pass for a thinner one. */
    if (complaint[0] || !TIFFLastDirectory(tiff) || !TIFFSetDirectory(tiff, 0))
        return fail_damaged();
    return claimed.pages <= result->size[2] ||
           refuse("the description claims %zu images, and the file lists %zu; save it as BigTIFF or .npy",
                  claimed.pages, result->size[2]);
}

static bool read_stack(TIFF *tiff, array *result)
{
    if (!measure_stack(tiff, result) || !array_allocate(result))
        return false;
    for (size_t z = 0; z < result->size[2];) {
        if (!is_thumbnail(tiff)) {
            array slice = *result;
            slice.values = (double *)result->values + z++ * result->size[0] * result->size[1];
            if (!read_page(tiff, &slice))
                return false;
        }
        if (z < result->size[2] && !TIFFReadDirectory(tiff))
            return fail_damaged();
    }
    return true;
}

bool read_tiff(FILE *file, size_t bytes, array *result)
{
    (void)bytes;
    complaint[0] = '\0';
    errno = 0;
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(NULL);
    TIFF *tiff = TIFFFdOpen(fileno(file), "file", "rm");
    if (!tiff)
        return fail_damaged();
    bool done = read_stack(tiff, result);
    TIFFCleanup(tiff);
    return done;
}

#else

bool read_tiff(FILE *file, size_t bytes, array *result)
{
    (void)file, (void)bytes, (void)result;
    return refuse("this build has no TIFF support; install libtiff (libtiff-dev) and build again");
}

#endif
