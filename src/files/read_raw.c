/* Samples with no header, x fastest: a .raw file, or the body of a .npy file. */
#include "format.h"
#include "readers.h"

#include <errno.h>

enum { CHUNK_ITEMS = 4096 };

bool read_exactly(FILE *file, void *buffer, size_t bytes)
{
    if (fread(buffer, 1, bytes, file) == bytes)
        return true;
    return ferror(file) ? fail_errno(errno, "cannot read") : refuse("the file is cut short");
}

bool read_samples(FILE *file, sample_type type, bool fortran_order, array *result)
{
    double *values = result->values;
    const size_t *size = result->size;
    size_t count = array_count(result);
    unsigned char chunk[CHUNK_ITEMS * sizeof(double)];
    for (size_t first = 0; first < count; first += CHUNK_ITEMS) {
        size_t items = count - first < CHUNK_ITEMS ? count - first : CHUNK_ITEMS;
        if (!read_exactly(file, chunk, items * (type.bits / 8)))
            return false;
        for (size_t i = 0; i < items; i++) {
            size_t index = first + i;
            if (fortran_order)
                index = (index % size[2] * size[1] + index / size[2] % size[1]) * size[0] +
                        index / size[2] / size[1];
            values[index] = sample_at(chunk, i, type);
        }
    }
    return true;
}

static const char *types_of_width(double bytes)
{
    return bytes == 1   ? "u8 or i8"
           : bytes == 2 ? "u16, i16 or f16"
           : bytes == 4 ? "f32, u32 or i32"
           : bytes == 8 ? "f64, u64 or i64"
                        : NULL;
}

bool read_raw(FILE *file, size_t bytes, reading *how, array *result)
{
    const array *shape = &how->raw_shape;
    if (shape->rank == 0)
        return refuse(
            "a raw file does not hold its shape; give --size NXxNYxNZ, with the fastest axis first");
    *result = (array){.rank = how->is_slice ? 2 : shape->rank, .size = {1, 1, 1}};
    double count = 1;
    for (int axis = 0; axis < result->rank; axis++) {
        result->size[axis] = shape->size[axis];
        count *= (double)shape->size[axis];
    }
    sample_type type = how->raw_type.bits ? how->raw_type : (sample_type){.kind = SAMPLE_UNSIGNED, .bits = 8};
    double needed = count * (double)type.bits / 8;
    if (needed == (double)bytes)
        return array_allocate(result) && read_samples(file, type, false, result);

    short_text size = format_shape(result->rank, result->size);
    const char *types = types_of_width((double)bytes / count);
    if (types)
        return refuse("the file has %g bytes for each of %s points; give --raw-type %s",
                      (double)bytes / count, size.text, types);
    return refuse("the file has %zu bytes, but %s points of %c%zu take %.15g; check --size and --raw-type, "
                  "and that the file has no header",
                  bytes, size.text, (char)type.kind, type.bits, needed);
}
