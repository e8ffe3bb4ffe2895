/* The lid-driven cavity: a time loop that chooses its own dt, with a pressure solve inside. The fields have
 * n by n cells, numbered from 1, and a frame of ghost cells. The lid is the north wall, and its speed is 1.
 */
#ifndef CAVITY_LOOP_H
#define CAVITY_LOOP_H

#include <tailloop/tailloop.h>

#include "cavity_steps.h"

typedef struct cavity {
    tl_field *u, *v, *p;
    tl_scalar *time, *u_rate, *v_rate; /* the largest |du/dt| and |dv/dt| */
    tl_loop *loop, *pressure_loop;
} cavity;

static inline tl_field *shifted(tl_field *field, int axis, int cells)
{
    tl_view view = {0};
    view.origin[axis] = cells;
    return tl_field_view(field, view);
}

/* The two walls across an axis: ghost = sign * inside, plus `far_shift` at the far one. */
static inline void add_walls(tl_loop *loop, tl_field *field, int n, int axis, double sign, double far_shift)
{
    const tl_box line = axis == 0 ? tl_box_2d(0, 1, 1, n + 1) : tl_box_2d(1, n + 1, 0, 1);
    TL_ADD_STEP(loop, mirror_wall, line, .inside = shifted(field, axis, 1), .ghost = field, .sign = sign);
    TL_ADD_STEP(loop, mirror_wall, line, .inside = shifted(field, axis, n),
                .ghost = shifted(field, axis, n + 1), .sign = sign, .shift = far_shift);
}

/* Red-black SOR, from the pressure of the last time step. A solve that reaches its cap is made good by the
 * next ones, but NaN stops the run. */
static inline tl_loop *add_pressure_solve(tl_context *context, tl_loop *time_loop, tl_field *p,
                                          tl_field *source, int n)
{
    const double omega = 2 / (1 + 3.0 / n);
    tl_scalar *residual = tl_scalar_create(context, 0);
    tl_loop *loop = tl_loop_nest(time_loop, "pressure");
    add_walls(loop, p, n, 0, 1, 0);
    add_walls(loop, p, n, 1, 1, 0);
    for (tl_colour colour = TL_RED; colour <= TL_BLACK; colour++)
        TL_ADD_STEP(loop, relax_pressure, tl_box_colour(tl_box_of(p, 1), colour), .p = p, .around = p,
                    .source = source, .omega = omega, .residual = residual);
    tl_loop_until(loop, residual,
                  (tl_stop){.atol = 0.1 / n / n, .max_iterations = n, .check_every = 4, .allow_cap = true});
    return loop;
}

/* The fluid starts at rest. The caller gives the time loop its stop rule. */
static inline cavity cavity_create(tl_context *context, int n, double reynolds)
{
    const cavity_constants c = {.cells = n, .viscosity = 1 / reynolds};
    tl_field *p = tl_field_create(context, TL_F64, (tl_shape){.x = n + 2, .y = n + 2});
    tl_field *u = tl_field_create_like(p), *u_guess = tl_field_create_like(p);
    tl_field *v = tl_field_create_like(p), *v_guess = tl_field_create_like(p);
    tl_field *source = tl_field_create_like(p);
    tl_scalar *time = tl_scalar_create(context, 0), *dt = tl_scalar_create(context, 0);
    tl_scalar *top_u = tl_scalar_create(context, 1), *u_rate = tl_scalar_create(context, 0);
    tl_scalar *top_v = tl_scalar_create(context, 0), *v_rate = tl_scalar_create(context, 0);
    /* The faces on the walls stay at 0. */
    const tl_box u_faces = tl_box_2d(1, n, 1, n + 1), v_faces = tl_box_2d(1, n + 1, 1, n);

    tl_loop *loop = tl_loop_create(context, "time");
    add_walls(loop, u, n, 1, -1, 2);
    add_walls(loop, v, n, 0, -1, 0);
    TL_ADD_STEP(loop, choose_dt, TL_ONE_POINT, .top_u = top_u, .top_v = top_v, .dt = dt, .time = time,
                .c = c);
    TL_ADD_STEP(loop, predict_u, u_faces, .u = u, .v = v, .guess = u_guess, .dt = dt, .c = c);
    TL_ADD_STEP(loop, predict_v, v_faces, .u = u, .v = v, .guess = v_guess, .dt = dt, .c = c);
    TL_ADD_STEP(loop, pressure_source, tl_box_of(p, 1), .u = u_guess, .v = v_guess, .source = source,
                .dt = dt, .c = c);
    tl_loop *pressure_loop = add_pressure_solve(context, loop, p, source, n);
    TL_ADD_STEP(loop, project_velocity, u_faces, .velocity = u, .guess = u_guess, .p = p,
                .ahead = shifted(p, 0, 1), .dt = dt, .c = c, .top = top_u, .rate = u_rate);
    TL_ADD_STEP(loop, project_velocity, v_faces, .velocity = v, .guess = v_guess, .p = p,
                .ahead = shifted(p, 1, 1), .dt = dt, .c = c, .top = top_v, .rate = v_rate);
    return (cavity){u, v, p, time, u_rate, v_rate, loop, pressure_loop};
}

#endif
