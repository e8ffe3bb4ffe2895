/* Passes if NaN, rounding and subnormal numbers are all as IEEE 754 has them. */
#include "careless_steps.h"

#include <stdio.h>
#include <string.h>
#include <tailloop/tailloop.h>

static bool gives(double start, double by, double large, tl_reason reason, uint64_t expected_bits)
{
    tl_context *context = tl_context_create((tl_options){.engine = TL_ENGINE_CPU});
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = 100});
    tl_scalar *left = tl_scalar_create(context, 0);
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_field_fill(u, start);
    TL_ADD_STEP(loop, round_trip, tl_box_of(u, 0), .u = u, .by = by, .large = large, .left = left);
    tl_loop_until(loop, left, (tl_stop){.max_iterations = 2});
    tl_result result;
    const tl_status status = tl_run(loop, &result);
    tl_context_destroy(context);
    uint64_t bits;
    memcpy(&bits, &result.value, sizeof bits);
    printf("%s, %s, %a\n", tl_status_name(status), tl_reason_name(result.reason), result.value);
    return status == TL_OK && result.reason == reason && (reason == TL_NON_FINITE || bits == expected_bits);
}

int main(void)
{
    return !(gives(0, 0, 0, TL_NON_FINITE, 0) && gives(1, 1, 1e20, TL_CONVERGED, 0) &&
             gives(0x1p-1022, 4, 0, TL_MAX_ITERATIONS, UINT64_C(1) << 50));
}
