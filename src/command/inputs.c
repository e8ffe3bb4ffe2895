#include "inputs.h"

#include "files/format.h"
#include "files/read.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const OPTION_NAMES[INPUT_COUNT] = {[INPUT_K] = "--k",
                                                      [INPUT_C] = "--c",
                                                      [INPUT_RHS] = "--rhs",
                                                      [INPUT_INIT] = "--init",
                                                      [INPUT_FIXED] = "--fixed"};

/* NaN stays, so that the solver names the point. */
static double k_of_level(const request *wanted, double value)
{
    for (size_t i = wanted->level_count; i-- > 0;)
        if (value >= wanted->levels[i].low && value <= wanted->levels[i].high)
            return wanted->levels[i].k;
    return isnan(value) ? value : 0;
}

static void map_levels(const request *wanted, array *k)
{
    double *values = k->values;
    for (size_t i = 0; i < array_count(k); i++)
        values[i] = k_of_level(wanted, values[i]);
}

static void shrink(array *grid, size_t item_bytes)
{
    void *smaller = realloc(grid->values, array_count(grid) * item_bytes);
    grid->values = smaller ? smaller : grid->values;
}

/* These two convert in place, where each item lands at or before the double that it came from. */
static void to_floats(array *grid)
{
    for (size_t i = 0; i < array_count(grid); i++) {
        float value = (float)array_at(grid, i);
        memcpy((float *)grid->values + i, &value, sizeof value);
    }
    grid->single = true;
    shrink(grid, sizeof(float));
}

static bool to_mask(array *grid, const char *path)
{
    const size_t *size = grid->size;
    for (size_t i = 0; i < array_count(grid); i++) {
        double value = array_at(grid, i);
        if (isnan(value)) {
            refuse("NaN at x = %zu, y = %zu, z = %zu; use 0 for a free point", i % size[0],
                   i / size[0] % size[1], i / size[0] / size[1]);
            return fail_in(path);
        }
        ((uint8_t *)grid->values)[i] = value != 0;
    }
    shrink(grid, 1);
    return true;
}

/* The first shape that is given is the grid's. `source` names the option that gave it. */
static bool match_shape(const array *grid, input_kind kind, array *shape, const char **source)
{
    if (grid->rank < 2)
        return refuse("the array has %d dimension%s, and a grid needs a 2D or 3D shape", grid->rank,
                      grid->rank == 1 ? "" : "s");
    if (shape->rank == 0) {
        *shape = *grid;
        shape->values = NULL;
        *source = OPTION_NAMES[kind];
    }
    if (grid->rank == shape->rank && memcmp(grid->size, shape->size, sizeof grid->size) == 0)
        return true;
    return refuse("its shape is %s, but that of %s is %s (x first, which is numpy's last axis)",
                  format_shape(grid->rank, grid->size).text, *source,
                  format_shape(shape->rank, shape->size).text);
}

static bool read_one(const request *wanted, input_kind kind, input_set *inputs, const char **source)
{
    const char *path = wanted->inputs[kind].path;
    array *grid = &inputs->arrays[kind];
    if (!array_read(path, grid))
        return false;
    if (!match_shape(grid, kind, &inputs->shape, source))
        return fail_in(path);
    if (kind == INPUT_FIXED)
        return to_mask(grid, path);
    if (kind == INPUT_K && wanted->level_count > 0)
        map_levels(wanted, grid);
    if (wanted->solver.precision == TL_F32)
        to_floats(grid);
    return true;
}

bool inputs_read(const request *wanted, input_set *inputs)
{
    const char *source = "--size";
    inputs->shape =
        (array){.rank = wanted->rank, .size = {wanted->size[0], wanted->size[1], wanted->size[2]}};
    for (input_kind kind = 0; kind < INPUT_COUNT; kind++)
        if (wanted->inputs[kind].path && !read_one(wanted, kind, inputs, &source))
            return fail_in(OPTION_NAMES[kind]);
    inputs->shape.single = wanted->solver.precision == TL_F32;

    int rank = inputs->shape.rank;
    if (rank == 0)
        return refuse("the grid has no size; give --size, such as --size 256x256, or an array file");
    if (wanted->spacing_count != 1 && wanted->spacing_count != rank)
        return refuse("--spacing has %d numbers, but the grid is %dD", wanted->spacing_count, rank);
    for (int axis = 0; axis < 3; axis++)
        inputs->spacing[axis] = wanted->spacing[axis < wanted->spacing_count ? axis : 0];
    return true;
}

void inputs_free(input_set *inputs)
{
    for (input_kind kind = 0; kind < INPUT_COUNT; kind++)
        array_free(&inputs->arrays[kind]);
}
