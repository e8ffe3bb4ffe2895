/* A context does not wait for the loops of another. A failure here is a hang. */
#include "cases.h"

SCENARIO(a_context_lives_and_solves_beside_an_endless_loop_of_another, ON_CDP | ON_GRAPH | ON_CPU)
{
    const plate endless = plate_create(context, (tl_shape){.x = 263, .y = 37});
    tl_loop_repeat(endless.loop, ENDLESS);
    CHECK_OK(tl_start(endless.loop));
    CHECK_EQUAL(tl_wait(endless.loop, 0, NULL), TL_PENDING);

    for (int round = 0; round < 2; round++) {
        tl_context *other = context_like(context, (tl_options){0});
        solve_case *test = new_case(other, 23, 19, 0, TL_WALL);
        test->problem.k.array = round ? random_blocks(test, 0) : NULL;
        const solution found = solve(test);
        CHECK_EQUAL(found.result.reason, TL_SOLVE_CONVERGED);
        CHECK_BELOW(residual_of(test, found.u), 1e-6);
        tl_context_destroy(other);
    }

    CHECK_EQUAL(tl_wait(endless.loop, 0, NULL), TL_PENDING);
    tl_cancel(endless.loop);
    tl_result result = {0};
    CHECK_OK(tl_wait(endless.loop, TL_FOREVER, &result));
    CHECK_EQUAL(result.reason, TL_CANCELLED);
}
