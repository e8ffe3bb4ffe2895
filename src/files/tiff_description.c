#include "tiff_description.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_AXES = 32 };

/* What follows `key` in `text`, or "". */
static const char *after(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? found + strlen(key) : "";
}

static size_t length_at(const char *text)
{
    size_t length = strtoul(text, NULL, 10);
    return length > 0 ? length : 1;
}

static bool fail_axis(const char *writer, size_t length, const char *what)
{
    return refuse(
        "its %s description names %zu %s, and a grid is one volume; save one of them by itself or, if "
        "they are slices, save them as such (tifffile: metadata={'axes': 'ZYX'})",
        writer, length, what);
}

static void copy_unit(const char *text, char unit[UNIT_BYTES])
{
    static const char *const micrometres[] = {"um",    "micron",   "microns",    "\xc2\xb5m", "\xce\xbcm",
                                              "\xb5m", "\\u00B5m", "\\\\u00B5m", "&#181;m",   "&#xB5;m"};
    snprintf(unit, UNIT_BYTES, "%.*s", (int)strcspn(text, "\"'\r\n"), text);
    for (size_t i = 0; i < sizeof micrometres / sizeof *micrometres; i++)
        if (strcasecmp(unit, micrometres[i]) == 0)
            memcpy(unit, "um", sizeof "um");
}

static double metres_in(const char *unit)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"m", 1}, {"cm", 1e-2}, {"mm", 1e-3}, {"um", 1e-6}, {"nm", 1e-9}, {"pm", 1e-12}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcmp(unit, units[i].name) == 0)
            return units[i].metres;
    return NAN;
}

/* In the unit of x, which is set first. A size that cannot be converted stays unknown. */
static void set_voxel(voxel_size *voxel, int axis, double size, const char *unit_text)
{
    char unit[UNIT_BYTES];
    copy_unit(unit_text, unit);
    if (axis == 0)
        memcpy(voxel->unit, unit, sizeof unit);
    if (unit[0] && strcmp(unit, voxel->unit) != 0)
        size *= metres_in(unit) / metres_in(voxel->unit);
    voxel->size[axis] = isfinite(size) && size > 0 ? size : 0;
}

/* The attributes of the next XML element of this name, with any prefix, or NULL. */
static const char *next_element(const char *xml, const char *name)
{
    while ((xml = strchr(xml, '<'))) {
        xml++;
        size_t length = strcspn(xml, " \t\r\n/<>");
        const char *colon = memchr(xml, ':', length);
        const char *local = colon ? colon + 1 : xml;
        if ((size_t)(xml + length - local) == strlen(name) && strncmp(local, name, strlen(name)) == 0)
            return xml + length;
    }
    return NULL;
}

/* The text from the start of an attribute's value, or `otherwise`. */
static const char *attribute(const char *at, const char *name, const char *otherwise)
{
    while (at) {
        at += strspn(at, " \t\r\n");
        size_t length = strcspn(at, " \t\r\n=>");
        const char *quote = at + strcspn(at, "\"'>");
        if (*quote != '"' && *quote != '\'')
            break;
        if (length == strlen(name) && strncmp(at, name, length) == 0)
            return quote + 1;
        at = strchr(quote + 1, *quote);
        at = at ? at + 1 : NULL;
    }
    return otherwise;
}

static bool check_plane_order(const char *xml)
{
    while ((xml = next_element(xml, "TiffData"))) {
        size_t page = strtoul(attribute(xml, "IFD", ""), NULL, 10);
        size_t z = strtoul(attribute(xml, "FirstZ", ""), NULL, 10);
        if (page != z)
            return refuse(
                "its OME description puts slice %zu on page %zu, counting from 0; save the slices in "
                "order in one file or, if each has a file, give their folder",
                z, page);
    }
    return true;
}

static bool read_ome(const tiff_first_page *page, reading *how, tiff_arrangement *result)
{
    static const char *const sizes[] = {"PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ"};
    static const char *const units[] = {"PhysicalSizeXUnit", "PhysicalSizeYUnit", "PhysicalSizeZUnit"};
    const char *pixels = next_element(page->description, "Pixels");
    if (!pixels)
        return how->is_slice ||
               refuse("its OME description is in another file, so its pages may be channels or "
                      "times; save the volume as one file");
    size_t series = 0;
    for (const char *at = pixels; at; at = next_element(at, "Pixels"))
        series++;
    size_t channels = length_at(attribute(pixels, "SizeC", ""));
    size_t times = length_at(attribute(pixels, "SizeT", ""));
    if (series > 1)
        return fail_axis("OME", series, "series");
    if (channels > (page->rgb ? page->samples : 1))
        return fail_axis("OME", channels, "channels");
    if (times > 1)
        return fail_axis("OME", times, "times");
    if (*attribute(pixels, sizes[0], "") || *attribute(pixels, sizes[2], ""))
        for (int axis = 0; axis < 3; axis++)
            set_voxel(&how->voxel, axis, strtod(attribute(pixels, sizes[axis], ""), NULL),
                      attribute(pixels, units[axis], "um"));
    /* Each file of a folder may describe them all. */
    if (how->is_slice)
        return true;
    *result = (tiff_arrangement){.pages = length_at(attribute(pixels, "SizeZ", "")), .pages_are_exact = true};
    return check_plane_order(pixels);
}

static bool read_imagej(const tiff_first_page *page, reading *how, tiff_arrangement *result)
{
    const char *text = page->description;
    size_t channels = length_at(after(text, "\nchannels="));
    size_t slices = length_at(after(text, "\nslices="));
    size_t frames = length_at(after(text, "\nframes="));
    size_t images = length_at(after(text, "\nimages="));
    if (*after(text, "\nunit=") || *after(text, "\nspacing=")) {
        set_voxel(&how->voxel, 0, page->pixel[0] > 0 ? page->pixel[0] : 1, after(text, "\nunit="));
        set_voxel(&how->voxel, 1, page->pixel[1] > 0 ? page->pixel[1] : 1, after(text, "\nyunit="));
        /* ImageJ leaves out a spacing of 1, but one image alone says nothing of z. */
        double unsaid = images > 1 ? 1 : 0;
        const char *spacing = after(text, "\nspacing=");
        set_voxel(&how->voxel, 2, *spacing ? fabs(strtod(spacing, NULL)) : unsaid, after(text, "\nzunit="));
    }
    if (channels > 1 && (slices > 1 || frames > 1 || strstr(text, "\nmode=composite")))
        return fail_axis("ImageJ hyperstack", channels, "channels");
    if (frames > 1 && slices > 1)
        return fail_axis("ImageJ hyperstack", frames, "times");
    if (how->is_slice)
        return true;
    /* tifffile calls a volume's first axis channels unless told otherwise, and movies of slices are common.
     */
    if (channels > 1 || frames > 1)
        notice(how->notices, NOTICE_WARNING,
               "its ImageJ description names %zu %s, which are read as slices along z", channels * frames,
               channels > 1 ? "channels" : "times");
    size_t named = channels * slices * frames;
    *result = (tiff_arrangement){.pages = named > images ? named : images, .may_be_contiguous = true};
    return true;
}

static bool read_shaped(const tiff_first_page *page, const char *shape, reading *how,
                        tiff_arrangement *result)
{
    const char *text = page->description;
    const char *axes = after(text, "\"axes\": \"");
    size_t lengths[MOST_AXES], count = 0;
    for (char *end; count < MOST_AXES && isdigit((unsigned char)*shape); shape = end + strspn(end, ", "))
        lengths[count++] = strtoul(shape, &end, 10);
    bool has_axes = strcspn(axes, "\"") == count;
    while (count > 2 && lengths[count - 1] == 1 && page->width != 1)
        count--;

    /* tifffile stores an array of three or four slices as the colour planes of one page. */
    bool has_planes = page->planar && page->samples > 1 && count >= 3 && lengths[count - 3] == page->samples;
    bool named_colours = has_planes && has_axes && strchr("SC", axes[count - 3]);
    *result = (tiff_arrangement){.pages = 1,
                                 .planes_are_slices = has_planes && !named_colours && !how->as_colours,
                                 .may_be_contiguous = strstr(text, "\"truncated\": true") != NULL,
                                 .from_array = true};
    size_t long_axes = result->planes_are_slices;
    for (size_t i = 0; i + (page->samples > 1 && !result->planes_are_slices ? 3 : 2) < count; i++) {
        if (lengths[i] > 1 && has_axes && (axes[i] == 'C' || axes[i] == 'T'))
            return fail_axis("tifffile", lengths[i], axes[i] == 'C' ? "channels" : "times");
        if (result->planes_are_slices && i == count - 3)
            continue;
        long_axes += lengths[i] > 1;
        result->pages *= lengths[i];
    }
    result->pages_are_exact = result->planes_are_slices;
    double spacing = strtod(after(text, "\"spacing\": "), NULL);
    if (spacing > 0)
        for (int axis = 0; axis < 3; axis++)
            set_voxel(&how->voxel, axis, axis < 2 ? page->pixel[axis] : spacing, after(text, "\"unit\": \""));
    return long_axes <= 1 ||
           refuse("this hyperstack has more than 3 dimensions; save the slices of one channel and time");
}

bool tiff_read_description(const tiff_first_page *page, reading *how, tiff_arrangement *result)
{
    const char *text = page->description;
    *result = (tiff_arrangement){0};
    if (strncmp(text, "ImageJ=", strlen("ImageJ=")) == 0)
        return read_imagej(page, how, result);
    if (*text == '{' && strstr(text, "\"shape\": ["))
        return read_shaped(page, after(text, "\"shape\": ["), how, result);
    if (strncmp(text, "shape=(", strlen("shape=(")) == 0)
        return read_shaped(page, after(text, "shape=("), how, result);
    return !next_element(text, "OME") || read_ome(page, how, result);
}
