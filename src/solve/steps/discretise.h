/* From k, c and the held points to faces and sinks, and the searches for bad input. */
#ifndef SOLVE_STEPS_DISCRETISE_H
#define SOLVE_STEPS_DISCRETISE_H

#include "grid.h"

#include <float.h>

#define LARGEST (sizeof(real) == sizeof(float) ? (double)FLT_MAX : DBL_MAX)
#define PLACE ((double)TL_X + width * ((double)TL_Y + height * (double)TL_Z))

/* The first point, in storage order, that is below `least` or not finite; infinity if there is none. */
TL_STEP(NAMED(inspect), TL_READ(real, v, 0), TL_VALUE(double, least), TL_VALUE(double, width),
        TL_VALUE(double, height), TL_MIN(first))
{
    const double value = TL_AT(v);
    if (!(value >= least && fabs(value) <= LARGEST))
        TL_REDUCE(first, PLACE);
}

TL_STEP(NAMED(find_lost_source), TL_READ(real, f, 0), TL_READ(real, sink, 0), TL_VALUE(double, width),
        TL_VALUE(double, height), TL_MIN(first))
{
    if (TL_AT(sink) == SINK_INERT && TL_AT(f) != 0)
        TL_REDUCE(first, PLACE);
}

TL_STEP(NAMED(classify), NUMBER_OR_ARRAY(k), NUMBER_OR_ARRAY(c), TL_TABLE(uint8_t, fixed),
        TL_VALUE(int, fixed_is_array), TL_WRITE(real, sink), TL_SUM(free_points), TL_MIN(least_k),
        TL_MAX(most_k), TL_MIN(least_c), TL_MIN(weakest_k), TL_MAX(most_c))
{
    const real conductivity = HERE(k), drain = HERE(c);
    const real open = conductivity == 0 && drain == 0 ? (real)SINK_INERT : drain;
    const real kind = HERE(fixed) ? (real)SINK_HELD : open;
    TL_AT(sink) = kind;
    TL_REDUCE(free_points, kind >= 0 ? 1.0 : 0.0);
    TL_REDUCE(least_k, conductivity);
    TL_REDUCE(most_k, conductivity);
    TL_REDUCE(least_c, drain);
    TL_REDUCE(weakest_k, conductivity > 0 ? conductivity : LARGEST);
    TL_REDUCE(most_c, drain);
}

/* A face is two half cells in series, of resistance h / 2k each. Beyond a side that is neither held nor
 * periodic, the side's own resistance takes the place of one; it is negative where there is no such side. */
TL_STEP(NAMED(connect), NUMBER_OR_ARRAY(k), TL_VALUE(int, axis), TL_VALUE(int64_t, count),
        TL_VALUE(double, h), TL_VALUE(double, low_resistance), TL_VALUE(double, high_resistance),
        TL_WRITE(real, faces))
{
    const int64_t index = axis == 0 ? TL_X : axis == 1 ? TL_Y : TL_Z;
    const double below = TL_ELEMENT(k, TL_X - (axis == 0), (TL_Y - (axis == 1)) * k_is_array,
                                    (TL_Z - (axis == 2)) * k_is_array);
    const double above = HERE(k);
    /* fabs makes the resistance of -0 positive, so that it cannot cancel its neighbour's. */
    const double lower = index == 1 && low_resistance >= 0 ? low_resistance : h / (2 * fabs(below));
    const double upper = index == count + 1 && high_resistance >= 0 ? high_resistance : h / (2 * fabs(above));
    TL_AT(faces, 0, 0, 0, axis) = (real)(1 / (h * (lower + upper)));
}

/* A point conducts if it is free and k is not 0. It is an anchor if it also has a sink or a held neighbour.
 */
enum { ROLE_NONE, ROLE_CONDUCTS, ROLE_ANCHOR };

TL_STEP(NAMED(find_roles), NUMBER_OR_ARRAY(k), TL_READ(real, faces, 1), TL_READ(real, sink, 1),
        TL_VALUE(int, axes), TL_WRITE(uint8_t, roles), TL_MAX(highest))
{
    int anchored = TL_AT(sink) > 0;
    for (int axis = 0; axis < axes; axis++) {
        const int x = axis == 0, y = axis == 1, z = axis == 2;
        anchored |= (TL_AT(sink, -x, -y, -z) < 0) & (TL_AT(faces, 0, 0, 0, axis) > 0);
        anchored |= (TL_AT(sink, x, y, z) < 0) & (TL_AT(faces, x, y, z, axis) > 0);
    }
    const int role = TL_AT(sink) < 0 || HERE(k) == 0 ? ROLE_NONE : anchored ? ROLE_ANCHOR : ROLE_CONDUCTS;
    TL_AT(roles) = (uint8_t)role;
    TL_REDUCE(highest, role);
}

#endif
