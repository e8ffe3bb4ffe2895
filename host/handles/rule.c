/* Setting a loop's stop rule and the like. Numbers change in place; the rest needs a new plan. */
#include "loop.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_SAMPLES = 1 << 24 };

static tl_status check_is_loop(const tl_loop *loop)
{
    if (loop->role != TL_ROLE_LOOP)
        return tl_fail(TL_ERROR_ARGUMENT, "a \"%s\" block has no stop rule: only loops do", loop->name);
    return TL_OK;
}

/* While the loop is being built, a failure is remembered. Once it has a plan, the old rule simply stands. */
static tl_status changed(tl_loop *loop, tl_status status)
{
    return loop->root->owner->plan ? status : tl_built(loop, status);
}

static void set_rule(tl_loop *loop, tl_rule_kind kind, tl_rule rule, const tl_test *tests, size_t count)
{
    tl_field *tested[2 * TL_MAX_TESTS] = {NULL};
    for (size_t i = 0; i < count; i++) {
        tested[2 * i] = tl_scalar_field(tests[i].scalar);
        tested[2 * i + 1] = tl_scalar_field(tests[i].reference);
        rule.tolerances[i] = (tl_tolerance){tests[i].atol, tests[i].rtol, tests[i].divergence};
    }
    if (kind != loop->rule_kind || memcmp(tested, loop->tested, sizeof tested) != 0)
        loop->context->drop_plan(loop->root);
    loop->rule_kind = kind;
    loop->rule = rule;
    loop->test_count = (int)count;
    memcpy(loop->tested, tested, sizeof tested);
}

tl_status tl_loop_repeat(tl_loop *loop, int64_t iterations)
{
    TL_TRY(tl_check_idle(loop));
    tl_status status = check_is_loop(loop);
    if (status == TL_OK && iterations < 0 && iterations != TL_NO_ITERATIONS)
        status =
            tl_fail(TL_ERROR_ARGUMENT, "loop \"%s\" cannot repeat %" PRId64 " times", loop->name, iterations);
    if (status == TL_OK)
        set_rule(loop, TL_RULE_COUNT, (tl_rule){.cap = tl_greatest(iterations, 0)}, NULL, 0);
    return changed(loop, status);
}

static tl_status check_number(const tl_loop *loop, const char *member, double number)
{
    if (number >= 0 && isfinite(number))
        return TL_OK;
    return tl_fail(TL_ERROR_ARGUMENT, "loop \"%s\": %s is %g; it must be finite and not negative", loop->name,
                   member, number);
}

typedef struct member_name {
    char text[64];
} member_name;

static member_name name_of(const char *member, size_t index, size_t count)
{
    member_name name;
    if (count == 1)
        snprintf(name.text, sizeof name.text, "%s", member);
    else
        snprintf(name.text, sizeof name.text, "%s of tests[%zu]", member, index);
    return name;
}

static tl_status check_tolerances(const tl_loop *loop, const tl_test *test, size_t index, size_t count)
{
    TL_TRY(check_number(loop, name_of("atol", index, count).text, test->atol));
    TL_TRY(check_number(loop, name_of("rtol", index, count).text, test->rtol));
    return check_number(loop, name_of("divergence", index, count).text, test->divergence);
}

static tl_status check_test(const tl_loop *loop, const tl_test *test, size_t index, size_t count)
{
    TL_TRY(tl_check_field(
        tl_scalar_field(test->scalar), loop->context,
        name_of(count == 1 ? "the scalar that the loop tests" : "the scalar", index, count).text));
    if (test->reference)
        TL_TRY(tl_check_field(tl_scalar_field(test->reference), loop->context,
                              name_of("the stop rule's reference", index, count).text));
    return check_tolerances(loop, test, index, count);
}

static tl_status check_stop(const tl_loop *loop, tl_stop stop, size_t test_count)
{
    TL_TRY(check_number(loop, "check_every", (double)stop.check_every));
    if (stop.max_iterations != TL_NO_ITERATIONS)
        TL_TRY(check_number(loop, "max_iterations", (double)stop.max_iterations));
    TL_TRY(check_number(loop, "stagnation_checks", (double)stop.stagnation_checks));
    if (!(stop.stagnation_factor >= 0 && stop.stagnation_factor <= 1))
        return tl_fail(
            TL_ERROR_ARGUMENT,
            "loop \"%s\": stagnation_factor is %g; it must be from 0 to 1, such as 0.9 for a gain of a tenth",
            loop->name, stop.stagnation_factor);
    if (stop.stagnation_checks && test_count == 0)
        return tl_fail(TL_ERROR_ARGUMENT,
                       "loop \"%s\": stagnation_checks needs a scalar to watch: use tl_loop_until(), which "
                       "the flag also stops",
                       loop->name);
    return TL_OK;
}

static uint32_t allowed_failures(tl_stop stop)
{
    const uint32_t mild = 1U << TL_MAX_ITERATIONS | 1U << TL_STAGNATED;
    return stop.allow_failure ? mild | 1U << TL_NON_FINITE | 1U << TL_DIVERGED : stop.allow_cap ? mild : 0;
}

/* With no tests, only the flag can stop the loop short of its cap. */
static tl_status set_tested_rule(tl_loop *loop, const tl_test *tests, size_t count, bool needs_all,
                                 tl_stop stop)
{
    TL_TRY(check_is_loop(loop));
    for (size_t i = 0; i < count; i++)
        TL_TRY(check_test(loop, &tests[i], i, count));
    TL_TRY(check_stop(loop, stop, count));
    const tl_rule rule = {.cap = stop.max_iterations ? tl_greatest(stop.max_iterations, 0)
                                                     : TL_DEFAULT_MAX_ITERATIONS,
                          .check_every = tl_greatest(stop.check_every, 1),
                          .check_first = stop.check_first,
                          .needs_all = needs_all,
                          .allowed = allowed_failures(stop),
                          .stagnation_checks = stop.stagnation_checks,
                          .stagnation_factor = stop.stagnation_factor > 0 ? stop.stagnation_factor : 1};
    set_rule(loop, count ? TL_RULE_VALUE : TL_RULE_FLAG, rule, tests, count);
    return TL_OK;
}

static tl_test test_of(tl_scalar *value, tl_stop stop)
{
    return (tl_test){value, stop.atol, stop.rtol, stop.reference, stop.divergence};
}

tl_status tl_loop_until(tl_loop *loop, tl_scalar *value, tl_stop stop)
{
    TL_TRY(tl_check_idle(loop));
    const tl_test test = test_of(value, stop);
    return changed(loop, set_tested_rule(loop, &test, 1, true, stop));
}

static tl_status set_several_tests(tl_loop *loop, const tl_test *tests, size_t count, bool needs_all,
                                   tl_stop stop)
{
    if (!tests)
        return tl_missing("the array of tests");
    if (count == 0 || count > TL_MAX_TESTS)
        return tl_fail(TL_ERROR_ARGUMENT, "loop \"%s\": a stop rule takes 1 to %d tests, not %zu", loop->name,
                       TL_MAX_TESTS, count);
    if (stop.atol != 0 || stop.rtol != 0 || stop.reference || stop.divergence != 0)
        return tl_fail(
            TL_ERROR_ARGUMENT,
            "loop \"%s\": give atol, rtol, reference and divergence in each tl_test, not in the tl_stop",
            loop->name);
    return set_tested_rule(loop, tests, count, needs_all, stop);
}

tl_status tl_loop_until_all(tl_loop *loop, const tl_test *tests, size_t count, tl_stop stop)
{
    TL_TRY(tl_check_idle(loop));
    return changed(loop, set_several_tests(loop, tests, count, true, stop));
}

tl_status tl_loop_until_any(tl_loop *loop, const tl_test *tests, size_t count, tl_stop stop)
{
    TL_TRY(tl_check_idle(loop));
    return changed(loop, set_several_tests(loop, tests, count, false, stop));
}

tl_status tl_loop_until_flag(tl_loop *loop, tl_stop stop)
{
    TL_TRY(tl_check_idle(loop));
    const tl_test unused = test_of(NULL, stop);
    TL_TRY(changed(loop, check_tolerances(loop, &unused, 0, 1)));
    return changed(loop, set_tested_rule(loop, NULL, 0, true, stop));
}

tl_status tl_loop_time_limit(tl_loop *loop, double seconds)
{
    TL_TRY(tl_check_idle(loop));
    if (loop->parent)
        return changed(loop, tl_fail(TL_ERROR_ARGUMENT,
                                     "only an outermost loop takes a time limit, not \"%s\"", loop->name));
    TL_TRY(changed(loop, check_number(loop, "the time limit", seconds)));
    loop->owner->time_limit = (int64_t)ceil(fmin(seconds * 1e9, 4e18));
    return TL_OK;
}

tl_status tl_loop_keep_history(tl_loop *loop, size_t capacity)
{
    TL_TRY(tl_check_idle(loop));
    TL_TRY(changed(loop, check_is_loop(loop)));
    if (capacity > MOST_SAMPLES)
        return changed(loop, tl_fail(TL_ERROR_ARGUMENT, "a history of %zu values is over the limit of %d",
                                     capacity, MOST_SAMPLES));
    if (capacity != loop->history_capacity)
        loop->context->drop_plan(loop->root);
    loop->history_capacity = capacity;
    return TL_OK;
}

tl_status tl_check_compile(tl_compile mode)
{
    return tl_compile_name(mode) ? TL_OK
                                 : tl_fail(TL_ERROR_ARGUMENT, "there is no tl_compile number %d", (int)mode);
}

tl_status tl_loop_compile(tl_loop *loop, tl_compile mode)
{
    TL_TRY(tl_check_idle(loop));
    if (loop->parent)
        return changed(
            loop, tl_fail(TL_ERROR_ARGUMENT, "only an outermost loop is compiled, not \"%s\"", loop->name));
    TL_TRY(changed(loop, tl_check_compile(mode)));
    if (mode != loop->owner->compile)
        loop->context->drop_plan(loop);
    loop->owner->compile = mode;
    return TL_OK;
}
