/* Fusion: 42 plain steps become one launch, with the bits of running them one after another.
 *     slabs [ENGINE [ITERATIONS [WIDTH]]] */
#include "../example.h"
#include "slabs_loop.h"

enum { HEIGHT = 512 };

/* Returns the values of b. */
static double *run(tl_engine engine, int iterations, int width, bool talk)
{
    const size_t points = (size_t)width * HEIGHT, bytes = points * sizeof(double);
    double *values = allocate(points, sizeof(double));
    uint64_t seed = 1;
    for (size_t i = 0; i < points; i++) {
        seed = seed * 6364136223846793005U + 1;
        values[i] = (double)(seed >> 11) * 0x1p-53;
    }

    tl_context *context = open_context(engine);
    tl_field *a = tl_field_create(context, TL_F64, (tl_shape){.x = width, .y = HEIGHT});
    tl_field *b = tl_field_create_like(a), *c = tl_field_create_like(a);
    check(tl_field_fill(a, 1.5));
    check(tl_field_upload(c, values, bytes));

    tl_loop *loop = slabs_loop(context, a, b, c);
    tl_loop_repeat(loop, iterations);
    tl_result result;
    check(tl_run(loop, &result));
    if (talk) {
        fputs(tl_plan_explain(loop, TL_FORMAT_TEXT), stdout);
        printf("%d iterations of 42 steps: %lld passes, %.3g s\n", iterations, (long long)result.passes,
               result.seconds);
    }
    check(tl_field_download(b, values, bytes));
    tl_context_destroy(context);
    return values;
}

int main(int argc, char **argv)
{
    const int iterations = number_argument(argc, argv, 2, 1, 200);
    const int width = number_argument(argc, argv, 3, 101, 1024);
    double *fused = run(engine_argument(argc, argv, TL_ENGINE_AUTO), iterations, width, true);
    double *plain = run(TL_ENGINE_SERIAL, iterations, width, false);
    const bool same = memcmp(fused, plain, (size_t)width * HEIGHT * sizeof(double)) == 0;
    free(fused);
    free(plain);
    return verdict(same, "the bits of the serial engine");
}
