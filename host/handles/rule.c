/* Setting a loop's stop rule and the like. Numbers change in place; the rest needs a new plan. */
#include "loop.h"

#include <inttypes.h>
#include <math.h>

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

static void set_rule(tl_loop *loop, tl_rule_kind kind, tl_rule rule, tl_field *value, tl_field *reference)
{
    if (kind != loop->rule_kind || value != loop->value || reference != loop->reference)
        loop->context->drop_plan(loop->root);
    loop->rule_kind = kind;
    loop->rule = rule;
    loop->value = value;
    loop->reference = reference;
}

tl_status tl_loop_repeat(tl_loop *loop, int64_t iterations)
{
    TL_TRY(tl_check_idle(loop));
    tl_status status = check_is_loop(loop);
    if (status == TL_OK && iterations < 0 && iterations != TL_NO_ITERATIONS)
        status =
            tl_fail(TL_ERROR_ARGUMENT, "loop \"%s\" cannot repeat %" PRId64 " times", loop->name, iterations);
    if (status == TL_OK)
        set_rule(loop, TL_RULE_COUNT, (tl_rule){.cap = tl_greatest(iterations, 0)}, NULL, NULL);
    return changed(loop, status);
}

static tl_status check_number(const tl_loop *loop, const char *member, double number)
{
    if (number >= 0 && isfinite(number))
        return TL_OK;
    return tl_fail(TL_ERROR_ARGUMENT, "loop \"%s\": %s is %g; it must be finite and not negative", loop->name,
                   member, number);
}

static tl_status set_tested_rule(tl_loop *loop, tl_rule_kind kind, tl_field *value, tl_stop stop)
{
    tl_field *reference = kind == TL_RULE_VALUE ? tl_scalar_field(stop.reference) : NULL;
    TL_TRY(check_is_loop(loop));
    if (kind == TL_RULE_VALUE)
        TL_TRY(tl_check_field(value, loop->context, "the scalar that the loop tests"));
    if (reference)
        TL_TRY(tl_check_field(reference, loop->context, "the stop rule's reference"));
    TL_TRY(check_number(loop, "atol", stop.atol));
    TL_TRY(check_number(loop, "rtol", stop.rtol));
    TL_TRY(check_number(loop, "divergence", stop.divergence));
    TL_TRY(check_number(loop, "check_every", (double)stop.check_every));
    if (stop.max_iterations != TL_NO_ITERATIONS)
        TL_TRY(check_number(loop, "max_iterations", (double)stop.max_iterations));
    const tl_rule rule = {.atol = stop.atol,
                          .rtol = stop.rtol,
                          .divergence = stop.divergence,
                          .cap = stop.max_iterations ? tl_greatest(stop.max_iterations, 0)
                                                     : TL_DEFAULT_MAX_ITERATIONS,
                          .check_every = tl_greatest(stop.check_every, 1),
                          .check_first = stop.check_first,
                          .allow_failure = stop.allow_failure};
    set_rule(loop, kind, rule, value, reference);
    return TL_OK;
}

tl_status tl_loop_until(tl_loop *loop, tl_scalar *value, tl_stop stop)
{
    TL_TRY(tl_check_idle(loop));
    return changed(loop, set_tested_rule(loop, TL_RULE_VALUE, tl_scalar_field(value), stop));
}

tl_status tl_loop_until_flag(tl_loop *loop, tl_stop stop)
{
    TL_TRY(tl_check_idle(loop));
    return changed(loop, set_tested_rule(loop, TL_RULE_FLAG, NULL, stop));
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
