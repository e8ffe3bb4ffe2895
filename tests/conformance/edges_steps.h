/* Steps that read across seams. */
#ifndef EDGES_STEPS_H
#define EDGES_STEPS_H

#include <tailloop/step.h>

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS 0

/* Each neighbour has another weight, so that a ghost from the wrong place shows. */
TL_STEP(blend, TL_READ(double, from, 2), TL_WRITE(double, to), TL_VALUE(tl_point, reach),
        TL_VALUE(int, components))
{
    for (int component = 0; component < components; component++) {
        double sum = 0, weight = 0;
        for (int64_t z = -reach.z; z <= reach.z; z++)
            for (int64_t y = -reach.y; y <= reach.y; y++)
                for (int64_t x = -reach.x; x <= reach.x; x++)
                    sum += ++weight * TL_AT(from, x, y, z, component);
        TL_AT(to, 0, 0, 0, component) = sum / (weight * weight);
    }
}

TL_STEP(join_narrow, TL_READ_RANGE(uint8_t, bytes, -1, 0), TL_READ_RANGE(int16_t, shorts, 0, 1),
        TL_TABLE(float, floats), TL_WRITE(double, to))
{
    TL_AT(to) = 1e6 * TL_AT(bytes, -1) + 1e3 * TL_AT(shorts, 1) + TL_ELEMENT(floats, TL_X);
}

TL_STEP(join_pairs, TL_READ_COARSE(tl_complex, coarse, 0, 1), TL_READ_FINE(tl_complexf, fine, -1, 0),
        TL_WRITE(double, to))
{
    TL_AT(to) = 100 * TL_AT(coarse, 1).im + TL_AT(fine, -1).im;
}

TL_MODULE(edges, blend, join_narrow, join_pairs);

#endif
