#ifndef COMPILED_COMPILED_H
#define COMPILED_COMPILED_H

#include "fixtures.h"

static inline tl_plan_info plan_of(tl_loop *loop)
{
    tl_plan_info info = {.why = "", .compile_note = ""};
    CHECK_OK(tl_plan_describe(loop, &info));
    return info;
}

#endif
