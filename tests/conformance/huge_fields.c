/* Indices past 2^31 and 2^32. Only the far end of each field is ever touched. */
#include "conformance_steps.h"
#include "fixtures.h"

#include <cuda_runtime_api.h>
#include <sys/mman.h>

/* Pages of host memory cost nothing until they are touched. */
static void *allocate(bool on_gpu, size_t bytes)
{
    void *data = NULL;
    if (on_gpu)
        return cudaMalloc(&data, bytes) == cudaSuccess ? data : NULL;
    data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return data == MAP_FAILED ? NULL : data;
}

static void check_far_end(tl_context *context, tl_shape shape)
{
    enum { TAIL = 521 };
    const int64_t count = elements_of(shape);
    const bool on_gpu = info_of(context).on_gpu;
    uint8_t *data = allocate(on_gpu, (size_t)count), tail[TAIL] = {0};
    if (!CHECK(data != NULL))
        return;
    tl_field *bytes = tl_field_wrap(context, TL_U8, shape, (tl_memory){.data = data});
    tl_field *end =
        tl_field_wrap(context, TL_U8, (tl_shape){.x = TAIL}, (tl_memory){.data = data + count - TAIL});
    CHECK_OK(tl_field_fill(end, 0));
    tl_scalar *sum = tl_scalar_create(context, 0), *found = tl_scalar_create(context, 0);
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, mark, tl_box_2d(shape.x - TAIL + 1, shape.x, shape.y - 1, shape.y), .bytes = bytes,
                .sum = sum);
    TL_ADD_STEP(loop, peek, TL_ONE_POINT, .bytes = bytes, .where = {shape.x - 1, shape.y - 1, 0},
                .found = found);
    tl_loop_repeat(loop, 1);
    RUN(loop);
    double total = 0;
    for (int64_t i = 1; i < TAIL; i++)
        total += tail[i] = (uint8_t)((shape.x - TAIL + i + shape.y - 1) % 251);
    CHECK_FIELD(end, tail);
    CHECK_SAME(value_of(sum), total);
    CHECK_SAME(value_of(found), tail[TAIL - 1]);
    tl_field_destroy(bytes);
    tl_field_destroy(end);
    CHECK(on_gpu ? cudaFree(data) == cudaSuccess : munmap(data, (size_t)count) == 0);
}

SCENARIO(a_row_may_pass_two_to_the_31, ON_ALL)
{
    check_far_end(context, (tl_shape){.x = (INT64_C(1) << 31) + 263, .y = 1});
}

SCENARIO(a_grid_may_pass_two_to_the_32, ON_ALL)
{
    check_far_end(context, (tl_shape){.x = 65537, .y = 65539});
}
