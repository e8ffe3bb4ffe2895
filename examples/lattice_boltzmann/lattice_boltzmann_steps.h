/* D2Q9 lattice Boltzmann with one relaxation time. The components of a field are the nine directions. */
#ifndef LATTICE_BOLTZMANN_STEPS_H
#define LATTICE_BOLTZMANN_STEPS_H

#include <tailloop/step.h>

enum { REST, EAST, NORTH, WEST, SOUTH, NORTH_EAST, NORTH_WEST, SOUTH_WEST, SOUTH_EAST, DIRECTIONS };

/* With along = c.u, the equilibrium is weight * density * (1 - 1.5 u.u + 3 along + 4.5 along^2). `share` is
 * weight * density, and `isotropic` is 1 - 1.5 u.u. */
TL_FUNCTION double equilibrium(double share, double isotropic, double along)
{
    return share * (isotropic + along * (3 + 4.5 * along));
}

/* Each point pulls what its neighbours sent, and relaxes it: f = (1 - omega) f + omega equilibrium. The
 * directions are written out, so that the loop over points vectorises. */
TL_STEP(stream_and_collide, TL_READ(double, f, 1), TL_WRITE(double, next), TL_VALUE(double, omega))
{
    const double rest = TL_AT(f, 0, 0, 0, REST);
    const double e = TL_AT(f, -1, 0, 0, EAST), w = TL_AT(f, 1, 0, 0, WEST);
    const double n = TL_AT(f, 0, -1, 0, NORTH), s = TL_AT(f, 0, 1, 0, SOUTH);
    const double ne = TL_AT(f, -1, -1, 0, NORTH_EAST), sw = TL_AT(f, 1, 1, 0, SOUTH_WEST);
    const double nw = TL_AT(f, 1, -1, 0, NORTH_WEST), se = TL_AT(f, -1, 1, 0, SOUTH_EAST);

    const double eastward = e + ne + se, westward = w + nw + sw;
    const double density = rest + n + s + eastward + westward, volume = 1 / density;
    const double u = (eastward - westward) * volume, v = ((n + ne + nw) - (s + se + sw)) * volume;
    const double isotropic = 1 - 1.5 * (u * u + v * v), kept = 1 - omega;
    const double straight = omega * density * (1.0 / 9), diagonal = 0.25 * straight;

    TL_AT(next, 0, 0, 0, REST) = kept * rest + 4 * straight * isotropic;
    TL_AT(next, 0, 0, 0, EAST) = kept * e + equilibrium(straight, isotropic, u);
    TL_AT(next, 0, 0, 0, WEST) = kept * w + equilibrium(straight, isotropic, -u);
    TL_AT(next, 0, 0, 0, NORTH) = kept * n + equilibrium(straight, isotropic, v);
    TL_AT(next, 0, 0, 0, SOUTH) = kept * s + equilibrium(straight, isotropic, -v);
    TL_AT(next, 0, 0, 0, NORTH_EAST) = kept * ne + equilibrium(diagonal, isotropic, u + v);
    TL_AT(next, 0, 0, 0, SOUTH_WEST) = kept * sw + equilibrium(diagonal, isotropic, -(u + v));
    TL_AT(next, 0, 0, 0, NORTH_WEST) = kept * nw + equilibrium(diagonal, isotropic, v - u);
    TL_AT(next, 0, 0, 0, SOUTH_EAST) = kept * se + equilibrium(diagonal, isotropic, u - v);
}

TL_MODULE(lattice_boltzmann, stream_and_collide);

#endif
