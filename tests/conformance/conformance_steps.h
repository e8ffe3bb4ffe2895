/* Steps for the conformance suite. Those of the module `wrong` break the rules on purpose. */
#ifndef CONFORMANCE_STEPS_H
#define CONFORMANCE_STEPS_H

#include <tailloop/step.h>

typedef struct physics {
    char padding;
    double viscosity;
    int32_t order;
} physics;

TL_CONSTANT int weights[3] = {2, -3, 5};

#define EVERY_KIND(name, real)                                                                              \
    TL_STEP(name, TL_READ(real, near, 1), TL_READ_RANGE(real, ahead, 0, 2, -1, 0), TL_WRITE(real, written), \
            TL_UPDATE(real, updated), TL_TABLE(real, table), TL_READ(int32_t, target, 0),                   \
            TL_SCATTER(real, scattered), TL_VALUE(real, gain), TL_PARAMETERS(physics, constants),           \
            TL_SCALAR(dt), TL_ITERATION(n), TL_SUM(sum), TL_MAX(most), TL_MIN(least))                       \
    {                                                                                                       \
        const real slope = TL_AT(near, 1, -1, 1) - TL_AT(near, -1, 1, -1);                                  \
        const real value = (real)(gain * slope + TL_AT(ahead, 2, -1) / sqrt(TL_AT(near) + 1));              \
        TL_AT(written) = (real)fma(value, (real)constants.viscosity, (real)weights[TL_X % 3]);              \
        TL_AT(updated) += (real)dt * TL_ELEMENT(table, (TL_X + n) % 5, TL_Y % constants.order, TL_Z % 2);   \
        TL_ELEMENT(scattered, TL_AT(target)) = tl_max(value, slope);                                        \
        TL_REDUCE(sum, TL_X + 1000 * TL_Y);                                                                 \
        TL_REDUCE(sum, TL_Z);                                                                               \
        TL_REDUCE(most, value);                                                                             \
        if (slope > 0)                                                                                      \
            TL_REDUCE(least, slope);                                                                        \
    }
EVERY_KIND(every_kind_f32, float)
EVERY_KIND(every_kind_f64, double)

TL_STEP(widen, TL_READ(int8_t, a, 0), TL_READ(uint16_t, b, 0), TL_READ(int16_t, c, 0),
        TL_READ(uint32_t, d, 0), TL_WRITE(int64_t, total), TL_UPDATE(uint64_t, bits))
{
    TL_AT(total) = (int64_t)TL_AT(a) + TL_AT(b) + TL_AT(c) + TL_AT(d);
    TL_AT(bits) = ~TL_AT(bits);
}

TL_STEP(mark, TL_UPDATE(uint8_t, bytes), TL_SUM(sum))
{
    TL_AT(bytes) = (uint8_t)(TL_AT(bytes) + (TL_X + TL_Y) % 251);
    TL_REDUCE(sum, TL_AT(bytes));
}

TL_STEP(peek, TL_TABLE(uint8_t, bytes), TL_VALUE(tl_point, where), TL_SCALAR_UPDATE(found))
{
    *found = TL_ELEMENT(bytes, where.x, where.y);
}

TL_STEP(stream_components, TL_READ(double, from, 1), TL_WRITE(double, to))
{
    for (int component = 0; component < 3; component++)
        TL_AT(to, 0, 0, 0, component) = TL_AT(from, component - 1, 0, 0, (component + 1) % 3);
}

/* Gives the stop rule a chosen value at each iteration. */
TL_STEP(replay, TL_TABLE(double, script), TL_ITERATION(n), TL_UPDATE(double, visits), TL_MAX(value))
{
    TL_AT(visits) += 1;
    TL_REDUCE(value, TL_ELEMENT(script, n));
}

TL_STEP(relax_3d, TL_READ(double, u, 1), TL_WRITE(double, next), TL_MAX(change))
{
    const double mean = (TL_AT(u, 1) + TL_AT(u, -1) + TL_AT(u, 0, 1) + TL_AT(u, 0, -1) + TL_AT(u, 0, 0, 1) +
                         TL_AT(u, 0, 0, -1)) /
                        6;
    TL_REDUCE(change, fabs(mean - TL_AT(u)));
    TL_AT(next) = mean;
}

TL_STEP(himeno, TL_READ(float, p, 1), TL_WRITE(float, next), TL_SUM(residual))
{
    const float sum = TL_AT(p, 1) + TL_AT(p, -1) + TL_AT(p, 0, 1) + TL_AT(p, 0, -1) + TL_AT(p, 0, 0, 1) +
                      TL_AT(p, 0, 0, -1);
    const float s = sum / 6 - TL_AT(p);
    TL_AT(next) = TL_AT(p) + 0.8F * s;
    TL_REDUCE(residual, s * s);
}

TL_MODULE(conformance, every_kind_f32, every_kind_f64, widen, mark, peek, stream_components, replay, relax_3d,
          himeno);

/* Point (5, 3) alone reads at an offset and a component of the caller's choice. */
TL_STEP(stray, TL_READ(double, pressure, 1), TL_WRITE(double, out), TL_VALUE(int, dx),
        TL_VALUE(int, component))
{
    TL_AT(out) = TL_X == 5 && TL_Y == 3 ? TL_AT(pressure, dx, 0, 0, component) : 0;
}

TL_STEP(spill, TL_WRITE(double, velocity))
{
    TL_AT(velocity, TL_X == 5 && TL_Y == 3) = 1;
}

TL_STEP(shuffle, TL_TABLE(double, source), TL_SCATTER(double, trace), TL_READ(double, from, 0),
        TL_READ(double, to, 0))
{
    TL_ELEMENT(trace, TL_AT(to)) = TL_ELEMENT(source, TL_AT(from));
}

TL_MODULE(wrong, stray, spill, shuffle);

#endif
