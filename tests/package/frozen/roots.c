/* Steps from C: square roots by Heron's rule, against the same loop written by hand. */
#include <stdio.h>
#include <string.h>
#include <tailloop/tailloop.h>

#include "roots_steps.h"

enum { COUNT = 1009 };

static int64_t by_hand(const double *squares, double *roots)
{
    for (int i = 0; i < COUNT; i++)
        roots[i] = 1;
    for (int64_t iterations = 1;; iterations++) {
        bool converged = true;
        for (int i = 0; i < COUNT; i++) {
            roots[i] = 0.5 * (roots[i] + squares[i] / roots[i]);
            converged &= fabs(roots[i] * roots[i] - squares[i]) <= 1e-6;
        }
        if (converged)
            return iterations;
    }
}

int main(void)
{
    static double squares[COUNT], roots[COUNT], expected[COUNT];
    for (int i = 0; i < COUNT; i++)
        squares[i] = i + 1;

    tl_context *context = tl_context_create((tl_options){0});
    tl_field *square = tl_field_create(context, TL_F64, (tl_shape){.x = COUNT});
    tl_field *root = tl_field_create_like(square);
    tl_scalar *error = tl_scalar_create(context, 0);
    tl_loop *loop = tl_loop_create(context, "heron");
    TL_ADD_STEP(loop, heron, tl_box_of(root, 0), .square = square, .root = root, .error = error);
    tl_loop_until(loop, error, (tl_stop){.atol = 1e-6, .max_iterations = 50});

    tl_result result;
    if (tl_field_upload(square, squares, sizeof squares) != TL_OK || tl_field_fill(root, 1) != TL_OK ||
        tl_run(loop, &result) != TL_OK || tl_field_download(root, roots, sizeof roots) != TL_OK) {
        fprintf(stderr, "%s\n", tl_error());
        return 1;
    }
    tl_context_destroy(context);
    printf("%s after %d iterations\n", tl_reason_name(result.reason), (int)result.iterations);
    return result.reason != TL_CONVERGED || result.iterations != by_hand(squares, expected) ||
           memcmp(roots, expected, sizeof roots) != 0;
}
