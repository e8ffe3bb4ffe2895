/* What the loops of real simulations hold. Only their compiled form needs to be fast. */
#ifndef COMPILED_TILES_STEPS_H
#define COMPILED_TILES_STEPS_H

#ifndef TL_COMPILED_PLAN
#define TL_AVX2_ONLY
#endif
#include <tailloop/step.h>

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS 0

TL_STEP(force, TL_SCALAR_UPDATE(amplitude), TL_SCALAR(time), TL_ITERATION(n))
{
    *amplitude = 1 + 0.25 * *amplitude + 1 / (1 + time + (double)(n % 5));
}

/* Each component comes from another neighbour, as in D2Q9, and mixes with those along a diagonal. */
TL_STEP(stream, TL_READ(double, u, 1), TL_WRITE(double, next), TL_SCALAR(amplitude),
        TL_VALUE(int, components), TL_VALUE(int, z), TL_MAX(most))
{
    const double diagonal = TL_AT(u, 1, 1, z) + 0.5 * TL_AT(u, -1, 1, -z) + 0.001 * (double)(TL_X - TL_Y);
    for (int i = 0; i < components; i++)
        TL_AT(next, 0, 0, 0, i) = (TL_AT(u, i % 3 - 1, i / 3 - 1, 0, i) + diagonal) / (1 + amplitude);
    TL_REDUCE(most, TL_AT(next));
}

TL_STEP(both_faces, TL_READ(double, first, 0), TL_READ(double, last, 0), TL_WRITE(double, below),
        TL_WRITE(double, above), TL_VALUE(int, components))
{
    for (int i = 0; i < components; i++) {
        TL_AT(below, 0, 0, 0, i) = TL_AT(last, 0, 0, 0, i);
        TL_AT(above, 0, 0, 0, i) = TL_AT(first, 0, 0, 0, i);
    }
}

TL_STEP(look_up, TL_UPDATE(double, u), TL_TABLE(double, table))
{
    TL_AT(u) += TL_ELEMENT(table, TL_X % 3);
}

TL_STEP(deposit, TL_READ(double, u, 0), TL_SCATTER(double, bins))
{
    TL_ELEMENT(bins, TL_X, TL_Y) = TL_AT(u);
}

TL_MODULE(simulation, force, stream, both_faces, look_up, deposit);

#endif
