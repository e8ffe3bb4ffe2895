/* `auto` spends on compiling at most a twelfth of the time that a loop's runs are known to take. */
#include "policy.h"

#include "generate.h"

#include <stdio.h>
#include <string.h>

#define REPAYMENT 12.0
#define LOOK_SECONDS 0.025

/* On a slow core. */
static double build_seconds(const tl_schedule *schedule)
{
    const int32_t tasks = schedule->tasks.count;
    return (schedule->tuning.makes_grids ? 1.5 : 0.4) + 0.1 * tasks / tl_count_parts(tasks);
}

tl_compiling tl_begin_compiling(tl_compile mode, const tl_schedule *schedule)
{
    tl_compiling state = {.mode = mode, .given_up = mode == TL_COMPILE_NEVER};
    if (mode == TL_COMPILE_AUTO && tl_check_compilable(schedule) != TL_OK) {
        state.given_up = true;
        snprintf(state.note, sizeof state.note, "%s", tl_error());
    } else if (mode == TL_COMPILE_NEVER)
        snprintf(state.note, sizeof state.note, "compiling was not asked for");
    else
        snprintf(state.note, sizeof state.note, "compiling repays only after about %.0f s of running",
                 REPAYMENT * build_seconds(schedule));
    return state;
}

bool tl_is_worth_trying(const tl_compiling *state, const tl_schedule *schedule, double least, double most,
                        tl_request *request)
{
    if (state->compiled || state->given_up)
        return false;
    request->may_build = state->mode == TL_COMPILE_ALWAYS || least >= REPAYMENT * build_seconds(schedule);
    return request->may_build || (!state->looked && most >= REPAYMENT * LOOK_SECONDS);
}

tl_status tl_end_try(tl_compiling *state, const tl_request *request, double began, tl_status status,
                     bool loaded)
{
    const char *damage = request->was_damaged ? "; a damaged entry was removed from the cache" : "";
    state->seconds += tl_seconds() - began;
    state->looked = true;
    state->compiled = status == TL_OK && loaded;
    state->given_up = status != TL_OK && status != TL_PENDING;
    if (status != TL_OK && state->mode == TL_COMPILE_ALWAYS)
        return tl_fail(status, "the plan cannot be compiled: %s", tl_error());
    if (status != TL_OK)
        snprintf(state->note, sizeof state->note, "%s", tl_error());
    else if (loaded)
        snprintf(state->note, sizeof state->note, "%s%s",
                 !request->built                  ? "it was in the cache"
                 : state->mode == TL_COMPILE_AUTO ? "the run is long enough to repay it"
                                                  : "it was asked for",
                 damage);
    else
        strncat(state->note, damage, sizeof state->note - strlen(state->note) - 1);
    return TL_OK;
}
