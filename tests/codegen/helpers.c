/* A program for the codegen tests to read. It only has to link the library and the step. */
#include "helpers_steps.h"

#include <tailloop/tailloop.h>

int main(void)
{
    tl_context *context = tl_context_create((tl_options){0});
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = 1});
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, bent, TL_ONE_POINT, .u = u);
    tl_loop_repeat(loop, 1);
    const tl_status status = tl_run(loop, NULL);
    tl_context_destroy(context);
    return status != TL_OK;
}
