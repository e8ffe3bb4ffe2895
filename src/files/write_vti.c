/* VTK's XML image data. The arrays are appended raw, each after its length, with the grid's own first. */
#include "format.h"
#include "grid_formats.h"
#include "sample.h"

#include <inttypes.h>

enum { MOST_XML_BYTES = 1024, BATCH_VALUES = 3 * 1024 };

static uint64_t block_bytes(const array *grid, int components)
{
    return array_count(grid) * array_item_bytes(grid) * (uint64_t)components;
}

/* Returns the offset of the next array. */
static uint64_t declare(FILE *stream, const array *grid, const char *name, int components, uint64_t offset)
{
    fprintf(stream, "        <DataArray type=\"Float%d\" Name=\"", grid->single ? 32 : 64);
    format_escaped(stream, name, TL_IN_XML);
    if (components > 1)
        fprintf(stream, "\" NumberOfComponents=\"%d", components);
    fprintf(stream, "\" format=\"appended\" offset=\"%" PRIu64 "\"/>\n", offset);
    return offset + sizeof(uint64_t) + block_bytes(grid, components);
}

static void append_batch(FILE *stream, const double *values, size_t count, bool single)
{
    float narrow[BATCH_VALUES];
    for (size_t i = 0; single && i < count; i++)
        narrow[i] = (float)values[i];
    fwrite(single ? (const void *)narrow : values, single ? sizeof *narrow : sizeof *values, count, stream);
}

static void append_derived(FILE *stream, const array *grid, const derived_array *derived)
{
    uint64_t bytes = block_bytes(grid, derived->components);
    fwrite(&bytes, sizeof bytes, 1, stream);
    double batch[BATCH_VALUES];
    size_t count = 0;
    size_t point[3];
    for (point[2] = 0; point[2] < grid->size[2]; point[2]++)
        for (point[1] = 0; point[1] < grid->size[1] && !ferror(stream); point[1]++)
            for (point[0] = 0; point[0] < grid->size[0]; point[0]++) {
                derived->at(derived->source, point, batch + count);
                count += (size_t)derived->components;
                if (count == BATCH_VALUES) {
                    append_batch(stream, batch, count, grid->single);
                    count = 0;
                }
            }
    if (count > 0)
        append_batch(stream, batch, count, grid->single);
}

bool write_vti(FILE *stream, const void *content)
{
    const grid_output *output = content;
    const array *grid = &output->grid;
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
    fputs("\">\n", stream);
    uint64_t offset = declare(stream, grid, output->name, 1, 0);
    for (size_t i = 0; i < output->derived_count; i++)
        offset = declare(stream, grid, output->derived[i].name, output->derived[i].components, offset);
    fputs("      </PointData>\n"
          "    </Piece>\n"
          "  </ImageData>\n"
          "  <AppendedData encoding=\"raw\">\n_",
          stream);
    uint64_t bytes = block_bytes(grid, 1);
    fwrite(&bytes, sizeof bytes, 1, stream);
    fwrite(grid->values, 1, bytes, stream);
    for (size_t i = 0; i < output->derived_count; i++)
        append_derived(stream, grid, &output->derived[i]);
    fputs("\n  </AppendedData>\n</VTKFile>\n", stream);
    return true;
}

double vti_bytes(const grid_output *output)
{
    int components = 1;
    for (size_t i = 0; i < output->derived_count; i++)
        components += output->derived[i].components;
    return MOST_XML_BYTES + grid_points(&output->grid) * (double)array_item_bytes(&output->grid) * components;
}
