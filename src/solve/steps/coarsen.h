/* The next level's operator for variable coefficients, by semicoarsening with operator-dependent
 * interpolation (Ashby and Falgout, 1996). Coarse point i along the halved axis is fine point 2i - 1.
 *
 * Component a of `links` is a point's conductance along axis a to values that are held. The finest level has
 * these among its faces; a coarse level has them in its sink, and has faces only between its own points. */
#ifndef SOLVE_STEPS_COARSEN_H
#define SOLVE_STEPS_COARSEN_H

#include "transfer.h"

TL_FUNCTION tl_point moved(tl_point p, int axis, int64_t distance)
{
    const tl_point to = {p.x + (axis == 0) * distance, p.y + (axis == 1) * distance,
                         p.z + (axis == 2) * distance};
    return to;
}

TL_FUNCTION int64_t index_along(tl_point p, int axis)
{
    return axis == 0 ? p.x : axis == 1 ? p.y : p.z;
}

#define AT(field, p, component) TL_ELEMENT(field, (p).x, (p).y, (p).z, component)
#define FINE_LEVEL                                                                                  \
    TL_TABLE(real, faces), TL_TABLE(real, sink), TL_TABLE(real, links), TL_VALUE(solve_grid, grid), \
        TL_VALUE(int, axis), TL_VALUE(int, finest)

/* The face between p and its lower neighbour along b, unless one of them is not free. */
#define COUPLING(p, b) \
    (!finest || (AT(sink, p, 0) >= 0 && AT(sink, moved(p, b, -1), 0) >= 0) ? AT(faces, p, b) : 0)
#define DRAIN(p) (AT(sink, p, 0) > 0 ? AT(sink, p, 0) : 0)

TL_STEP(NAMED(find_links), TL_READ(real, faces, 1), TL_READ(real, sink, 1), TL_VALUE(int, axis),
        TL_WRITE(real, links))
{
    const int x = axis == 0, y = axis == 1, z = axis == 2;
    const real low = TL_AT(faces, 0, 0, 0, axis), high = TL_AT(faces, x, y, z, axis);
    const real held = (TL_AT(sink, -x, -y, -z) < 0 ? low : 0) + (TL_AT(sink, x, y, z) < 0 ? high : 0);
    TL_AT(links, 0, 0, 0, axis) = TL_AT(sink) >= 0 ? held : 0;
}

/* The weights of the odd point after each coarse point. One that is cut off along the axis, but not
 * altogether, follows its neighbours evenly: otherwise thin channels across the axis would be lost. */
TL_STEP(NAMED(weigh), FINE_LEVEL, TL_WRITE(float, weights))
{
    const tl_point here = {TL_X, TL_Y, TL_Z}, odd = moved(here, axis, index_along(here, axis));
    const real lower = COUPLING(odd, axis), upper = COUPLING(moved(odd, axis, 1), axis);
    const real sum = lower + upper + AT(links, odd, axis);
    if (sum > 0) {
        TL_AT(weights, 0, 0, 0, LOWER) = (float)(lower / sum);
        TL_AT(weights, 0, 0, 0, UPPER) = (float)(upper / sum);
        return;
    }
    real diagonal = AT(sink, odd, 0);
    for (int b = 0; b < grid.axes; b++)
        diagonal += AT(faces, odd, b) + AT(faces, moved(odd, b, 1), b);
    const float share = AT(sink, odd, 0) >= 0 && diagonal > 0 ? 0.5F : 0;
    const int has_next = grid.periodic[axis] || index_along(odd, axis) < grid.count[axis];
    TL_AT(weights, 0, 0, 0, LOWER) = has_next ? share : 2 * share;
    TL_AT(weights, 0, 0, 0, UPPER) = has_next ? share : 0;
}

TL_STEP(NAMED(coarsen), FINE_LEVEL, TL_TABLE(float, weights), TL_WRITE(real, coarse_faces),
        TL_WRITE(real, coarse_sink), TL_WRITE(real, coarse_links))
{
    const tl_point here = {TL_X, TL_Y, TL_Z}, previous = moved(here, axis, -1);
    const int64_t index = index_along(here, axis), count = grid.count[axis];
    const tl_point even = moved(here, axis, index - 1), before = moved(even, axis, -1),
                   after = moved(even, axis, 1);
    const real in_before = AT(weights, previous, UPPER), in_after = AT(weights, here, LOWER);

    real drain = DRAIN(even) + in_before * DRAIN(before) + in_after * DRAIN(after);
    real bends = 0;
    for (int b = 0; b < grid.axes; b++) {
        const real link =
            AT(links, even, b) + in_before * AT(links, before, b) + in_after * AT(links, after, b);
        TL_AT(coarse_links, 0, 0, 0, b) = link;
        drain += finest ? link : 0;
        if (b == axis)
            continue;
        /* Across the axis, each odd face counts by the mean weight of its two ends. */
        const real beside_before = AT(weights, moved(previous, b, -1), UPPER);
        const real beside_after = AT(weights, moved(here, b, -1), LOWER);
        const real face_before = COUPLING(before, b);
        TL_AT(coarse_faces, 0, 0, 0, b) = COUPLING(even, b) +
                                          face_before * ((in_before + beside_before) / 2) +
                                          COUPLING(after, b) * ((in_after + beside_after) / 2);
        /* Where neighbouring odd points follow different coarse points, their face carries flow along the
         * axis. */
        bends +=
            face_before * fabs(in_before - beside_before) +
            COUPLING(moved(before, b, 1), b) * fabs(in_before - AT(weights, moved(previous, b, 1), UPPER));
    }
    TL_AT(coarse_sink) = drain;

    real along = 0;
    if (index > 1 || (grid.periodic[axis] && count > 2 && count % 2 == 0)) {
        /* The face below the ghost at index 0 is the last but one. */
        const tl_point odd = index > 1 ? before : moved(before, axis, count);
        along = COUPLING(odd, axis) * in_before + bends / 4;
    } else if (grid.periodic[axis] && count > 2) {
        along = COUPLING(even, axis);
    }
    TL_AT(coarse_faces, 0, 0, 0, axis) = along;
}

#endif
