/* Any loop, however its run is interrupted, ends on every engine with the bits of an unbroken run on serial.
 *
 *     TAILLOOP_PROPERTY_LOOPS   how many small loops to draw
 *     TAILLOOP_PROPERTY_SEED    the seed of the first; the others count up from it
 *     TAILLOOP_PROPERTY_LARGE   one large loop, which is far slower to test, for so many small ones */
#include "world.h"

#include <inttypes.h>
#include <stdlib.h>

typedef enum interruption {
    UNBROKEN,
    CANCEL_FIRST,
    CANCEL_LATER,
    TIME_LIMIT,
    LOWER_COUNT,
    INTERRUPTIONS
} interruption;

static int64_t setting(const char *name, int64_t otherwise)
{
    const char *text = getenv(name);
    const int64_t value = text ? strtoll(text, NULL, 10) : otherwise;
    return value > 0 || shim_fail(HERE, "%s must be a positive number", name) ? value : otherwise;
}

static tl_status start_and_cancel(struct world *world, tl_result *result)
{
    world->cancelling_call = world->calls + 1 + draw(world, 6);
    tl_status status = tl_start(world->loops[0]);
    if (status != TL_OK)
        return status;
    for (int64_t polls = draw(world, 20); polls > 0; polls--)
        if ((status = tl_wait(world->loops[0], 0, result)) != TL_PENDING)
            return status;
    tl_cancel(world->loops[0]);
    return tl_wait(world->loops[0], TL_FOREVER, result);
}

static tl_status run_interrupted(struct world *world, interruption how)
{
    tl_loop *loop = world->loops[0];
    tl_result result;
    if (how == CANCEL_FIRST)
        tl_cancel(loop);
    if (how == TIME_LIMIT)
        tl_loop_time_limit(loop, 1e-9);
    const bool lowered = how == LOWER_COUNT && world->count > 0;
    if (lowered)
        tl_loop_repeat(loop, draw(world, world->count));
    tl_status status = how == CANCEL_LATER ? start_and_cancel(world, &result) : tl_run(loop, &result);
    if (lowered && status == TL_OK) {
        tl_loop_repeat(loop, world->count);
        if (result.reason == TL_COMPLETED)
            status = tl_resume(loop, &result);
    }
    while (status == TL_OK && (result.reason == TL_CANCELLED || result.reason == TL_TIMED_OUT)) {
        if (how == CANCEL_FIRST && !one_in(world, 4))
            tl_cancel(loop);
        if (how == TIME_LIMIT && one_in(world, 4))
            tl_loop_time_limit(loop, 0);
        status = tl_resume(loop, &result);
    }
    world->cancelling_call = 0;
    tl_loop_time_limit(loop, 0);
    return status;
}

static bool same_results(tl_loop *loop, tl_loop *reference)
{
    const tl_result actual = RESULT_OF(loop), expected = RESULT_OF(reference);
    return CHECK_STOPPED(actual, expected.reason, expected.iterations) &&
           CHECK_SAME(actual.value, expected.value) && CHECK_EQUAL(actual.checks, expected.checks) &&
           CHECK_EQUAL(actual.entries, expected.entries) &&
           CHECK_EQUAL(actual.total_iterations, expected.total_iterations);
}

static bool same_worlds(const struct world *actual, const struct world *expected)
{
    bool same = CHECK_EQUAL(actual->calls, expected->calls) &&
                CHECK_SAME(actual->seen_by_calls, expected->seen_by_calls);
    for (int i = 0; same && i < expected->field_count; i++) {
        const size_t bytes = bytes_of(expected->fields[i].handle);
        void *values = malloc(bytes);
        same = CHECK_OK(tl_field_download(expected->fields[i].handle, values, bytes)) &&
               (CHECK_FIELD(actual->fields[i].handle, values) || shim_fail(HERE, "that was field %d", i));
        free(values);
    }
    for (int i = 0; same && i < SCALARS; i++)
        same = CHECK_SAME(value_of(actual->scalars[i]), value_of(expected->scalars[i])) ||
               shim_fail(HERE, "that was scalar %d", i);
    for (int i = 0; same && i < expected->loop_count; i++)
        same = same_results(actual->loops[i], expected->loops[i]) || shim_fail(HERE, "that was loop %d", i);
    return same;
}

static bool agrees_with_serial(struct world *actual, struct world *expected, const tl_options *options,
                               uint64_t seed)
{
    if (options->engine == TL_ENGINE_PERSISTENT && actual->has[TWO_MODULES] &&
        tl_plan(actual->loops[0]) != TL_OK)
        return CHECK_REFUSED(tl_plan(actual->loops[0]), TL_ERROR_UNSUPPORTED, "module");
    bool same = true;
    for (int run = 0, runs = one_in(actual, 4) ? 2 : 1; same && run < runs; run++) {
        const interruption how = one_in(actual, 3) ? UNBROKEN : (interruption)draw(actual, INTERRUPTIONS);
        note("seed %" PRIu64 ", run %d, interruption %d, %d threads, %d-bit vectors, %s", seed, run, (int)how,
             options->threads, options->vector_bits, options->no_fusion ? "no fusion" : "fusion");
        actual->bias = expected->bias = 0.25 * (run + 1);
        same = CHECK_OK(tl_run(expected->loops[0], NULL)) && CHECK_OK(run_interrupted(actual, how)) &&
               same_worlds(actual, expected);
    }
    return same;
}

static void describe_failure(tl_context *context, uint64_t seed, grid_size size)
{
    char *text = NULL;
    size_t length = 0;
    FILE *story = open_memstream(&text, &length);
    struct world again;
    world_build(&again, context, seed, size, story);
    fclose(story);
    const char *plan = tl_plan_explain(again.loops[0], TL_FORMAT_TEXT);
    shim_fail(HERE, "%s\n%s", text, plan ? plan : tl_error());
    free(text);
}

static bool check_loop(tl_engine engine, uint64_t seed, grid_size size)
{
    note("seed %" PRIu64, seed);
    uint64_t state = ~seed;
    const uint64_t choice = next_random(&state);
    const tl_options options = {.engine = engine,
                                .threads = 1 + (int)(choice % 4),
                                .vector_bits = 128 << choice % 3,
                                .no_fusion = choice % 11 == 0};
    /* A GPU's launches depend on the card, and on how much one block takes. */
    const char *small_rounds[] = {"", "", "", "2", "300"};
    setenv("TAILLOOP_SMALL_ROUNDS", small_rounds[choice % 5], 1);
    shim_set_multiprocessors(choice % 7 > 2 ? 2 : engine == TL_ENGINE_PERSISTENT ? 3 : 132);
    tl_context *tested = tl_context_create(options);
    unsetenv("TAILLOOP_SMALL_ROUNDS");
    tl_context *reference = tl_context_create((tl_options){.engine = TL_ENGINE_SERIAL});
    struct world actual, expected;
    world_build(&actual, tested, seed, size, NULL);
    world_build(&expected, reference, seed, size, NULL);
    const bool agrees = agrees_with_serial(&actual, &expected, &options, seed);
    if (!agrees)
        describe_failure(tested, seed, size);
    tl_context_destroy(tested);
    tl_context_destroy(reference);
    return agrees;
}

/* Takes every `stride`-th seed, and stops at the first failure. */
static void check_loops(tl_context *context, grid_size size, uint64_t stride)
{
    const uint64_t first = (uint64_t)setting("TAILLOOP_PROPERTY_SEED", 1);
    const uint64_t end = first + (uint64_t)setting("TAILLOOP_PROPERTY_LOOPS", 1000);
    for (uint64_t seed = first; seed < end && check_loop(info_of(context).engine, seed, size);)
        seed += stride;
}

SCENARIO(within_one_block, ON_ALL)
{
    check_loops(context, WITHIN_ONE_BLOCK, 1);
}

SCENARIO(past_one_block, ON_ALL)
{
    check_loops(context, PAST_ONE_BLOCK, (uint64_t)setting("TAILLOOP_PROPERTY_LARGE", 8));
}

SCENARIO(past_the_cache, ON_CPU)
{
    check_loops(context, PAST_THE_CACHE, 2 * (uint64_t)setting("TAILLOOP_PROPERTY_LARGE", 8));
}
