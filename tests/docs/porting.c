/* The stages of docs/porting.md, which must agree with a plain loop, and the manual's pieces that need CUDA.
 */
#include <cuda_runtime_api.h>

#include "../../examples/example.h"
#include "porting_steps.h"

extern const tl_kernel clear_kernel, jacobi_kernel;
/* Only nvcc compiles it. */
__attribute__((weak)) int host_loop(double *u, double *next, int n, double *change);

enum { N = 12, POINTS = N * N };
static const size_t bytes = POINTS * sizeof(double);
static double start[POINTS], expected[POINTS];

static void check_cuda(cudaError_t error)
{
    if (error != cudaSuccess)
        check(tl_fail(TL_ERROR_DEVICE, "%s", cudaGetErrorString(error)));
}

static int plain_loop(void)
{
    double next[POINTS];
    for (int i = 0; i < N; i++)
        start[i] = expected[i] = 1;
    memcpy(next, start, bytes);
    int sweeps = 0;
    for (double change = INFINITY; change > 1e-3; sweeps++) {
        change = 0;
        for (int i = N; i < POINTS - N; i++)
            if (i % N != 0 && i % N != N - 1) {
                next[i] = 0.25 * (expected[i + 1] + expected[i - 1] + expected[i + N] + expected[i - N]);
                change = fmax(change, fabs(next[i] - expected[i]));
            }
        memcpy(expected, next, bytes);
    }
    return sweeps;
}

static bool is_expected(const double *values)
{
    for (int i = 0; i < POINTS; i++)
        if (values[i] != expected[i])
            return false;
    return true;
}

static tl_loop *with_kernels(tl_context *context, tl_field *u, tl_field *next, tl_scalar *change, int n)
{
    tl_loop *loop = tl_loop_create(context, "jacobi");
    tl_loop_kernel(loop, &clear_kernel, (tl_launch){.threads = {1}}, TL_ARG(change));
    tl_loop_kernel(loop, &jacobi_kernel, (tl_launch){.threads = {n, n}}, TL_ARG(u), TL_ARG(next), TL_ARG(n),
                   TL_ARG(change));
    tl_loop_swap(loop, u, next);
    tl_loop_until(loop, change, (tl_stop){.atol = 1e-3, .max_iterations = 10000});
    return loop;
}

static tl_loop *with_a_step(tl_context *context, tl_field *u, tl_field *next, tl_scalar *change)
{
    tl_loop *loop = tl_loop_create(context, "jacobi");
    TL_ADD_STEP(loop, sweep, tl_box_of(u, 1), .u = u, .next = next, .change = change);
    tl_loop_swap(loop, u, next);
    tl_loop_until(loop, change, (tl_stop){.atol = 1e-3, .max_iterations = 10000});
    return loop;
}

static bool agrees_in_stream_order(tl_loop *loop, cudaStream_t stream, double *d_u, int sweeps)
{
    double answer[POINTS];
    tl_result result;
    check_cuda(cudaMemcpyAsync(d_u, start, bytes, cudaMemcpyHostToDevice, stream));
    check(tl_start(loop));
    check_cuda(cudaMemcpyAsync(answer, d_u, bytes, cudaMemcpyDeviceToHost, stream));
    check_cuda(cudaStreamSynchronize(stream));
    check(tl_wait(loop, TL_FOREVER, &result));
    return result.iterations == sweeps && is_expected(answer);
}

static bool checks_less_often(tl_loop *loop, tl_field *u, tl_scalar *change, int sweeps)
{
    tl_result result;
    tl_loop_until(loop, change, (tl_stop){.atol = 1e-3, .max_iterations = 10000, .check_every = 32});
    check(tl_plan(loop));
    for (int run = 0; run < 3; run++) {
        check(tl_field_upload(u, start, bytes));
        check(tl_run(loop, &result));
        if (run > 0)
            printf("%.3g s an iteration\n", result.seconds / (double)result.iterations);
    }
    return result.iterations == (sweeps + 31) / 32 * 32;
}

static bool runs_side_by_side(tl_context *context)
{
    tl_scalar *inflow = tl_scalar_create(context, 1), *outflow = tl_scalar_create(context, 2);
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_loop *both = tl_loop_side_by_side(loop);
    tl_loop_kernel(both, &clear_kernel, (tl_launch){.threads = {1}}, TL_ARG(inflow));
    tl_loop_kernel(both, &clear_kernel, (tl_launch){.threads = {1}}, TL_ARG(outflow));
    tl_loop_repeat(loop, 1);
    double first, second;
    check(tl_run(loop, NULL));
    check(tl_scalar_get(inflow, &first));
    check(tl_scalar_get(outflow, &second));
    return first == 0 && second == 0;
}

int main(int argc, char **argv)
{
    const tl_engine engine = engine_argument(argc, argv, TL_ENGINE_CDP);
    const int n = N, sweeps = plain_loop();
    double *d_u, *d_next;
    cudaStream_t stream;
    check(tl_engine_usable(engine, 0));
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check_cuda(cudaMalloc((void **)&d_u, bytes));
    check_cuda(cudaMalloc((void **)&d_next, bytes));
    check_cuda(cudaMemcpyAsync(d_next, start, bytes, cudaMemcpyHostToDevice, stream));

    tl_context *context = tl_context_create((tl_options){.engine = engine, .stream = stream});
    const tl_shape shape = {.x = n, .y = n};
    tl_field *u = tl_field_wrap(context, TL_F64, shape, (tl_memory){.data = d_u});
    tl_field *next = tl_field_wrap(context, TL_F64, shape, (tl_memory){.data = d_next});
    tl_scalar *change = tl_scalar_create(context, 0);

    tl_loop *kernels = with_kernels(context, u, next, change, n),
            *step = with_a_step(context, u, next, change);
    int status = verdict(agrees_in_stream_order(kernels, stream, d_u, sweeps), "the kernels agree");
    status |= verdict(agrees_in_stream_order(step, stream, d_u, sweeps), "the step agrees");
    status |= verdict(checks_less_often(step, u, change, sweeps), "it stops at the next check");
    status |= verdict(runs_side_by_side(context), "both kernels run");
    if (host_loop) {
        check(tl_field_upload(u, start, bytes));
        status |=
            verdict(host_loop(d_u, d_next, n, tl_scalar_data(change)) == sweeps, "the host loop agrees");
    }
    tl_context_destroy(context);
    check_cuda(cudaFree(d_u));
    check_cuda(cudaFree(d_next));
    check_cuda(cudaStreamDestroy(stream));
    return status;
}
