/* D2Q9 lattice Boltzmann with one relaxation time, driven by a force along x. */
#include <tailloop/step.h>

enum { DIRECTIONS = 9 };
TL_CONSTANT int east[DIRECTIONS] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
TL_CONSTANT int north[DIRECTIONS] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
TL_CONSTANT int opposite[DIRECTIONS] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
TL_CONSTANT double weight[DIRECTIONS] = {4.0 / 9,  1.0 / 9,  1.0 / 9,  1.0 / 9, 1.0 / 9,
                                         1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};

typedef struct fluid {
    double tau, force;
} fluid;

TL_FUNCTION double equilibrium(int q, double density, double u, double v)
{
    const double along = east[q] * u + north[q] * v;
    return weight[q] * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (u * u + v * v));
}

TL_STEP(rest, TL_WRITE(double, f))
{
    for (int q = 0; q < DIRECTIONS; q++)
        TL_AT(f, 0, 0, 0, q) = weight[q];
}

/* A ghost point holds what the fluid sent towards it, turned round, so the wall lies half way between. */
TL_STEP(bounce, TL_READ_RANGE(double, fluid_row, -1, 1), TL_WRITE(double, ghost), TL_VALUE(int, inward))
{
    for (int q = 0; q < DIRECTIONS; q++)
        if (north[q] == inward)
            TL_AT(ghost, 0, 0, 0, q) = TL_AT(fluid_row, east[q], 0, 0, opposite[q]);
}

TL_STEP(stream_and_collide, TL_READ(double, f, 1), TL_WRITE(double, next), TL_UPDATE(double, speed),
        TL_PARAMETERS(fluid, water), TL_MAX(change))
{
    double arrived[DIRECTIONS], density = 0, u = 0, v = 0;
    for (int q = 0; q < DIRECTIONS; q++) {
        arrived[q] = TL_AT(f, -east[q], -north[q], 0, q);
        density += arrived[q];
        u += east[q] * arrived[q];
        v += north[q] * arrived[q];
    }
    u /= density;
    v /= density;
    for (int q = 0; q < DIRECTIONS; q++)
        TL_AT(next, 0, 0, 0, q) = arrived[q] + (equilibrium(q, density, u, v) - arrived[q]) / water.tau +
                                  3 * weight[q] * east[q] * water.force;
    TL_REDUCE(change, fabs(u + 0.5 * water.force - TL_AT(speed)));
    TL_AT(speed) = u + 0.5 * water.force;
}

TL_MODULE(channel, rest, bounce, stream_and_collide);
