/* From k, c and the held points to faces and sinks, and the searches for bad input. */
#ifndef SOLVE_STEPS_DISCRETISE_H
#define SOLVE_STEPS_DISCRETISE_H

#include "grid.h"

#include <float.h>

#define LARGEST (sizeof(real) == sizeof(float) ? (double)FLT_MAX : DBL_MAX)
#define PLACE ((double)(int32_t)TL_X + width * ((double)TL_Y + height * (double)TL_Z))

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS TL_REDUCING_LOOP

/* The first point, in storage order, that is below `least` or not finite; infinity if there is none. */
TL_STEP(NAMED(inspect), TL_READ(real, v, 0), TL_VALUE(double, least), TL_VALUE(double, width),
        TL_VALUE(double, height), TL_MIN(first))
{
    const double value = TL_AT(v);
    TL_REDUCE(first, (value >= least) & (fabs(value) <= LARGEST) ? (double)INFINITY : PLACE);
}

TL_STEP(NAMED(find_lost_source), TL_READ(real, f, 0), TL_READ(real, sink, 0), TL_VALUE(double, width),
        TL_VALUE(double, height), TL_MIN(first))
{
    if (TL_AT(sink) == SINK_INERT && TL_AT(f) != 0)
        TL_REDUCE(first, PLACE);
}

/* `unlike` counts the points that conduct by one of k and `other` alone. */
TL_STEP(NAMED(survey), NUMBER_OR_ARRAY(k), NUMBER_OR_ARRAY(other), TL_SUM(total), TL_SUM(conducting),
        TL_SUM(unlike), TL_MIN(weakest), TL_MAX(most))
{
    const double conductivity = HERE(k), beside = HERE(other), conducts = conductivity > 0 ? 1 : 0;
    TL_REDUCE(total, conductivity);
    TL_REDUCE(conducting, conducts);
    TL_REDUCE(unlike, fabs(conducts - (beside > 0 ? 1 : 0)));
    TL_REDUCE(weakest, conductivity > 0 ? conductivity : DBL_MAX);
    TL_REDUCE(most, conductivity);
}

TL_STEP(NAMED(classify), NUMBER_OR_ARRAY(k), NUMBER_OR_ARRAY(c), TL_TABLE(uint8_t, fixed),
        TL_VALUE(int, fixed_is_array), TL_WRITE(real, sink), TL_SUM(free_points), TL_MIN(least_c),
        TL_MAX(most_c))
{
    const real conductivity = HERE(k), drain = HERE(c);
    const real open = (conductivity == 0) & (drain == 0) ? (real)SINK_INERT : drain;
    const real kind = HERE(fixed) ? (real)SINK_HELD : open;
    TL_AT(sink) = kind;
    TL_REDUCE(free_points, kind >= 0 ? 1.0 : 0.0);
    TL_REDUCE(least_c, drain);
    TL_REDUCE(most_c, drain);
}

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS 0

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

/* A point conducts if it is free and k is not 0. It is an anchor if it also has a sink or a held neighbour,
 * and has a further bit for each side that holds it. */
enum { ROLE_NONE = 0, ROLE_CONDUCTS = 1, ROLE_ANCHOR = 2, ROLE_AT_X0 = 4 };

TL_STEP(NAMED(find_roles), NUMBER_OR_ARRAY(k), TL_READ(real, faces, 1), TL_READ(real, sink, 1),
        TL_VALUE(int, axes), TL_WRITE(uint8_t, roles), TL_MAX(highest))
{
    int role = ROLE_CONDUCTS | (TL_AT(sink) > 0 ? ROLE_ANCHOR : 0);
    for (int side = 0; side < 2 * axes; side++) {
        const int axis = side / 2, high = side % 2, x = axis == 0, y = axis == 1, z = axis == 2,
                  out = 2 * high - 1;
        const real beyond = TL_AT(sink, x * out, y * out, z * out);
        if (beyond < 0 && TL_AT(faces, x * high, y * high, z * high, axis) > 0)
            role |= ROLE_ANCHOR | (beyond == SINK_GHOST ? ROLE_AT_X0 << side : 0);
    }
    role = TL_AT(sink) < 0 || HERE(k) == 0 ? ROLE_NONE : role;
    TL_AT(roles) = (uint8_t)role;
    TL_REDUCE(highest, role);
}

#endif
