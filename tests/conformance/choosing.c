/* Choosing an engine. */
#include "fixtures.h"

SCENARIO(auto_is_a_gpu_where_there_is_one_and_says_why, ON_AUTO)
{
    const tl_context_info info = info_of(context);
    CHECK_EQUAL(info.engine == TL_ENGINE_CDP, tl_engine_usable(TL_ENGINE_CDP, 0) == TL_OK);
    CHECK_EQUAL(info.engine == TL_ENGINE_CPU, !info.on_gpu);
    CHECK(info.why && *info.why);
}

SCENARIO(an_engine_asked_for_by_name_is_given_or_refused, ON_AUTO)
{
    for (tl_engine engine = TL_ENGINE_CDP; tl_engine_name(engine); engine++) {
        tl_engine named = TL_ENGINE_AUTO;
        CHECK_OK(tl_engine_from_name(tl_engine_name(engine), &named));
        const bool usable = tl_engine_usable(engine, 0) == TL_OK;
        tl_context *chosen = tl_context_create((tl_options){.engine = named});
        if (usable)
            CHECK_EQUAL(info_of(chosen).engine, engine);
        else
            CHECK_REFUSED(status_of(chosen), TL_ERROR_UNAVAILABLE, tl_engine_name(engine));
        tl_context_destroy(chosen);
    }
    CHECK_REFUSED(tl_engine_from_name("opencl", &(tl_engine){0}), TL_ERROR_ARGUMENT, "opencl", "serial");
}
