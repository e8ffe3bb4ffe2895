/* foreign_kernel lives in a shared library with a device link of its own, which this program's launcher
 * cannot reach. That links without a word, so the library has to notice. */
#include <stdio.h>
#include <string.h>
#include <tailloop/tailloop.h>

extern const tl_kernel foreign_kernel;

int main(void)
{
    if (tl_engine_usable(TL_ENGINE_CDP, 0) != TL_OK) {
        printf("skipped: %s\n", tl_error());
        return 77;
    }
    tl_context *context = tl_context_create((tl_options){.engine = TL_ENGINE_CDP});
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_loop_kernel(loop, &foreign_kernel, (tl_launch){.threads = {1}}, TL_FLAG);
    tl_loop_until_flag(loop, (tl_stop){.max_iterations = 3});

    const bool refused = tl_run(loop, NULL) != TL_OK;
    const bool explained = strstr(tl_error(), "\"foreign\"") && strstr(tl_error(), "different device links");
    puts(refused ? tl_error() : "the loop ran");
    tl_context_destroy(context);
    return refused && explained ? 0 : 1;
}
