/* A rebinding that runs out of memory leaves the loop as it was. */
#include "allocations.h"
#include "fixtures.h"

SCENARIO(any_allocation_of_a_rebinding_may_fail, ON_CPU)
{
    tl_scalar *count = tl_scalar_create(context, 0);
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, increase, TL_ONE_POINT, .value = count, .amount = 1);
    tl_loop_repeat(loop, 1);
    RUN(loop);
    const int64_t allocations = allocations_live();
    int runs = 1;
    for (tl_status status = TL_ERROR_MEMORY; status != TL_OK && CHECK(runs < 10); runs++) {
        CHECK_EQUAL(status, TL_ERROR_MEMORY);
        allocations_fail((uint64_t)runs, DEVICE_MODEL_ONCE);
        status = tl_loop_rebind(loop, TL_STEP_OF(increase), 0, &(tl_named){"amount", .number = 100}, 1);
        allocations_fail(0, DEVICE_MODEL_ONCE);
        RUN(loop);
        CHECK_EQUAL(allocations_live(), allocations);
    }
    CHECK(runs > 2);
    CHECK_SAME(value_of(count), runs - 1 + 100);
}
