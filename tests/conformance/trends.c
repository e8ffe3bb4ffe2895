/* Stop rules that look at more than one value: several tests, and stagnation. */
#include "conformance_steps.h"
#include "fixtures.h"

enum { LENGTH = 12 };

/* A loop whose scalars take chosen values, with no stop rule yet. */
typedef struct replayer {
    tl_loop *loop;
    tl_field *visits;
    tl_scalar *scalars[2];
} replayer;

static replayer replayer_create(tl_context *context, int64_t size, const double (*scripts)[LENGTH])
{
    replayer made = {tl_loop_create(context, "scripts"),
                     .visits = tl_field_create(context, TL_F64, (tl_shape){.x = size})};
    for (int i = 0; i < 2; i++) {
        made.scalars[i] = tl_scalar_create(context, 0);
        TL_ADD_STEP(made.loop, replay, tl_box_1d(0, size),
                    .script = field_from(context, (tl_shape){.x = LENGTH}, scripts[i]), .n = made.loop,
                    .visits = made.visits, .value = made.scalars[i]);
    }
    return made;
}

struct pair {
    double values[2][LENGTH];
    tl_test tests[2];
    tl_stop stop;
    bool any;
    size_t count; /* 0 means both */
};

static void set_rule(const replayer *player, struct pair pair, int64_t cap)
{
    pair.tests[0].scalar = player->scalars[0];
    pair.tests[1].scalar = player->scalars[1];
    pair.stop.max_iterations = cap;
    CHECK_OK((pair.any ? tl_loop_until_any : tl_loop_until_all)(player->loop, pair.tests,
                                                                pair.count ? pair.count : 2, pair.stop));
}

/* First unbroken, and then with a cap that rises by 1, which asks for checks that are not on the schedule. */
static void check_pair(tl_context *context, const struct pair pair, tl_reason reason, int64_t iterations)
{
    FOR_EACH_SIZE(size)
    {
        const replayer player = replayer_create(context, size, pair.values);
        for (int64_t cap = LENGTH; cap > 0; cap = cap == LENGTH && size == SMALL ? 1 : 0) {
            CHECK_OK(tl_field_fill(player.visits, 0));
            set_rule(&player, pair, cap);
            tl_result result = RUN(player.loop);
            while (result.reason == TL_MAX_ITERATIONS && result.iterations < LENGTH) {
                set_rule(&player, pair, result.iterations + 1);
                result = RESUME(player.loop);
            }
            CHECK_STOPPED(result, reason, iterations);
            CHECK_SAME(result.value, pair.values[0][iterations - 1]);
            CHECK_SAME(tl_progress(player.loop).value, result.value);
            CHECK_EQUAL(result.failed_entries, reason != TL_CONVERGED);
            CHECK_FIELD(player.visits, constant_array(size, 2 * (double)iterations));
        }
    }
}

SCENARIO(all_tests_must_pass_at_one_check_or_any_one, ON_ALL)
{
    struct pair pair = {{{9, 1, 9, 1}, {9, 9, 2, 2}}, .tests = {{.atol = 1}, {.atol = 2}}};
    check_pair(context, pair, TL_CONVERGED, 4);
    pair.any = true;
    check_pair(context, pair, TL_CONVERGED, 2);
    pair.tests[0].atol = 0;
    check_pair(context, pair, TL_CONVERGED, 3);
}

SCENARIO(each_test_has_its_own_reference, ON_ALL)
{
    struct pair pair = {{{8, 4, 4, 4, 4}, {64, 40, 17, 16, 5}}, .tests = {{.rtol = 0.5}, {.rtol = 0.25}}};
    check_pair(context, pair, TL_CONVERGED, 4);
    pair.tests[1].reference = tl_scalar_create(context, 20);
    check_pair(context, pair, TL_CONVERGED, 5);
}

SCENARIO(any_test_can_fail_the_loop, ON_ALL)
{
    check_pair(context, (struct pair){{{1, 0}, {1, NAN}}, .any = true}, TL_NON_FINITE, 2);
    struct pair pair = {{{1, 9, 9, 0}, {1, 2, 3, 4}}, .tests = {{0}, {.divergence = 2}}};
    check_pair(context, pair, TL_DIVERGED, 3);
    pair.tests[1].atol = 4;
    check_pair(context, pair, TL_CONVERGED, 4);
}

SCENARIO(the_last_of_the_most_tests_counts, ON_ALL)
{
    tl_test tests[TL_MAX_TESTS];
    tl_loop *loop = tl_loop_create(context, NULL);
    for (int i = 0; i < TL_MAX_TESTS; i++) {
        tests[i] = (tl_test){tl_scalar_create(context, 100), .rtol = 1,
                             .reference = tl_scalar_create(context, 98 - i)};
        TL_ADD_STEP(loop, increase, TL_ONE_POINT, .value = tests[i].scalar, .amount = -1);
    }
    tl_loop_keep_history(loop, 100);
    tl_loop_until_all(loop, tests, TL_MAX_TESTS, (tl_stop){0});
    CHECK_STOPPED(RUN(loop), TL_CONVERGED, TL_MAX_TESTS + 1);
    size_t count;
    const tl_sample *history = tl_loop_history(loop, &count);
    if (CHECK_EQUAL(count, TL_MAX_TESTS + 1))
        CHECK_SAME(history[1].value, 98);
    tl_scalar_destroy(tests[TL_MAX_TESTS - 1].reference);
    CHECK_REFUSED(tl_run(loop, NULL), TL_ERROR_STATE, "destroyed");
}

SCENARIO(two_norms_cost_the_passes_of_one, ON_PLANNED)
{
    const replayer player = replayer_create(context, LARGE, (const double[2][LENGTH]){{0}});
    tl_scalar *never = tl_scalar_create(context, NAN);
    const tl_test tests[] = {{player.scalars[0], .rtol = 1, .reference = never},
                             {player.scalars[1], .atol = 1}};
    int64_t passes[2];
    for (size_t count = 1; count <= 2; count++) {
        tl_loop_until_all(player.loop, tests, count, (tl_stop){.check_every = LENGTH});
        const tl_result result = RUN(player.loop);
        CHECK_STOPPED(result, TL_NON_FINITE, LENGTH);
        passes[count - 1] = result.passes;
    }
    CHECK_EQUAL(passes[1], passes[0]);
    CHECK_AT_MOST(passes[1], 2);
}

SCENARIO(a_value_that_sets_no_record_has_stagnated, ON_ALL)
{
    struct pair pair = {{{9, 8, 8, 9, 7, 9, 8, 7, 1}}, .stop = {.stagnation_checks = 3}, .count = 1};
    check_pair(context, pair, TL_STAGNATED, 8);
    pair.stop.stagnation_checks = 2;
    check_pair(context, pair, TL_STAGNATED, 4);
}

SCENARIO(small_gains_add_up_to_the_factor, ON_ALL)
{
    check_pair(context,
               (struct pair){{{64, 50, 40, 31, 20, 17, 16, 1}},
                             .stop = {.stagnation_checks = 3, .stagnation_factor = 0.5},
                             .count = 1},
               TL_STAGNATED, 7);
}

SCENARIO(only_checks_on_the_schedule_count_towards_stagnation, ON_ALL)
{
    check_pair(context,
               (struct pair){{{1, 9, 1, 8, 1, 8, 1, 8, 1}},
                             .stop = {.check_every = 2, .stagnation_checks = 2},
                             .count = 1},
               TL_STAGNATED, 8);
}

SCENARIO(stagnation_waits_for_every_test_that_has_yet_to_pass, ON_ALL)
{
    struct pair pair = {{{5, 5, 5, 5, 5, 5, 5, 5}, {9, 8, 7, 7, 7, 7}}, .stop = {.stagnation_checks = 2}};
    check_pair(context, pair, TL_STAGNATED, 5);
    pair.tests[1].atol = 9;
    check_pair(context, pair, TL_STAGNATED, 3);
    check_pair(
        context,
        (struct pair){{{1, 0, 0, 0, 0, 0, 0}, {0, 9, 8, 7, 6, 5, 0}}, .stop = {.stagnation_checks = 2}},
        TL_CONVERGED, 7);
}

SCENARIO(a_loop_that_has_stagnated_resumes_with_more_patience, ON_ALL)
{
    struct pair pair = {{{9, 8, 8, 8, 8, 8, 7, 0}}, .stop = {.stagnation_checks = 2}, .count = 1};
    const replayer player = replayer_create(context, SMALL, ((const struct pair *)&pair)->values);
    set_rule(&player, pair, LENGTH);
    CHECK_STOPPED(RUN(player.loop), TL_STAGNATED, 4);
    CHECK_STOPPED(RESUME(player.loop), TL_STAGNATED, 4);
    pair.stop.stagnation_checks = 4;
    set_rule(&player, pair, LENGTH);
    CHECK_STOPPED(RESUME(player.loop), TL_STAGNATED, 6);
    pair.stop.stagnation_checks = 0;
    set_rule(&player, pair, LENGTH);
    const tl_result result = RESUME(player.loop);
    CHECK_STOPPED(result, TL_CONVERGED, 8);
    CHECK_EQUAL(result.checks, 8);
    CHECK_EQUAL(result.failed_entries, 0);
    CHECK_TEXT(tl_reason_name(TL_STAGNATED), "stagnated");
}

SCENARIO(senseless_tests_are_refused_and_the_old_rule_stands, ON_SERIAL)
{
    tl_scalar *value = tl_scalar_create(context, 1);
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_loop_repeat(loop, 2);
    CHECK_OK(tl_plan(loop));
    tl_test tests[TL_MAX_TESTS + 1] = {{.scalar = value}, {.scalar = value, .rtol = -1}};
    const tl_stop plain = {0};
    CHECK_REFUSED(tl_loop_until_all(loop, NULL, 1, plain), TL_ERROR_ARGUMENT, "tests", "NULL");
    CHECK_REFUSED(tl_loop_until_all(loop, tests, 0, plain), TL_ERROR_ARGUMENT, "1 to 8", "not 0");
    CHECK_REFUSED(tl_loop_until_any(loop, tests, COUNT_OF(tests), plain), TL_ERROR_ARGUMENT, "not 9");
    CHECK_REFUSED(tl_loop_until_any(loop, tests, 2, plain), TL_ERROR_ARGUMENT, "rtol of tests[1]");
    tests[1].rtol = 0;
    CHECK_REFUSED(tl_loop_until_any(loop, tests, 3, plain), TL_ERROR_ARGUMENT, "scalar of tests[2]");
    CHECK_REFUSED(tl_loop_until_all(loop, tests, 2, (tl_stop){.atol = 1}), TL_ERROR_ARGUMENT, "each tl_test");
    CHECK_REFUSED(tl_loop_until(loop, value, (tl_stop){.stagnation_checks = -1}), TL_ERROR_ARGUMENT,
                  "stagnation_checks");
    CHECK_REFUSED(tl_loop_until(loop, value, (tl_stop){.stagnation_factor = 2}), TL_ERROR_ARGUMENT,
                  "stagnation_factor");
    CHECK_REFUSED(tl_loop_until(loop, value, (tl_stop){.stagnation_factor = NAN}), TL_ERROR_ARGUMENT,
                  "stagnation_factor");
    CHECK_REFUSED(tl_loop_until_flag(loop, (tl_stop){.stagnation_checks = 1}), TL_ERROR_ARGUMENT,
                  "needs a scalar");
    CHECK_STOPPED(RUN(loop), TL_COMPLETED, 2);
}
