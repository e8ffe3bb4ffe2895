/* Another library inside a loop: the largest eigenvalue of a dense matrix by power iteration, with cuBLAS
 * for the product and steps for the rest. It needs a GPU.
 *     power [ENGINE] */
#include <cublas_v2.h>

#include "../example.h"
#include "power_steps.h"

enum { N = 500 };

typedef struct product {
    cublasHandle_t handle;
    tl_field *matrix, *x, *y;
} product;

/* y = A x. It only queues the work: the loop goes on behind it, on the same stream. */
static int multiply(const tl_call *call)
{
    const product *p = call->user;
    const double one = 1, zero = 0;
    if (cublasSetStream(p->handle, call->stream) != CUBLAS_STATUS_SUCCESS)
        return 1;
    return (int)cublasDgemv(p->handle, CUBLAS_OP_N, N, N, &one, tl_field_data(p->matrix), N,
                            tl_field_data(p->x), 1, &zero, tl_field_data(p->y), 1);
}

int main(int argc, char **argv)
{
    static double entries[N][N];
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            entries[i][j] = (i < j ? i : j) + 1;
    const double exact = 0.25 / pow(sin(acos(-1) / (4 * N + 2)), 2);

    tl_context *context = open_context(engine_argument(argc, argv, TL_ENGINE_CDP));
    tl_context_info info;
    check(tl_context_describe(context, &info));
    product p = {.matrix = tl_field_create(context, TL_F64, (tl_shape){.x = N, .y = N}),
                 .x = tl_field_create(context, TL_F64, (tl_shape){.x = N}),
                 .y = tl_field_create(context, TL_F64, (tl_shape){.x = N})};
    if (!info.on_gpu || cublasCreate(&p.handle) != CUBLAS_STATUS_SUCCESS)
        check(tl_fail(TL_ERROR_DEVICE, "cuBLAS cannot start on the %s engine", tl_engine_name(info.engine)));
    tl_scalar *yy = tl_scalar_create(context, 0), *change = tl_scalar_create(context, 0);
    check(tl_field_upload(p.matrix, entries, sizeof entries));
    check(tl_field_fill(p.x, 1));

    tl_loop *loop = tl_loop_create(context, "power iteration");
    tl_loop_call(loop, "cublasDgemv", multiply, &p);
    TL_ADD_STEP(loop, measure, tl_box_of(p.y, 0), .y = p.y, .yy = yy);
    TL_ADD_STEP(loop, normalise, tl_box_of(p.x, 0), .x = p.x, .y = p.y, .yy = yy, .change = change);
    tl_loop_until(loop, change, (tl_stop){.atol = 1e-12, .max_iterations = 100});

    tl_result result;
    double squared;
    check(tl_run(loop, &result));
    check(tl_scalar_get(yy, &squared));
    printf("%s after %lld products: %.6f, and exactly %.6f\n", tl_reason_name(result.reason),
           (long long)result.iterations, sqrt(squared), exact);
    cublasDestroy(p.handle);
    tl_context_destroy(context);
    return verdict(fabs(sqrt(squared) / exact - 1) < 1e-10, "the known eigenvalue");
}
