/* A heated rod with both ends held at 0. Its temperature is x (20 - x), so 100 in the middle. */
#include <stdio.h>
#include <tailloop/tailloop.h>

#include "rod_steps.h"

int main(void)
{
    double temperature[21];
    tl_context *context = tl_context_create((tl_options){.engine = TL_ENGINE_AUTO});
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = 21});
    tl_field *next = tl_field_create_like(u);
    tl_scalar *change = tl_scalar_create(context, 0);

    tl_loop *loop = tl_loop_create(context, "rod");
    TL_ADD_STEP(loop, sweep, tl_box_of(u, 1), .u = u, .next = next, .heat = 2, .change = change);
    tl_loop_swap(loop, u, next);
    tl_loop_until(loop, change, (tl_stop){.atol = 1e-9});

    tl_result result;
    const bool ran =
        tl_run(loop, &result) == TL_OK && tl_field_download(u, temperature, sizeof temperature) == TL_OK;
    if (ran)
        printf("%s: %.4f in the middle\n", tl_reason_name(result.reason), temperature[10]);
    else
        fprintf(stderr, "%s\n", tl_error());
    tl_context_destroy(context);
    return ran ? 0 : 1;
}
