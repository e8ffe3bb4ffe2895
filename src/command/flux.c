/* A face's flux is the solver's own, as docs/solvers.md defines it: the drop in u over the resistances of the
 * two half cells. It is per unit area, and positive along the axis. */
#include "flux.h"

#include <math.h>

static size_t index_of(const array *grid, const size_t point[3])
{
    return (point[2] * grid->size[1] + point[1]) * grid->size[0] + point[0];
}

static double k_along(const flux_source *source, int axis, size_t index)
{
    const tl_values *k = &source->k[axis];
    if (!k->array)
        return k->number;
    return source->u->grid.single ? (double)((const float *)k->array)[index]
                                  : ((const double *)k->array)[index];
}

static double half_cell(const flux_source *source, int axis, size_t index)
{
    return source->u->spacing[axis] / (2 * fabs(k_along(source, axis, index)));
}

/* Nothing passes an infinite resistance, whatever u is beyond it. */
static double flow(double drop, double resistance)
{
    return isinf(resistance) ? 0 : drop / resistance;
}

/* Through the face of a point's low or high side. A fixed side has none. */
static bool find_inflow(const flux_source *source, const size_t point[3], int axis, bool high, double *inflow)
{
    const array *u = &source->u->grid;
    const tl_boundary *side = &source->sides[2 * axis + high];
    size_t length = u->size[axis];
    size_t here = index_of(u, point);
    double own = half_cell(source, axis, here);
    bool outermost = point[axis] == (high ? length - 1 : 0);
    if (!outermost || side->kind == TL_PERIODIC) {
        size_t beside[3] = {point[0], point[1], point[2]};
        beside[axis] = outermost ? length - 1 - point[axis] : high ? point[axis] + 1 : point[axis] - 1;
        size_t there = index_of(u, beside);
        *inflow = flow(array_at(u, there) - array_at(u, here), own + half_cell(source, axis, there));
    } else if (side->kind == TL_WALL) {
        *inflow = flow(side->value - array_at(u, here), own);
    } else if (side->kind == TL_CONVECTIVE) {
        *inflow = flow(side->value - array_at(u, here), own + 1 / fabs(side->transfer));
    } else {
        *inflow = side->kind == TL_FLUX && !isinf(own) ? side->value : 0;
        return side->kind == TL_FLUX || side->kind == TL_INSULATED;
    }
    return true;
}

static void flux_at(const void *argument, const size_t point[3], double *values)
{
    const flux_source *source = argument;
    values[2] = 0;
    for (int axis = 0; axis < source->u->grid.rank; axis++) {
        double from_below;
        double from_above;
        int faces = find_inflow(source, point, axis, false, &from_below) +
                    find_inflow(source, point, axis, true, &from_above);
        values[axis] = (from_below - from_above) / (faces == 2 ? 2 : 1);
    }
}

static void k_at(const void *argument, const size_t point[3], double *values)
{
    const flux_source *source = argument;
    *values = k_along(source, 0, index_of(&source->u->grid, point));
}

static void k_by_axis_at(const void *argument, const size_t point[3], double *values)
{
    const flux_source *source = argument;
    const array *u = &source->u->grid;
    for (int axis = 0; axis < 3; axis++)
        values[axis] = axis < u->rank ? k_along(source, axis, index_of(u, point)) : 0;
}

void flux_set_sides(flux_source *source, const tl_boundary *boundary)
{
    for (int side = 0; side < 6; side++)
        if (boundary->side == TL_ALL_SIDES || side == (int)boundary->side ||
            (boundary->kind == TL_PERIODIC && side / 2 == (int)boundary->side / 2))
            source->sides[side] = *boundary;
}

void flux_describe(const flux_source *source, derived_array arrays[FLUX_ARRAYS])
{
    const tl_values *k = source->k;
    bool by_axis = false;
    for (int axis = 1; axis < source->u->grid.rank; axis++)
        by_axis |= k[axis].array != k->array || (!k->array && k[axis].number != k->number);
    arrays[0] = (derived_array){"k", by_axis ? 3 : 1, by_axis ? k_by_axis_at : k_at, source};
    arrays[1] = (derived_array){"flux", 3, flux_at, source};
}
