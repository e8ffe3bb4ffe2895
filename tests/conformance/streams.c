/* Living beside the user's own CUDA code. */
#include "fixtures.h"

#include <cuda_runtime_api.h>

#define CHECK_CUDA(call) CHECK_EQUAL(call, cudaSuccess)

static cudaStream_t new_stream(void)
{
    cudaStream_t stream = NULL;
    CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static void check_stream_order(tl_context *context, cudaStream_t stream, int64_t size)
{
    const size_t bytes = (size_t)size * sizeof(double);
    void *device = NULL, *pinned = NULL;
    if (!CHECK_CUDA(cudaMalloc(&device, bytes)) || !CHECK_CUDA(cudaMallocHost(&pinned, 2 * bytes)))
        return;
    double *in = pinned, *out = in + size;
    tl_context *mine = context_like(context, (tl_options){.stream = stream});
    tl_field *u = tl_field_wrap(mine, TL_F64, (tl_shape){.x = size}, (tl_memory){.data = device});
    tl_field *next = tl_field_create_like(u);
    tl_loop *loop = tl_loop_create(mine, NULL);
    TL_ADD_STEP(loop, copy, tl_box_of(u, 0), .from = u, .to = next, .amount = 1);
    tl_loop_swap(loop, u, next);
    for (int64_t count = 2; count <= 3; count++) {
        tl_loop_repeat(loop, count);
        for (int64_t i = 0; i < size; i++)
            in[i] = (double)(i * count);
        CHECK_CUDA(cudaMemcpyAsync(device, in, bytes, cudaMemcpyHostToDevice, stream));
        CHECK_OK(tl_start(loop));
        CHECK_CUDA(cudaMemcpyAsync(out, device, bytes, cudaMemcpyDeviceToHost, stream));
        CHECK_CUDA(cudaStreamSynchronize(stream));
        for (int64_t i = 0; i < size && CHECK_SAME(out[i], (double)((i + 1) * count)); i++)
            continue;
        CHECK_OK(tl_wait(loop, 0, NULL));
    }
    tl_context_destroy(mine);
    CHECK_CUDA(cudaFree(device));
    CHECK_CUDA(cudaFreeHost(pinned));
}

SCENARIO(work_on_the_users_stream_before_and_after_a_start_is_in_order, ON_GPU)
{
    cudaStream_t stream = new_stream();
    check_stream_order(context, stream, SMALL);
    check_stream_order(context, stream, LARGE);
    check_stream_order(context, cudaStreamLegacy, SMALL);
    CHECK_CUDA(cudaStreamDestroy(stream));
}

static int clear_first(const tl_call *call)
{
    return cudaMemsetAsync(tl_field_data(call->user), 0, (size_t)(call->iteration + 1) * sizeof(double),
                           call->stream) != cudaSuccess;
}

SCENARIO(the_loop_goes_on_after_what_a_host_call_queues_on_the_current_buffer, ON_GPU)
{
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = 5}), *next = tl_field_create_like(u);
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_loop_call(loop, "clear", clear_first, u);
    TL_ADD_STEP(loop, copy, tl_box_of(u, 0), .from = u, .to = next, .amount = 1);
    tl_loop_swap(loop, u, next);
    tl_loop_repeat(loop, 4);
    RUN(loop);
    const double expected[] = {1, 1, 1, 1, 4};
    CHECK_FIELD(u, expected);
}

SCENARIO(a_stream_that_is_being_captured_is_refused_and_its_capture_survives, ON_GPU)
{
    cudaStream_t stream = new_stream();
    tl_context *mine = context_like(context, (tl_options){.stream = stream});
    plate problem = plate_create(mine, (tl_shape){.x = 13, .y = 11});
    tl_loop_repeat(problem.loop, 3);
    cudaGraph_t graph = NULL;
    CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(tl_start(problem.loop) != TL_OK);
    CHECK_TEXT(tl_error(), "captur");
    if (CHECK_CUDA(cudaStreamEndCapture(stream, &graph)))
        CHECK_CUDA(cudaGraphDestroy(graph));
    RUN(problem.loop);
    plate_sweep(&problem, 3);
    CHECK_FIELD(problem.u, problem.expected);
    tl_context_destroy(mine);
    CHECK_CUDA(cudaStreamDestroy(stream));
}

SCENARIO(host_memory_is_refused_as_device_memory_and_managed_memory_is_taken, ON_GPU)
{
    const tl_shape shape = {.x = SMALL};
    CHECK_REFUSED(
        status_of(tl_field_wrap(context, TL_F64, shape, (tl_memory){.data = constant_array(SMALL, 0)})),
        TL_ERROR_ARGUMENT, "host");
    void *managed = NULL;
    CHECK_CUDA(cudaMallocManaged(&managed, SMALL * sizeof(double), cudaMemAttachGlobal));
    tl_field *field = tl_field_wrap(context, TL_F64, shape, (tl_memory){.data = managed});
    CHECK_OK(tl_field_fill(field, 3));
    CHECK_FIELD(field, constant_array(SMALL, 3));
    tl_field_destroy(field);
    CHECK_CUDA(cudaFree(managed));
}

SCENARIO(uploads_and_downloads_take_device_memory, ON_GPU)
{
    const tl_shape shape = {.x = 13, .y = 11};
    const double *values = random_array(elements_of(shape), 1);
    tl_field *first = field_from(context, shape, values);
    tl_field *second = tl_field_create_like(first), *third = tl_field_create_like(first);
    CHECK_OK(tl_field_upload(second, tl_field_data(first), bytes_of(first)));
    CHECK_OK(tl_field_download(second, tl_field_data(third), bytes_of(first)));
    CHECK_FIELD(third, values);
}
