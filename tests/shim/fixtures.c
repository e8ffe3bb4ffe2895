#include "fixtures.h"

tl_context_info info_of(tl_context *context)
{
    tl_context_info info = {0};
    CHECK_OK(tl_context_describe(context, &info));
    return info;
}

tl_context *context_like(tl_context *context, tl_options options)
{
    options.engine = info_of(context).engine;
    tl_context *other = tl_context_create(options);
    CHECK_OK(status_of(other));
    return other;
}

int64_t elements_of(tl_shape shape)
{
    return shape.x * (shape.y ? shape.y : 1) * (shape.z ? shape.z : 1) *
           (shape.components ? shape.components : 1);
}

size_t bytes_of(const tl_field *field)
{
#define SIZE_OF(name, number, type) [name] = sizeof(type),
    static const size_t sizes[] = {TL_TYPES(SIZE_OF) TL_COMPLEX_TYPES(SIZE_OF)};
    tl_field_info info = {0};
    CHECK_OK(tl_field_describe(field, &info));
    return (size_t)elements_of(info.shape) * sizes[info.type];
}

double value_of(tl_scalar *scalar)
{
    double value = NAN;
    CHECK_OK(tl_scalar_get(scalar, &value));
    return value;
}

tl_status status_of(const void *created)
{
    return created ? TL_OK : tl_error_status();
}

tl_result shim_run(const char *file, int line, tl_status (*call)(tl_loop *, tl_result *), tl_loop *loop)
{
    tl_result result = {0};
    shim_check_status(file, line, "the loop", call(loop, &result), TL_OK, NULL);
    return result;
}

/* SplitMix64. */
uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

double random_fraction(uint64_t *state)
{
    return (double)(next_random(state) >> 11) * 0x1p-53;
}

double *random_array(int64_t count, uint64_t seed)
{
    double *values = scratch((size_t)count * sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = random_fraction(&seed);
    return values;
}

double *constant_array(int64_t count, double value)
{
    double *values = scratch((size_t)count * sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = value;
    return values;
}

tl_field *field_from(tl_context *context, tl_shape shape, const double *values)
{
    tl_field *field = tl_field_create(context, TL_F64, shape);
    CHECK_OK(tl_field_upload(field, values, (size_t)elements_of(shape) * sizeof *values));
    return field;
}

plate plate_create(tl_context *context, tl_shape shape)
{
    plate problem = {.shape = shape,
                     .change = tl_scalar_create(context, 0),
                     .loop = tl_loop_create(context, "plate"),
                     .expected = random_array(elements_of(shape), 1),
                     .spare = random_array(elements_of(shape), 1)};
    problem.u = field_from(context, shape, problem.expected);
    problem.next = field_from(context, shape, problem.spare);
    TL_ADD_STEP(problem.loop, relax, tl_box_of(problem.u, 1), .u = problem.u, .next = problem.next,
                .change = problem.change);
    tl_loop_swap(problem.loop, problem.u, problem.next);
    return problem;
}

double plate_sweep(plate *problem, int64_t sweeps)
{
    const int64_t width = problem->shape.x;
    double change = NAN;
    for (int64_t sweep = 0; sweep < sweeps; sweep++) {
        double *u = problem->expected, *next = problem->spare;
        change = 0;
        for (int64_t y = 1; y < problem->shape.y - 1; y++)
            for (int64_t i = y * width + 1; i < (y + 1) * width - 1; i++) {
                next[i] = 0.25 * (u[i + 1] + u[i - 1] + u[i + width] + u[i - width]);
                change = fabs(next[i] - u[i]) > change ? fabs(next[i] - u[i]) : change;
            }
        problem->expected = next;
        problem->spare = u;
    }
    return change;
}
