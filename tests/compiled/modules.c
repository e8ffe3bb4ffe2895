/* Steps files that were built as ever, in a plan that is compiled. */
#include "compiled.h"
#include "first_steps.h"

#include <math.h>

TL_DECLARE_STEP(second);
TL_DECLARE_STEP(wave);

SCENARIO(files_that_use_the_same_names_fuse_with_the_defines_of_their_build, ON_PLANNED)
{
    double *values = random_array(LARGE, 1), angle = 0;
    tl_field *u = field_from(context, (tl_shape){.x = LARGE}, values);
    tl_loop *loop = tl_loop_create(context, "/* two */ \"files\"\n#error");
    const tl_named arguments[] = {{"u", .field = u}, {"angle", .data = &angle, .size = sizeof angle}};
    TL_ADD_STEP(loop, first, tl_box_of(u, 0), .u = u, .weights = {0.125});
    tl_loop_add_named(loop, TL_STEP_OF(second), tl_box_of(u, 0), arguments, COUNT_OF(arguments));
    tl_loop_repeat(loop, 2);
    tl_loop_compile(loop, TL_COMPILE_ALWAYS);
    CHECK_TEXT(tl_plan_explain(loop, TL_FORMAT_TEXT), "first + second", "\ncompiled: ");
    const double seconds = plan_of(loop).compile_seconds;
    for (int run = 0; run < 2; run++) {
        angle = -1.25 + 0.125 * run;
        RUN(loop);
        for (int i = 0; i < 2 * LARGE; i++) {
            double *value = &values[i % LARGE];
            const float first = (float)(0.125 * (*value * *value * *value - 3));
            *value = 2 * (first * first + 0.5F) + angle;
        }
        CHECK_FIELD(u, values);
    }
    CHECK_SAME(plan_of(loop).compile_seconds, seconds);
}

/* The maths library rounds this sine the wrong way, and a compiler that knew the angle would not. */
SCENARIO(a_value_in_a_sine_has_the_bits_of_the_maths_library, ON_CPU)
{
    volatile double angle = 0;
    for (uint64_t state = 1, tries = 0; tries < 100000 && sin(angle) == (double)sinl(angle); tries++)
        angle = random_fraction(&state);
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = 3});
    tl_loop *loop = tl_loop_create(context, NULL);
    const tl_named arguments[] = {{"u", .field = u}, {"angle", .number = angle}};
    tl_loop_add_named(loop, TL_STEP_OF(wave), tl_box_of(u, 0), arguments, COUNT_OF(arguments));
    tl_loop_repeat(loop, 1);
    tl_loop_compile(loop, TL_COMPILE_ALWAYS);
    RUN(loop);
    CHECK_FIELD(u, constant_array(3, sin(angle)));
}

SCENARIO(a_loop_that_cannot_be_compiled_is_refused_or_runs_as_built, ON_CPU | ON_CDP | ON_SERIAL)
{
    const bool serial = info_of(context).engine == TL_ENGINE_SERIAL;
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = 3});
    tl_loop *loop = tl_loop_create(context, NULL);
    for (int i = 0; i < 2001; i++)
        TL_ADD_STEP(loop, affine, tl_box_of(u, 0), .u = u, .factor = 1, .amount = 1);
    tl_loop_repeat(loop, 1);
    tl_loop_compile(loop, TL_COMPILE_ALWAYS);
    CHECK_REFUSED(tl_run(loop, NULL), TL_ERROR_UNSUPPORTED, "cannot be compiled",
                  serial ? "serial" : "2001 steps");
    tl_loop_compile(loop, TL_COMPILE_AUTO);
    RUN(loop);
    CHECK_FIELD(u, constant_array(3, 2001));
    CHECK(!plan_of(loop).compiled);
    CHECK_TEXT(plan_of(loop).compile_note, serial ? "serial" : "2001 steps");
    CHECK_REFUSED(tl_loop_compile(loop, (tl_compile)3), TL_ERROR_ARGUMENT, "3");
}
