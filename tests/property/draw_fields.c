/* Draws the size of a world, its fields and their first values. */
#include "world.h"

#include <stdlib.h>

static void draw_size(struct world *world, grid_size size)
{
    static const int64_t primes[] = {1, 1, 2, 3, 5, 7, 7, 11, 13};
    static const int64_t wide[][3] = {{257, 1, 1}, {521, 1, 1}, {263, 5, 1}, {37, 29, 1}, {259, 3, 3}};
    static const int64_t past_one_block[][3] = {{2297, 1, 1}, {8219, 1, 1},  {97, 89, 1},
                                                {263, 37, 1}, {1031, 11, 1}, {3, 2749, 1},
                                                {23, 23, 23}, {269, 7, 7},   {1, 101, 89}};
    static const int64_t past_the_cache[][3] = {
        {70001, 1, 1}, {2309, 31, 1}, {263, 271, 1}, {43, 41, 37}, {16411, 5, 1}};
    static const int64_t in_sweeps[][3] = {
        {2309, 47, 1}, {5003, 23, 1}, {199, 271, 1}, {61, 47, 37}, {40009, 1, 1}};
    if (size == IN_SWEEPS)
        memcpy(world->size, in_sweeps[draw(world, COUNT_OF(in_sweeps))], sizeof world->size);
    else if (size == PAST_THE_CACHE)
        memcpy(world->size, past_the_cache[draw(world, COUNT_OF(past_the_cache))], sizeof world->size);
    else if (size != WITHIN_ONE_BLOCK)
        memcpy(world->size, past_one_block[draw(world, COUNT_OF(past_one_block))], sizeof world->size);
    else if (one_in(world, 8))
        memcpy(world->size, wide[draw(world, COUNT_OF(wide))], sizeof world->size);
    else
        for (int axis = 0, axes = 1 + (int)draw(world, 3); axis < 3; axis++)
            world->size[axis] = axis < axes ? primes[draw(world, COUNT_OF(primes))] : 1;
    world->components = one_in(world, 4) ? 2 : 1;
}

static tl_shape shape_of(const struct world *world, const int64_t size[3])
{
    return (tl_shape){size[0], size[1], size[2], world->components};
}

static void fill(struct world *world, tl_field *field, tl_type type)
{
    const size_t bytes = bytes_of(field);
    void *values = malloc(bytes);
    for (size_t i = 0; type == TL_F64 && i < bytes / sizeof(double); i++)
        ((double *)values)[i] = random_fraction(&world->random);
    for (size_t i = 0; type == TL_F32 && i < bytes / sizeof(float); i++)
        ((float *)values)[i] = (float)random_fraction(&world->random);
    CHECK_OK(tl_field_upload(field, values, bytes));
    free(values);
}

static void keep(struct world *world, tl_field *handle, tl_type type, const int64_t size[3], int memory)
{
    fill(world, handle, type);
    tell(world, "field %d: %s, %ld x %ld x %ld x %ld, memory %d\n", world->field_count,
         type == TL_F64 ? "double" : "float", size[0], size[1], size[2], world->components, memory);
    world->fields[world->field_count++] =
        (world_field){handle, type, {size[0], size[1], size[2]}, .memory = memory};
}

static void keep_new(struct world *world, tl_type type, const int64_t size[3])
{
    keep(world, tl_field_create(world->context, type, shape_of(world, size)), type, size, world->field_count);
}

/* Room for a field of the world's size with any offset and padding that keep_wrapped() draws. */
static tl_field *create_backing(struct world *world)
{
    const int64_t row = world->size[0] + 2,
                  count = row * (world->size[1] * world->size[2] * world->components + 2);
    tl_field *backing = tl_field_create(world->context, TL_F64, (tl_shape){.x = count});
    fill(world, backing, TL_F64);
    return backing;
}

static void keep_wrapped(struct world *world, tl_field *backing, int memory)
{
    const int64_t row = world->size[0] + draw(world, 3), offsets[] = {0, 0, 1, row, row + 1};
    const int64_t offset = offsets[draw(world, COUNT_OF(offsets))];
    const tl_memory place = {(double *)tl_field_data(backing) + offset,
                             .row_pitch = (size_t)row * sizeof(double)};
    tell(world, "wrapped at %ld with rows of %ld, ", offset, row);
    keep(world, tl_field_wrap(world->context, TL_F64, shape_of(world, world->size), place), TL_F64,
         world->size, memory);
    world_field *kept = &world->fields[world->field_count - 1];
    kept->backing = memory > 0 && world->has[WRAPPED];
    kept->offset = offset;
    kept->row = row;
}

void add_random_fields(struct world *world, grid_size size)
{
    draw_size(world, size);
    tl_field *backings[2];
    int backing_count = 0;
    if (world->has[WRAPPED])
        keep_wrapped(world, backings[backing_count++] = create_backing(world), 0);
    else
        keep_new(world, TL_F64, world->size);
    world->swappable = world->has[FEW_FIELDS] ? 2 : 2 + (int)draw(world, 3);
    while (world->field_count < world->swappable)
        keep(world, tl_field_create_like(world->fields[0].handle), TL_F64, world->size, world->field_count);

    keep_new(world, TL_F32, world->size);
    int64_t finer[3];
    for (int axis = 0; axis < 3; axis++)
        finer[axis] = world->size[axis] == 1 ? 1 : world->size[axis] * (size == WITHIN_ONE_BLOCK ? 2 : 1) + 1;
    if (world->has[VIEWS])
        keep_new(world, TL_F64, finer);
    if (world->has[ALIASES]) {
        const int memory = world->field_count;
        backings[backing_count++] = create_backing(world);
        keep_wrapped(world, backings[backing_count - 1], memory);
        keep_wrapped(world, backings[backing_count - 1], memory);
    }
    world->usable = world->field_count;
    for (int i = 0; i < backing_count; i++)
        world->fields[world->field_count++].handle = backings[i];
}

/* From the last, so that a backing comes before the fields that are wrapped around it. */
void copy_fields(struct world *world)
{
    for (int i = world->field_count - 1; i >= 0; i--) {
        const world_field *field = &world->fields[i];
        tl_field_info info;
        CHECK_OK(tl_field_describe(field->handle, &info));
        const tl_shape shape = info.shape;
        const int64_t row = field->row ? field->row : shape.x;
        reference_field *copy = &world->expected.fields[i];
        *copy = (reference_field){.element = info.type == TL_F64 ? sizeof(double) : sizeof(float),
                                  .size = {shape.x, shape.y, shape.z, shape.components},
                                  .stride = {1, row, row * shape.y, row * shape.y * shape.z}};
        if (field->row) {
            copy->data =
                reference_element(&world->expected.fields[world->usable + field->backing], field->offset);
        } else {
            copy->data = malloc(bytes_of(field->handle));
            CHECK_OK(tl_field_download(field->handle, copy->data, bytes_of(field->handle)));
        }
    }
}
