/* A compiled loop of scalar steps skips the checks that cannot stop it, and ends as if it had made them. */
#include "compiled.h"

#include <math.h>

enum { FAR = 40000 };

typedef struct countdown {
    tl_loop *loop;
    tl_scalar *falling, *rising, *rare;
} countdown;

static countdown countdown_on(tl_context *context, bool flagged)
{
    tl_loop *loop = tl_loop_create(context, "countdown");
    const countdown made = {loop, tl_loop_scalar(loop, 0), tl_loop_scalar(loop, 0), tl_loop_scalar(loop, 0)};
    TL_ADD_STEP(tl_loop_every_from(loop, 9001, 7), increase, TL_ONE_POINT, .value = made.falling,
                .amount = 2);
    TL_ADD_STEP(loop, increase, TL_ONE_POINT, .value = made.falling, .amount = -1);
    TL_ADD_STEP(loop, increase, TL_ONE_POINT, .value = made.rising, .amount = 1);
    if (flagged)
        TL_ADD_STEP(loop, stop_at, TL_ONE_POINT, .value = made.rising, .limit = 20001, .flag = loop);
    TL_ADD_STEP(tl_loop_every(loop, 5003), increase, TL_ONE_POINT, .value = made.rare, .amount = 1);
    return made;
}

static tl_result run_case(const countdown *made, int number, int64_t check_every)
{
    const tl_test tests[][2] = {{{made->falling, .atol = 3}, {made->rising, .atol = 0}},
                                {{made->falling, .rtol = 0.25}, {made->rising, .atol = 9 * FAR}},
                                {{made->falling, .atol = 3}, {made->rising, .divergence = 999}},
                                {{made->falling, .atol = 3}, {made->rising, .atol = 99, .divergence = 999}}};
    const tl_stop stop = {.check_every = check_every,
                          .max_iterations = number == 5 ? 30011 : 2 * FAR,
                          .stagnation_checks = number == 6 ? 9 : 0,
                          .stagnation_factor = number == 6 ? 0.99 : 0};
    tl_scalar_set(made->falling, number == 4 ? NAN : FAR);
    tl_scalar_set(made->rising, 0);
    tl_scalar_set(made->rare, 0);
    CHECK_OK((number % 2 ? tl_loop_until_all : tl_loop_until_any)(made->loop, tests[number < 4 ? number : 0],
                                                                  2, stop));
    return RUN(made->loop);
}

SCENARIO(a_scalar_loop_stops_where_the_serial_engine_does, ON_CPU)
{
    tl_context *serial = tl_context_create((tl_options){.engine = TL_ENGINE_SERIAL});
    unsigned reasons = 0;
    for (int flagged = 0; flagged < 2; flagged++) {
        const countdown fast = countdown_on(context, flagged), slow = countdown_on(serial, flagged);
        tl_loop_compile(fast.loop, TL_COMPILE_ALWAYS);
        for (int number = 0; number < 7; number++)
            for (int64_t check_every = 1; check_every < 20; check_every += 12) {
                note("case %d, checked every %d, flagged %d", number, (int)check_every, flagged);
                const tl_result actual = run_case(&fast, number, check_every),
                                expected = run_case(&slow, number, check_every);
                CHECK_STOPPED(actual, expected.reason, expected.iterations);
                CHECK_EQUAL(actual.checks, expected.checks);
                CHECK_SAME(actual.value, expected.value);
                CHECK_SAME(value_of(fast.rare), value_of(slow.rare));
                reasons |= 1U << actual.reason;
            }
    }
    CHECK_EQUAL(reasons, 1 << TL_CONVERGED | 1 << TL_MAX_ITERATIONS | 1 << TL_NON_FINITE | 1 << TL_DIVERGED |
                             1 << TL_STAGNATED);
    tl_context_destroy(serial);
}

SCENARIO(a_scalar_loop_keeps_its_whole_history_and_can_be_stopped, ON_CPU)
{
    const countdown made = countdown_on(context, false);
    size_t count = 0;
    tl_loop_compile(made.loop, TL_COMPILE_ALWAYS);
    tl_loop_keep_history(made.loop, 1000);
    tl_loop_until(made.loop, made.rising, (tl_stop){.max_iterations = 500});
    RUN(made.loop);
    const tl_sample *history = tl_loop_history(made.loop, &count);
    if (CHECK_EQUAL(count, 500))
        CHECK_SAME(history[123].value, 124);
    tl_loop_repeat(made.loop, ENDLESS);
    tl_loop_time_limit(made.loop, 0.01);
    const tl_result result = RUN(made.loop);
    CHECK_EQUAL(result.reason, TL_TIMED_OUT);
    CHECK_SAME(value_of(made.rising), 500 + (double)result.iterations);
}
