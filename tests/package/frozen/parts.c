/* A reusable part of a loop, which picks a variant of its step and leaves its view and scalar to the loop. */
#include "parts_steps.h"

#include <stdio.h>
#include <tailloop/solve.h>

#define DECLARE(prefix, type) TL_DECLARE_STEP(TL_JOIN(prefix, type));
TL_EACH(DECLARE, scale_, float, double)

static tl_status add_double_the_odd(tl_loop *loop, tl_field *field)
{
    static const char adder = 0;
    tl_field_info info;
    if (tl_field_describe(field, &info) != TL_OK)
        return tl_loop_remember(loop, &adder, tl_error_status());
    if (info.type != TL_F32 && info.type != TL_F64)
        return tl_loop_remember(loop, &adder, tl_fail(TL_ERROR_ARGUMENT, "the field holds integers"));
    tl_field *odd = tl_loop_view(loop, field, (tl_view){.origin = {1}, .stride = {2}});
    const TL_BINDINGS(scale_double) bindings = {.v = odd, .factor = tl_loop_scalar(loop, 2)};
    tl_loop_add_step(loop, info.type == TL_F32 ? TL_STEP_OF(scale_float) : TL_STEP_OF(scale_double),
                     tl_box_of(odd, 0), &bindings);
    return tl_loop_remember(loop, &adder, TL_OK);
}

int main(void)
{
#define CHECK_EVERY(method, base, per_length, per_square, check_every) [method] = (check_every),
    static const int check_every[] = {TL_METHOD_DEFAULTS(CHECK_EVERY)};
    const double start = tl_seconds();
    float values[] = {1, 2, 3, 4};
    tl_context *context = tl_context_create((tl_options){.engine = TL_ENGINE_CPU});
    tl_loop *loop = tl_loop_create(context, "parts");
    tl_loop_repeat(loop, 3);
    add_double_the_odd(loop, tl_field_create(context, TL_I32, (tl_shape){.x = 4}));
    const bool refused = tl_run(loop, NULL) == TL_ERROR_ARGUMENT;
    add_double_the_odd(loop, tl_field_wrap(context, TL_F32, (tl_shape){.x = 4}, (tl_memory){.data = values}));
    const bool ran = tl_run(loop, NULL) == TL_OK;
    tl_context_destroy(context);
    printf("%d %d: %g %g %g %g\n", refused, ran, values[0], values[1], values[2], values[3]);
    return !(refused && ran && values[0] == 1 && values[1] == 16 && values[3] == 32 && tl_seconds() > start &&
             check_every[TL_METHOD_CG] > 0);
}
