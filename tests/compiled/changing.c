/* Compiled and measured plans follow a step that is rebound, and a rule of several tests. */
#include "compiled.h"

/* Generated code holds a value as a literal. */
static void check_rebinding(tl_context *context, tl_compile mode)
{
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = LARGE}), *v = tl_field_create_like(u);
    const tl_test tests[] = {{.scalar = tl_scalar_create(context, 0)},
                             {tl_scalar_create(context, 0), .divergence = 2}};
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, affine, tl_box_of(u, 0), .u = u, .factor = 1, .amount = 1);
    TL_ADD_STEP(loop, reduce, tl_box_of(u, 0), .u = v, .sum = tl_loop_scalar(loop, 0),
                .most = tests[1].scalar, .least = tests[0].scalar);
    tl_field_fill(v, 1);
    tl_loop_until_any(loop, tests, 2, (tl_stop){.check_every = 2, .stagnation_checks = 3});
    tl_loop_compile(loop, mode);
    CHECK_STOPPED(RUN(loop), TL_STAGNATED, 8);

    const tl_named changes[] = {{"u", .field = v}, {"amount", .number = 3}};
    CHECK_OK(tl_loop_rebind(loop, TL_STEP_OF(affine), 0, changes, 2));
    CHECK_STOPPED(RUN(loop), TL_DIVERGED, 6);
    CHECK_EQUAL(plan_of(loop).compiled, mode == TL_COMPILE_ALWAYS);
    CHECK_FIELD(u, constant_array(LARGE, 8));
    CHECK_FIELD(v, constant_array(LARGE, 19));
}

SCENARIO(a_compiled_plan_follows_a_rebinding, ON_CPU | ON_CDP)
{
    check_rebinding(context, TL_COMPILE_ALWAYS);
}

SCENARIO(so_does_a_measured_one, ON_CPU)
{
    tl_context *open = tl_context_create((tl_options){.engine = TL_ENGINE_FASTEST, .measure_seconds = 0.05});
    check_rebinding(open, TL_COMPILE_NEVER);
    tl_context_destroy(open);
}
