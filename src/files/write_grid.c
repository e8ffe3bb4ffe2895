#include "canvas.h"
#include "colour_map.h"
#include "format.h"
#include "output.h"
#include "path.h"
#include "sample.h"
#include "writers.h"

#include <stdint.h>

static bool write_npy(FILE *stream, const void *content)
{
    /* The values start at a multiple of 64 bytes, and three lengths of any size fit before the second. */
    enum { HEADER_BYTES = 128, PREFIX_BYTES = 10, TEXT_BYTES = HEADER_BYTES - PREFIX_BYTES };
    const array *grid = &((const grid_output *)content)->grid;
    char depth[32] = "";
    char text[2 * TEXT_BYTES];
    if (grid->rank == 3)
        snprintf(depth, sizeof depth, "%zu, ", grid->size[2]);
    snprintf(text, sizeof text, "{'descr': '%cf%zu', 'fortran_order': False, 'shape': (%s%zu, %zu), }",
             HOST_IS_BIG_ENDIAN ? '>' : '<', array_item_bytes(grid), depth, grid->size[1], grid->size[0]);
    fprintf(stream, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, TEXT_BYTES, 0, TEXT_BYTES - 1, text);
    fwrite(grid->values, array_item_bytes(grid), array_count(grid), stream);
    return true;
}

static bool write_csv(FILE *stream, const void *content)
{
    const array *grid = &((const grid_output *)content)->grid;
    for (size_t i = 0; i < array_count(grid) && !ferror(stream); i++) {
        fputs(format_exact(array_at(grid, i), grid->single).text, stream);
        fputc((i + 1) % grid->size[0] ? ',' : '\n', stream);
    }
    return true;
}

/* VTK's XML image data, with the values appended as they lie in memory. */
static bool write_vti(FILE *stream, const void *content)
{
    const grid_output *output = content;
    const array *grid = &output->grid;
    uint64_t bytes = array_count(grid) * array_item_bytes(grid);
    char extent[80];
    snprintf(extent, sizeof extent, "0 %zu 0 %zu 0 %zu", grid->size[0] - 1, grid->size[1] - 1,
             grid->size[2] - 1);
    fprintf(stream,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"%s\" header_type=\"UInt64\">\n"
            "  <ImageData WholeExtent=\"%s\" Origin=\"0 0 0\" Spacing=\"%.17g %.17g %.17g\">\n"
            "    <Piece Extent=\"%s\">\n"
            "      <PointData Scalars=\"",
            HOST_IS_BIG_ENDIAN ? "BigEndian" : "LittleEndian", extent, output->spacing[0], output->spacing[1],
            grid->rank == 3 ? output->spacing[2] : 1.0, extent);
    format_escaped(stream, output->name, TL_IN_XML);
    fprintf(stream, "\">\n        <DataArray type=\"Float%d\" Name=\"", grid->single ? 32 : 64);
    format_escaped(stream, output->name, TL_IN_XML);
    fputs("\" format=\"appended\" offset=\"0\"/>\n"
          "      </PointData>\n"
          "    </Piece>\n"
          "  </ImageData>\n"
          "  <AppendedData encoding=\"raw\">\n_",
          stream);
    fwrite(&bytes, sizeof bytes, 1, stream);
    fwrite(grid->values, 1, bytes, stream);
    fputs("\n  </AppendedData>\n</VTKFile>\n", stream);
    return true;
}

static output_writer *choose_writer(const char *path, int rank)
{
    bool csv = path_has_extension(path, ".csv");
    if (path_has_extension(path, ".npy"))
        return write_npy;
    if (path_has_extension(path, ".vti"))
        return write_vti;
    if (csv && rank == 2)
        return write_csv;
    if (csv)
        refuse("a .csv file holds a 2D grid; write this 3D one as .npy or .vti");
    else if (!path_has_extension(path, ".png"))
        refuse("the name must end in .npy, .csv, .vti or .png");
    else if (canvas_can_write())
        return write_colour_map;
    return NULL;
}

bool grid_probe(const char *path, int rank)
{
    return choose_writer(path, rank) ? output_probe(path) : fail_in(path);
}

bool grid_write(const char *path, const grid_output *content)
{
    output_writer *write = choose_writer(path, content->grid.rank);
    return write ? output_write(path, write, content) : fail_in(path);
}
