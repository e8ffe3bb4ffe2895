/* Incompressible flow by projection, on a staggered grid: p lies at the centre of a cell, u on its east face
 * and v on its north face. */
#ifndef CAVITY_STEPS_H
#define CAVITY_STEPS_H

#include <tailloop/step.h>

typedef struct cavity_constants {
    double cells; /* along a side of length 1, so also 1 / h */
    double viscosity;
} cavity_constants;

/* viscosity lap q - u dq/dx - v dq/dy */
TL_FUNCTION double rate_of_change(cavity_constants c, double q, double east, double west, double north,
                                  double south, double u, double v)
{
    return c.viscosity * c.cells * c.cells * (east + west + north + south - 4 * q) -
           0.5 * c.cells * (u * (east - west) + v * (north - south));
}

/* Fills the ghost cells behind a wall. */
TL_STEP(mirror_wall, TL_READ(double, inside, 0), TL_WRITE(double, ghost), TL_VALUE(double, sign),
        TL_VALUE(double, shift))
{
    TL_AT(ghost) = sign * TL_AT(inside) + shift;
}

/* Within the limits of both diffusion and advection. */
TL_STEP(choose_dt, TL_SCALAR(top_u), TL_SCALAR(top_v), TL_SCALAR_UPDATE(dt), TL_SCALAR_UPDATE(time),
        TL_VALUE(cavity_constants, c))
{
    *dt = 0.95 / (4 * c.viscosity * c.cells * c.cells + (top_u + top_v) * c.cells);
    *time += *dt;
}

TL_STEP(predict_u, TL_READ(double, u, 1), TL_READ(double, v, 1), TL_WRITE(double, guess), TL_SCALAR(dt),
        TL_VALUE(cavity_constants, c))
{
    const double v_here = 0.25 * (TL_AT(v) + TL_AT(v, 1, 0) + TL_AT(v, 0, -1) + TL_AT(v, 1, -1));
    TL_AT(guess) = TL_AT(u) + dt * rate_of_change(c, TL_AT(u), TL_AT(u, 1, 0), TL_AT(u, -1, 0),
                                                  TL_AT(u, 0, 1), TL_AT(u, 0, -1), TL_AT(u), v_here);
}

TL_STEP(predict_v, TL_READ(double, u, 1), TL_READ(double, v, 1), TL_WRITE(double, guess), TL_SCALAR(dt),
        TL_VALUE(cavity_constants, c))
{
    const double u_here = 0.25 * (TL_AT(u) + TL_AT(u, -1, 0) + TL_AT(u, 0, 1) + TL_AT(u, -1, 1));
    TL_AT(guess) = TL_AT(v) + dt * rate_of_change(c, TL_AT(v), TL_AT(v, 1, 0), TL_AT(v, -1, 0),
                                                  TL_AT(v, 0, 1), TL_AT(v, 0, -1), u_here, TL_AT(v));
}

/* lap p = div (u, v) / dt, times h^2 */
TL_STEP(pressure_source, TL_READ_RANGE(double, u, -1, 0), TL_READ_RANGE(double, v, 0, 0, -1, 0),
        TL_WRITE(double, source), TL_SCALAR(dt), TL_VALUE(cavity_constants, c))
{
    TL_AT(source) = (TL_AT(u) - TL_AT(u, -1, 0) + TL_AT(v) - TL_AT(v, 0, -1)) * (1 / (c.cells * dt));
}

/* Over-relaxes one colour. `around` is p again: the neighbours have the other colour, so nothing races. */
TL_STEP(relax_pressure, TL_UPDATE(double, p), TL_READ(double, around, 1), TL_READ(double, source, 0),
        TL_VALUE(double, omega), TL_MAX(residual))
{
    const double sum =
        TL_AT(around, 1, 0) + TL_AT(around, -1, 0) + TL_AT(around, 0, 1) + TL_AT(around, 0, -1);
    const double excess = sum - 4 * TL_AT(p) - TL_AT(source);
    TL_AT(p) += 0.25 * omega * excess;
    TL_REDUCE(residual, fabs(excess));
}

/* One component. `ahead` is a view of p that starts one cell further along it. */
TL_STEP(project_velocity, TL_UPDATE(double, velocity), TL_READ(double, guess, 0), TL_READ(double, p, 0),
        TL_READ(double, ahead, 0), TL_SCALAR(dt), TL_VALUE(cavity_constants, c), TL_MAX(top), TL_MAX(rate))
{
    const double next = TL_AT(guess) - dt * c.cells * (TL_AT(ahead) - TL_AT(p));
    TL_REDUCE(top, fabs(next));
    TL_REDUCE(rate, fabs(next - TL_AT(velocity)) * (1 / dt));
    TL_AT(velocity) = next;
}

TL_MODULE(cavity, mirror_wall, choose_dt, predict_u, predict_v, pressure_source, relax_pressure,
          project_velocity);

#endif
