/* A fluid on a doubly periodic lattice: its field, its first state and its loop. */
#ifndef LATTICE_BOLTZMANN_LOOP_H
#define LATTICE_BOLTZMANN_LOOP_H

#include <tailloop/tailloop.h>

#include "lattice_boltzmann_steps.h"

static const int lattice_x[DIRECTIONS] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int lattice_y[DIRECTIONS] = {0, 0, 1, 0, -1, 1, 1, -1, -1};

static inline tl_field *lattice_create(tl_context *context, int64_t width, int64_t height)
{
    const tl_shape shape = {.x = width, .y = height, .components = DIRECTIONS};
    return tl_field_create_with_edges(context, TL_F64, shape, (tl_edges){.periodic = {true, true}});
}

/* Sets a point of a dense array of `points` for each direction to the equilibrium of density 1. */
static inline void lattice_set(double *point, size_t points, double u, double v)
{
    for (size_t q = 0; q < DIRECTIONS; q++) {
        const double weight = q == REST ? 4.0 / 9 : q < NORTH_EAST ? 1.0 / 9 : 1.0 / 36;
        point[q * points] =
            equilibrium(weight, 1 - 1.5 * (u * u + v * v), lattice_x[q] * u + lattice_y[q] * v);
    }
}

/* The viscosity is (1 / omega - 0.5) / 3. The caller gives the loop its count. */
static inline tl_loop *lattice_boltzmann_loop(tl_context *context, tl_field *f, tl_field *next, double omega)
{
    tl_loop *loop = tl_loop_create(context, "lattice Boltzmann");
    TL_ADD_STEP(loop, stream_and_collide, tl_box_of(f, 0), .f = f, .next = next, .omega = omega);
    tl_loop_swap(loop, f, next);
    return loop;
}

#endif
