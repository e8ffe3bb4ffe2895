/* The short pieces of the manual that no example holds, with what the manual claims of them.
 *     manual ENGINE */
#include "../../examples/example.h"
#include "manual_steps.h"

static bool holds(tl_scalar *scalar, double expected)
{
    double value;
    check(tl_scalar_get(scalar, &value));
    return value == expected;
}

static bool first_error_is_reported(tl_context *context)
{
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = -1});
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, slope, tl_box_of(u, 1), .u = u, .du = tl_field_create_like(u));
    tl_loop_repeat(loop, 1);

    tl_result result;
    if (tl_run(loop, &result) != TL_OK)
        fprintf(stderr, "%s\n", tl_error());
    else if (result.reason != TL_CONVERGED)
        fprintf(stderr, "%s: %s\n", result.stopped_by, tl_reason_name(result.reason));
    return strstr(tl_error(), "a field of -1 x 1 x 1 points") != NULL;
}

static bool blocks_run_when_due(tl_context *context)
{
    tl_scalar *entries = tl_scalar_create(context, 0), *tens = tl_scalar_create(context, 0);
    tl_scalar *later = tl_scalar_create(context, 0);
    tl_loop *loop = tl_loop_create(context, "blocks");
    TL_ADD_STEP(tl_loop_before(loop), count, TL_ONE_POINT, .total = entries);
    TL_ADD_STEP(tl_loop_every(loop, 10), count, TL_ONE_POINT, .total = tens);
    TL_ADD_STEP(tl_loop_when(loop, tens), count, TL_ONE_POINT, .total = later);
    tl_loop_repeat(loop, 25);
    check(tl_run(loop, NULL));
    return holds(entries, 1) && holds(tens, 2) && holds(later, 16);
}

static bool raised_cap_resumes(tl_context *context)
{
    tl_scalar *residual = tl_scalar_create(context, 1);
    tl_loop *loop = tl_loop_create(context, "halving");
    tl_result result;
    TL_ADD_STEP(loop, halve, TL_ONE_POINT, .value = residual);
    tl_loop_keep_history(loop, 100);
    tl_loop_until(loop, residual, (tl_stop){.atol = 1e-6, .max_iterations = 10});
    check(tl_run(loop, &result));
    if (result.reason == TL_MAX_ITERATIONS) {
        tl_loop_until(loop, residual, (tl_stop){.atol = 1e-6, .max_iterations = 1000});
        check(tl_resume(loop, &result));
    }

    size_t count;
    const tl_sample *history = tl_loop_history(loop, &count);
    for (size_t i = 0; i < count; i++)
        printf("%lld %g\n", (long long)history[i].iteration, history[i].value);
    return result.reason == TL_CONVERGED && count == 20 && history[19].value == 0x1p-20;
}

static bool step_sets_the_flag(tl_context *context)
{
    tl_scalar *value = tl_scalar_create(context, 1);
    tl_loop *loop = tl_loop_create(context, "flag");
    tl_result result;
    TL_ADD_STEP(loop, halve, TL_ONE_POINT, .value = value);
    TL_ADD_STEP(loop, stop_below, TL_ONE_POINT, .value = value, .limit = 0.1, .stop = loop);
    tl_loop_until_flag(loop, (tl_stop){0});
    check(tl_run(loop, &result));
    return result.reason == TL_CONVERGED && result.iterations == 4;
}

static bool serial_finds_the_reach(void)
{
    tl_context *context = open_context(TL_ENGINE_SERIAL);
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = 10});
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, slope, tl_box_of(u, 1), .u = u, .du = tl_field_create_like(u));
    tl_loop_repeat(loop, 1);
    const bool found = tl_run(loop, NULL) == TL_ERROR_STEP &&
                       strstr(tl_error(), "\"u\" at offset (-1, 0, 0), component 0, is outside the reach");
    puts(tl_error());
    tl_context_destroy(context);
    return found;
}

int main(int argc, char **argv)
{
    tl_context *context = open_context(engine_argument(argc, argv, TL_ENGINE_AUTO));
    int status = verdict(first_error_is_reported(context), "the run reports the first error");
    status |= verdict(blocks_run_when_due(context), "blocks run when they are due");
    status |= verdict(raised_cap_resumes(context), "a loop resumes after its cap is raised");
    status |= verdict(step_sets_the_flag(context), "a step stops its loop");
    status |= verdict(serial_finds_the_reach(), "the serial engine finds a wrong reach");
    tl_context_destroy(context);
    return status;
}
