/* Reaching the data of fields and scalars from the host. */
#include "edges.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

char *tl_field_current(tl_field *field)
{
    field->context->collect_runs(field->context);
    const tl_field *root = field->root;
    return (char *)(root->parked ? root->parked : root->address) + tl_field_offset(field);
}

void *tl_field_data(tl_field *field)
{
    if (tl_check_field(field, NULL, "the field") != TL_OK)
        return NULL;
    tl_field *root = field->root;
    if (field->context->in_call)
        return tl_field_current(field);
    if (!root->home) {
        field->context->collect_runs(field->context);
        root->home = root->address;
    }
    return (char *)root->home + tl_field_offset(field);
}

/* A field as nested runs of elements, with neighbouring axes joined wherever no gap lies between them. The
 * first run is contiguous, and the second is the rows of one copy. */
typedef struct pieces {
    size_t count[5], pitch[5], dense_pitch[5];
} pieces;

static pieces cut_into_pieces(const tl_field *field)
{
    const size_t element = tl_type_size(field->type);
    pieces cut = {.count = {1, 1, 1, 1, 1}, .pitch = {element}, .dense_pitch = {element}};
    for (int axis = 0, level = 0; axis < 4; axis++) {
        const size_t pitch = (size_t)tl_field_stride(field, axis) * element;
        if (field->size[axis] > 1 && pitch != cut.pitch[level] * cut.count[level]) {
            level++;
            cut.pitch[level] = pitch;
            cut.dense_pitch[level] = cut.dense_pitch[level - 1] * cut.count[level - 1];
        }
        cut.count[level] *= (size_t)field->size[axis];
    }
    return cut;
}

static size_t dense_bytes(const tl_field *field)
{
    return (size_t)(field->size[0] * field->size[1] * field->size[2] * field->size[3]) *
           tl_type_size(field->type);
}

/* Exactly one of `from` and `to` is dense memory of the caller's. */
static tl_status transfer(tl_field *field, const char *from, char *to, size_t bytes)
{
    TL_TRY(tl_check_field(field, NULL, "the field"));
    TL_TRY(tl_check_transferable(field));
    if (!from && !to)
        return tl_missing("the array to copy");
    if (bytes != dense_bytes(field))
        return tl_fail(TL_ERROR_ARGUMENT, "the array has %zu bytes, but the field holds %zu", bytes,
                       dense_bytes(field));
    tl_context *context = field->context;
    char *const data = tl_field_current(field);
    const pieces cut = cut_into_pieces(field);
    const size_t width = cut.count[0] * cut.pitch[0], pitch = cut.count[1] > 1 ? cut.pitch[1] : width;
    tl_status status = TL_OK;
    for (size_t n = 0; status == TL_OK && n < cut.count[2] * cut.count[3] * cut.count[4]; n++) {
        char *piece = data + n % cut.count[2] * cut.pitch[2] +
                      n / cut.count[2] % cut.count[3] * cut.pitch[3] +
                      n / cut.count[2] / cut.count[3] * cut.pitch[4];
        const size_t dense = n * width * cut.count[1];
        status = context->backend->copy(
            context, from ? (tl_copy){piece, from + dense, pitch, width, width, cut.count[1]}
                          : (tl_copy){to + dense, piece, width, pitch, width, cut.count[1]});
    }
    /* Even after a failure, no copy may still be using the caller's memory. */
    const tl_status finished = context->backend->finish(context);
    return finished != TL_OK ? finished : status;
}

tl_status tl_field_upload(tl_field *field, const void *data, size_t bytes)
{
    return transfer(field, data, NULL, bytes);
}

tl_status tl_field_download(tl_field *field, void *data, size_t bytes)
{
    return transfer(field, NULL, data, bytes);
}

static tl_status encode(tl_type type, double value, void *element)
{
    if (type == TL_C128 || type == TL_C64) /* the imaginary part stays 0 */
        type = type == TL_C128 ? TL_F64 : TL_F32;
#define IS_WHOLE(name, number, c_type) [number] = (c_type)0.5 == 0,
#define IS_SIGNED(name, number, c_type) [number] = (c_type)-1 < 1,
    static const bool whole[] = {TL_TYPES(IS_WHOLE)}, is_signed[] = {TL_TYPES(IS_SIGNED)};
    const double limit = ldexp(1, (int)(8 * tl_type_size(type)) - is_signed[type]);
    if (whole[type] && !(value == floor(value) && value < limit && value >= (is_signed[type] ? -limit : 0)))
        return tl_fail(TL_ERROR_ARGUMENT, "a field of %s cannot hold %g", tl_type_name(type), value);
#define ENCODE(name, number, c_type) \
    if (type == (name))              \
        memcpy(element, &(c_type){(c_type)value}, sizeof(c_type));
    TL_TYPES(ENCODE)
    return TL_OK;
}

/* Uploads one buffer of equal values over and over: whole rows where they fit, and else parts of a row. */
tl_status tl_field_fill(tl_field *field, double value)
{
    enum { BUFFER_ELEMENTS = 1 << 17 };
    char encoded[sizeof(tl_complex)] = {0};
    TL_TRY(tl_check_field(field, NULL, "the field"));
    TL_TRY(tl_check_transferable(field));
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    const volatile double given = value; /* so that it is not converted any sooner */
    tl_status status = encode(field->type, given, encoded);
    fesetenv(&callers);
    TL_TRY(status);
    const size_t element = tl_type_size(field->type);
    int64_t most[3], elements = field->size[3];
    for (int axis = 0; axis < 3; axis++) {
        most[axis] = tl_least(field->size[axis], tl_greatest(BUFFER_ELEMENTS / elements, 1));
        elements *= most[axis];
    }
    char *buffer = tl_zeroed((size_t)elements, element);
    if (!buffer)
        return TL_ERROR_MEMORY;
    for (int64_t i = 0; i < elements; i++)
        memcpy(buffer + (size_t)i * element, encoded, element);
    for (int64_t at[3] = {0}; status == TL_OK && at[2] < field->size[2];) {
        tl_field part = *field;
        for (int axis = 0; axis < 3; axis++) {
            part.origin[axis] += at[axis] * field->step[axis];
            part.size[axis] = tl_least(most[axis], field->size[axis] - at[axis]);
        }
        status = transfer(&part, buffer, NULL, dense_bytes(&part));
        for (int axis = 0; (at[axis] += most[axis]) >= field->size[axis] && axis < 2; axis++)
            at[axis] = 0;
    }
    free(buffer);
    return status;
}

tl_scalar *tl_scalar_create(tl_context *context, double value)
{
    tl_scalar *scalar = (tl_scalar *)tl_field_create(context, TL_F64, (tl_shape){.x = 1});
    if (!scalar)
        return NULL;
    scalar->field.unwritten = true;
    scalar->field.initial = value;
    const tl_status status = context->backend->copy(
        context, (tl_copy){scalar->field.address, &value, sizeof value, sizeof value, sizeof value, 1});
    if (!tl_created(TL_FIELD_HANDLE, scalar, status))
        tl_scalar_destroy(scalar);
    return status == TL_OK ? scalar : NULL;
}

void tl_scalar_destroy(tl_scalar *scalar)
{
    tl_field_destroy(tl_scalar_field(scalar));
}

tl_status tl_scalar_set(tl_scalar *scalar, double value)
{
    TL_TRY(tl_check_field(tl_scalar_field(scalar), NULL, "the scalar"));
    scalar->field.unwritten = false;
    return tl_field_upload(&scalar->field, &value, sizeof value);
}

tl_status tl_scalar_get(tl_scalar *scalar, double *value)
{
    TL_TRY(tl_check_field(tl_scalar_field(scalar), NULL, "the scalar"));
    return tl_field_download(&scalar->field, value, sizeof *value);
}

double *tl_scalar_data(tl_scalar *scalar)
{
    if (tl_check_field(tl_scalar_field(scalar), NULL, "the scalar") != TL_OK)
        return NULL;
    scalar->field.unwritten = false;
    scalar->field.home = scalar->field.address;
    return scalar->field.address;
}
