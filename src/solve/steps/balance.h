/* Flows into the free points, per unit volume. With constant coefficients `faces` and `sink` are not read. */
#ifndef SOLVE_STEPS_BALANCE_H
#define SOLVE_STEPS_BALANCE_H

#include "grid.h"

#define COEFFICIENTS \
    TL_TABLE(real, faces), TL_TABLE(real, sink), TL_VALUE(int, variable), TL_VALUE(solve_grid, grid)

/* Over the layer next to a side. */
TL_STEP(NAMED(side_flow), COEFFICIENTS, TL_READ(real, u, 1), TL_VALUE(int, side),
        TL_VALUE(double, constant_face), TL_VALUE(double, inflow), TL_SUM(flow), TL_SUM(size))
{
    const int axis = side / 2, high = side % 2, outward = 2 * high - 1;
    const int x = axis == 0, y = axis == 1, z = axis == 2;
    double face = constant_face;
    if (variable) {
        if (TL_ELEMENT(sink, TL_X, TL_Y, TL_Z) < 0 ||
            TL_ELEMENT(sink, TL_X + x * outward, TL_Y + y * outward, TL_Z + z * outward) == SINK_HELD)
            return;
        face = TL_ELEMENT(faces, TL_X + x * high, TL_Y + y * high, TL_Z + z * high, axis);
    }
    const double entering =
        face * ((double)TL_AT(u, x * outward, y * outward, z * outward) - TL_AT(u)) + inflow;
    TL_REDUCE(flow, entering);
    TL_REDUCE(size, fabs(entering));
}

/* From the points held by the mask, and from sources less sinks. */
TL_STEP(NAMED(inner_flow), COEFFICIENTS, TL_READ(real, u, 1), NUMBER_OR_ARRAY(f), TL_SUM(held), TL_SUM(made),
        TL_SUM(size))
{
    const double c = variable ? (double)TL_ELEMENT(sink, TL_X, TL_Y, TL_Z) : grid.c, value = TL_AT(u);
    if (c < 0)
        return;
    TL_REDUCE(made, HERE(f) - c * value);
    TL_REDUCE(size, fabs(HERE(f)) + fabs(c * value));
    for (int side = 0; variable && side < 2 * grid.axes; side++) {
        const int axis = side / 2, high = side % 2, outward = 2 * high - 1;
        const int x = axis == 0, y = axis == 1, z = axis == 2;
        if (TL_ELEMENT(sink, TL_X + x * outward, TL_Y + y * outward, TL_Z + z * outward) != SINK_HELD)
            continue;
        const double face = TL_ELEMENT(faces, TL_X + x * high, TL_Y + y * high, TL_Z + z * high, axis);
        const double entering = face * (TL_AT(u, x * outward, y * outward, z * outward) - value);
        TL_REDUCE(held, entering);
        TL_REDUCE(size, fabs(entering));
    }
}

#endif
