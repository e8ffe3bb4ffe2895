/* C's complex arrays as fields, taken to a coarser grid and back. */
#include <complex.h>
#include <stdio.h>
#include <tailloop/tailloop.h>

#include "waves_steps.h"

int main(void)
{
    double complex given[4] = {2 + 3 * I, 4 + 5 * I, 1, I};
    float complex found[4] = {0};
    double size = 0;
    tl_context *context = tl_context_create((tl_options){.engine = TL_ENGINE_CPU});
    tl_field *fine = tl_field_wrap(context, TL_C128, (tl_shape){.x = 4}, (tl_memory){.data = given});
    tl_field *coarse = tl_field_create(context, TL_C128, (tl_shape){.x = 2});
    tl_field *narrow = tl_field_wrap(context, TL_C64, (tl_shape){.x = 4}, (tl_memory){.data = found});
    tl_scalar *largest = tl_scalar_create(context, 0);
    tl_loop *loop = tl_loop_create(context, "waves");
    TL_ADD_STEP(loop, coarsen, tl_box_of(coarse, 0), .fine = fine, .coarse = coarse, .by = {0, 1});
    TL_ADD_STEP(loop, refine, tl_box_of(narrow, 0), .coarse = coarse, .fine = narrow, .largest = largest);
    tl_loop_repeat(loop, 1);
    if (tl_run(loop, NULL) != TL_OK || tl_scalar_get(largest, &size) != TL_OK) {
        fprintf(stderr, "%s\n", tl_error());
        return 1;
    }
    tl_context_destroy(context);
    return size != fabs(3 + 4 * I) || found[1] != -4 - 3 * I || found[2] != -0.5F - 0.5F * I;
}
