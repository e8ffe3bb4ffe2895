/* Periodic fields and reductions along axes, when the first allocation fails, then the second, and so on. */
#include "allocations.h"
#include "fixtures.h"

enum { WIDTH = 3, HEIGHT = 70 };

/* The loop carries its first error to the run. */
static tl_status sum_columns(tl_context *context, double sums[WIDTH])
{
    const tl_edges torus = {.periodic = {true, true}};
    tl_field *u = tl_field_create_with_edges(context, TL_F64, (tl_shape){.x = WIDTH, .y = HEIGHT}, torus);
    tl_field *next = u ? tl_field_create_like(u) : NULL;
    tl_field *columns = next ? tl_field_create(context, TL_F64, (tl_shape){.x = WIDTH}) : NULL;
    tl_loop *loop = columns && tl_field_fill(u, 2) == TL_OK ? tl_loop_create(context, NULL) : NULL;
    if (!loop)
        return tl_error_status();
    TL_ADD_STEP(loop, relax, tl_box_of(u, 0), .u = u, .next = next, .change = tl_loop_scalar(loop, 0));
    tl_loop_reduce(loop, TL_REDUCE_SUM, next, tl_box_of(u, 0), columns);
    tl_loop_repeat(loop, 1);
    const tl_status status = tl_run(loop, NULL);
    return status == TL_OK ? tl_field_download(columns, sums, WIDTH * sizeof *sums) : status;
}

SCENARIO(any_allocation_for_edges_or_a_profile_may_fail, ON_SERIAL | ON_CDP)
{
    double sums[WIDTH];
    CHECK_OK(sum_columns(context, sums));
    allocations_include_mappings(!info_of(context).on_gpu);
    uint64_t n = 1;
    for (bool failed = true; failed && n < 1000; n++) {
        note("number %d", (int)n);
        const int64_t allocations = allocations_live(), objects = shim_live_device_objects();
        const uint64_t failures = allocations_failed();
        tl_context *own = context_like(context, (tl_options){0});
        memset(sums, 0, sizeof sums);
        allocations_fail(n, DEVICE_MODEL_ONCE);
        const tl_status status = sum_columns(own, sums);
        allocations_fail(0, DEVICE_MODEL_ONCE);
        failed = allocations_failed() > failures;
        if (status == TL_OK)
            CHECK_SAME(sums[0] + sums[WIDTH - 1], 4 * HEIGHT);
        else
            CHECK(failed && status == TL_ERROR_MEMORY);
        tl_context_destroy(own);
        CHECK_EQUAL(allocations_live(), allocations);
        CHECK_EQUAL(shim_live_device_objects(), objects);
    }
    CHECK(n > 20 && n < 1000);
}
