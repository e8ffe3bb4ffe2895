/* Three CUDA kernels on different grids. The third decides whether to go round again, and the CPU hears
 * nothing until the end. It needs a GPU.
 *     three_kernels [ENGINE] */
#include <math.h>

#include "../example.h"
#include "roots.h"

extern const tl_kernel refine_kernel, measure_kernel, decide_kernel;

int main(int argc, char **argv)
{
    enum { COUNT = 5000 };
    const int n = COUNT;
    tl_context *context = open_context(engine_argument(argc, argv, TL_ENGINE_CDP));
    tl_field *root = tl_field_create(context, TL_F64, (tl_shape){.x = n});
    tl_field *block_error = tl_field_create(context, TL_F64, (tl_shape){.x = BLOCKS});
    check(tl_field_fill(root, 1));

    tl_loop *loop = tl_loop_create(context, "roots");
    summary *record = tl_loop_record(loop, sizeof *record);
    tl_loop_kernel(loop, &refine_kernel, (tl_launch){.threads = {n}}, TL_ARG(root), TL_ARG(n));
    tl_loop_kernel(loop, &measure_kernel, (tl_launch){.grid = {BLOCKS}, .block = {THREADS}}, TL_ARG(root),
                   TL_ARG(n), TL_ARG(block_error));
    tl_loop_kernel(loop, &decide_kernel, (tl_launch){.grid = {1}, .block = {1}}, TL_ARG(block_error),
                   TL_ARG_ITERATION(loop), TL_ARG(record), TL_FLAG);
    tl_loop_until_flag(loop, (tl_stop){.max_iterations = 100});

    tl_result result;
    check(tl_run(loop, &result));
    printf("%s after %lld rounds, error %.1e, host launches: %lld\n", tl_reason_name(result.reason),
           record->rounds, record->error, (long long)result.host_launches);

    static double roots[COUNT];
    check(tl_field_download(root, roots, sizeof roots));
    bool right = result.reason == TL_CONVERGED && record->rounds == result.iterations;
    for (int i = 0; i < n; i++)
        right = right && fabs(roots[i] / sqrt(i + 1) - 1) < 1e-14;
    tl_context_destroy(context);
    return verdict(right, "every root is right");
}
