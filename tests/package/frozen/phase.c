/* An every-block with a phase, and what a plan says of its sweeps. */
#include <stdio.h>
#include <string.h>
#include <tailloop/tailloop.h>

static int add_iteration(const tl_call *call)
{
    *(int64_t *)call->user += 1 + call->iteration;
    return 0;
}

int main(void)
{
    int64_t total = 0;
    tl_context *context = tl_context_create((tl_options){.engine = TL_ENGINE_CPU});
    tl_loop *loop = tl_loop_create(context, "phase");
    tl_loop_call(tl_loop_every_from(loop, 100, 0), "add", add_iteration, &total);
    tl_loop_repeat(loop, 250);
    const char *plan = tl_run(loop, NULL) == TL_OK ? tl_plan_explain(loop, TL_FORMAT_JSON) : NULL;
    const bool right = plan && total == 1 + 101 + 201 && strstr(plan, "\"iterations_per_sweep\": 1") &&
                       strstr(plan, "\"sweep_note\": \"");
    puts(plan ? plan : tl_error());
    tl_context_destroy(context);
    return !right;
}
