/* Conjugate gradients on a matrix in compressed sparse rows, with the dot products and the test on the
 * device. cg [ENGINE [SIDE]] */
#include "../example.h"
#include "cg_steps.h"

typedef struct linear_system {
    tl_field *row_start, *column, *entry, *b;
} linear_system;

/* Takes over the memory. */
static tl_field *field_from(tl_context *context, tl_type type, void *values, int count, size_t size)
{
    tl_field *field = tl_field_create(context, type, (tl_shape){.x = count});
    check(tl_field_upload(field, values, (size_t)count * size));
    free(values);
    return field;
}

/* The five-point Laplacian of a square, with the right-hand side for which x[i] = sin(i). */
static linear_system make_system(tl_context *context, int side)
{
    const int rows = side * side;
    int32_t *row_start = allocate((size_t)rows + 1, sizeof(int32_t));
    int32_t *column = allocate((size_t)rows, 5 * sizeof(int32_t)), count = 0;
    double *entry = allocate((size_t)rows, 5 * sizeof(double)), *b = allocate((size_t)rows, sizeof(double));
    for (int i = 0; i < rows; i++) {
        const int near[] = {i - side, i % side ? i - 1 : -1, i, (i + 1) % side ? i + 1 : -1, i + side};
        for (int k = 0; k < 5; k++) {
            if (near[k] < 0 || near[k] >= rows)
                continue;
            column[count] = near[k];
            entry[count] = near[k] == i ? 4 : -1;
            b[i] += entry[count++] * sin(near[k]);
        }
        row_start[i + 1] = count;
    }
    return (linear_system){field_from(context, TL_I32, row_start, rows + 1, sizeof *row_start),
                           field_from(context, TL_I32, column, count, sizeof *column),
                           field_from(context, TL_F64, entry, count, sizeof *entry),
                           field_from(context, TL_F64, b, rows, sizeof *b)};
}

static tl_loop *cg_loop(tl_context *context, linear_system system, tl_field *x)
{
    tl_field *r = tl_field_create_like(x), *p = tl_field_create_like(x), *q = tl_field_create_like(x);
    tl_scalar *rr = tl_scalar_create(context, 0), *old_rr = tl_scalar_create(context, 1);
    tl_scalar *pq = tl_scalar_create(context, 0), *alpha = tl_scalar_create(context, 0);
    const tl_box rows = tl_box_of(x, 0);

    tl_loop *loop = tl_loop_create(context, "cg");
    TL_ADD_STEP(tl_loop_before(loop), start_at_zero, rows, .b = system.b, .x = x, .r = r, .p = p, .rr = rr);
    TL_ADD_STEP(loop, turn, rows, .p = p, .r = r, .rr = rr, .old_rr = old_rr);
    TL_ADD_STEP(loop, multiply, rows, .row_start = system.row_start, .column = system.column,
                .entry = system.entry, .p = p, .q = q, .pq = pq);
    TL_ADD_STEP(loop, find_alpha, TL_ONE_POINT, .rr = rr, .pq = pq, .alpha = alpha, .old_rr = old_rr);
    TL_ADD_STEP(loop, descend, rows, .x = x, .r = r, .p = p, .q = q, .alpha = alpha, .rr = rr);
    /* rr is |r| squared, and check_first makes its first value, |b| squared, the reference. */
    tl_loop_until(loop, rr, (tl_stop){.rtol = 1e-12 * 1e-12, .check_first = true});
    return loop;
}

int main(int argc, char **argv)
{
    const int side = number_argument(argc, argv, 2, 2, 256), rows = side * side;
    tl_context *context = open_context(engine_argument(argc, argv, TL_ENGINE_AUTO));
    tl_field *x = tl_field_create(context, TL_F64, (tl_shape){.x = rows});
    tl_loop *loop = cg_loop(context, make_system(context, side), x);
    tl_result result;
    check(tl_run(loop, &result));
    fputs(tl_plan_explain(loop, TL_FORMAT_TEXT), stdout);

    double *solution = allocate((size_t)rows, sizeof(double)), error = 0;
    check(tl_field_download(x, solution, (size_t)rows * sizeof(double)));
    for (int i = 0; i < rows; i++)
        error = tl_max(error, fabs(solution[i] - sin(i)));
    printf("%s after %lld iterations, largest error %.1e\n", tl_reason_name(result.reason),
           (long long)result.iterations, error);
    free(solution);
    tl_context_destroy(context);
    return verdict(error < 1e-8, "the known solution");
}
