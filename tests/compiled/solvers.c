/* A solver in a compiled loop. The command's tests have each solver alone. */
#include "compiled.h"

#include <tailloop/solve.h>

enum { WIDE = 131, HIGH = 67, POINTS = WIDE * HIGH };

/* Two implicit steps in time, each after a step that adds 1. */
static void take_steps(tl_context *context, tl_compile compile, double *u)
{
    const tl_problem problem = {.size = sizeof problem,
                                .points = {WIDE, HIGH},
                                .spacing = {1, 1},
                                .k.array = random_array(POINTS, 3),
                                .c.number = 1};
    const tl_solve_options options = {.size = sizeof options,
                                      .method = TL_METHOD_CG,
                                      .stop = TL_BY_COUNT,
                                      .max_iterations = 3,
                                      .context = context};
    tl_solver *solver = tl_solver_create(&problem, &options);
    tl_field *field = field_from(context, (tl_shape){.x = WIDE, .y = HIGH}, random_array(POINTS, 4));
    tl_loop *time = tl_loop_create(context, "time");
    TL_ADD_STEP(time, affine, tl_box_of(field, 0), .u = field, .factor = 1, .amount = 1);
    tl_solver_add_to_loop(solver, time, field, field);
    tl_loop_repeat(time, 2);
    tl_loop_compile(time, compile);
    CHECK_EQUAL(RUN(time).host_launches, info_of(context).on_gpu);
    CHECK_OK(tl_field_download(field, u, POINTS * sizeof *u));
    tl_loop_destroy(time);
    tl_solver_destroy(solver);
}

SCENARIO(one_kernel_takes_a_solver_with_steps_of_the_caller, ON_PERSISTENT)
{
    double *found = scratch(POINTS * sizeof *found), *expected = scratch(POINTS * sizeof *expected);
    tl_context *serial = tl_context_create((tl_options){.engine = TL_ENGINE_SERIAL});
    take_steps(context, TL_COMPILE_AUTO, found);
    take_steps(serial, TL_COMPILE_NEVER, expected);
    CHECK_FIELD(field_from(serial, (tl_shape){.x = POINTS}, found), expected);
    tl_context_destroy(serial);
}
