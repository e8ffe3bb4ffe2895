/* emit_slabs FOLDER  writes the slabs example's generated CUDA and its code for sm_90, and prints the plan.
 */
#include "../../examples/slabs/slabs_loop.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    tl_context *context = tl_context_create((tl_options){.engine = TL_ENGINE_CPU});
    tl_field *a = tl_field_create(context, TL_F64, (tl_shape){.x = 1024, .y = 512});
    tl_loop *loop = slabs_loop(context, a, tl_field_create_like(a), tl_field_create_like(a));
    tl_loop_repeat(loop, 200);
    const char *plan = tl_plan_emit(loop, (tl_emit_options){argv[argc - 1], 90, .format = TL_FORMAT_JSON});
    puts(plan ? plan : tl_error());
    tl_context_destroy(context);
    return !plan;
}
