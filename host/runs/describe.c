/* The public calls that tell of a plan: how it came about, and its explanation. */
#include "plan.h"

#include "planner/wording.h"

tl_status tl_plan_describe(tl_loop *loop, tl_plan_info *info)
{
    TL_TRY(tl_plan(loop));
    if (!info)
        return tl_missing("the place for the description");
    const tl_plan_data *plan = loop->owner->plan;
    const tl_compiling *state = &plan->executable->compiling;
    *info = (tl_plan_info){.engine = plan->choice.engine,
                           .why = *plan->why ? plan->why : loop->context->why,
                           .compiled = state->compiled,
                           .compile_seconds = state->seconds,
                           .compile_note = state->note};
    return TL_OK;
}

static void word_origin(tl_text *text, const tl_plan_data *plan)
{
    const tl_compiling *state = &plan->executable->compiling;
    const tl_tuning *tuning = &plan->schedule->tuning;
    if (text->format == TL_FORMAT_JSON) {
        tl_put(text, ", \"compiled\": %s, \"compile_note\": \"", state->compiled ? "true" : "false");
        tl_say(text, "%s", state->note);
        tl_put(text, "\"");
    }
    if (text->format == TL_FORMAT_TEXT && state->mode != TL_COMPILE_NEVER) {
        tl_say(text, "%s: %s", state->compiled ? "compiled" : "not compiled", state->note);
        tl_put(text, "\n");
    }
    if (text->format != TL_FORMAT_TEXT || !*plan->why)
        return;
    if (tuning->makes_grids)
        tl_put(text, "small steps of up to %lld rounds: ", (long long)tuning->small_rounds);
    else
        tl_put(text, "%d thread(s) and tiles of %lld KB: ", tuning->threads,
               (long long)tuning->tile_bytes >> 10);
    tl_say(text, "%s", plan->why);
    tl_put(text, "\n");
}

const char *tl_plan_explain(tl_loop *loop, tl_format format)
{
    if (tl_plan(loop) != TL_OK || tl_check_format(format) != TL_OK)
        return NULL;
    const tl_plan_data *plan = loop->owner->plan;
    tl_text *text = &loop->owner->explanation;
    tl_restart_text(text, format);
    tl_explain(text, plan->schedule, tl_engine_name(plan->choice.engine), plan->executable->program.wides);
    word_origin(text, plan);
    tl_put(text, format == TL_FORMAT_JSON ? "}" : "");
    return text->failed ? NULL : text->characters.items;
}
