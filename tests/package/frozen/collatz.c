/* 27 takes 111 steps to reach 1. Linking is the test where there is no GPU. */
#include <stdio.h>
#include <tailloop/tailloop.h>

extern const tl_kernel advance_kernel, stop_at_one_kernel;

int main(void)
{
    if (tl_device_count() == 0) {
        puts("skipped: no GPU");
        return 77;
    }
    tl_context *context = tl_context_create((tl_options){0});
    tl_field *number = tl_field_create(context, TL_I64, (tl_shape){.x = 1});
    tl_loop *loop = tl_loop_create(context, "collatz");
    tl_loop_kernel(loop, &advance_kernel, (tl_launch){.threads = {1}, .block = {1}}, TL_ARG(number));
    tl_loop_kernel(loop, &stop_at_one_kernel, (tl_launch){.grid = {1}, .block = {1}}, TL_ARG(number),
                   TL_FLAG);
    tl_loop_until_flag(loop, (tl_stop){.max_iterations = 1000});

    tl_result result;
    if (tl_field_fill(number, 27) != TL_OK || tl_run(loop, &result) != TL_OK) {
        fprintf(stderr, "%s\n", tl_error());
        return 1;
    }
    tl_context_destroy(context);
    printf("%s after %d steps\n", tl_reason_name(result.reason), (int)result.iterations);
    return result.reason != TL_CONVERGED || result.iterations != 111;
}
