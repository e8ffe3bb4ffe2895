/* Complex fields, their functions, and what becomes of C's own complex numbers. */
#include "field_steps.h"
#include "fixtures.h"

#include <complex.h>

enum { WIDTH = 131, HEIGHT = 43, POINTS = WIDTH * HEIGHT };
static const tl_shape plane = {.x = WIDTH, .y = HEIGHT};
static const tl_complex rate = {0.1, -0.3};
static const tl_complexf angle = {0.6F, 0.8F};

static tl_complex *random_numbers(uint64_t seed)
{
    tl_complex *values = scratch(POINTS * sizeof *values);
    for (int i = 0; i < POINTS; i++) {
        values[i].re = random_fraction(&seed) - 0.5;
        values[i].im = random_fraction(&seed) - 0.5;
    }
    return values;
}

static tl_complexf *narrowed(const tl_complex *wide)
{
    tl_complexf *values = scratch(POINTS * sizeof *values);
    for (int i = 0; i < POINTS; i++)
        values[i] = (tl_complexf){(float)wide[i].re, (float)wide[i].im};
    return values;
}

/* In memory that is aligned for the parts and no more, as C and numpy may give it. */
static tl_field *wrapped(tl_context *context, tl_type type, const void *values)
{
    tl_field *parts =
        tl_field_create(context, type == TL_C128 ? TL_F64 : TL_F32, (tl_shape){.x = 2 * POINTS + 1});
    char *data = (char *)tl_field_data(parts) + (type == TL_C128 ? sizeof(double) : sizeof(float));
    tl_field *field = tl_field_wrap(context, type, plane, (tl_memory){.data = data});
    CHECK_OK(tl_field_upload(field, values, bytes_of(field)));
    return field;
}

static double disperse_by_hand(const tl_complex *u, tl_complex *next)
{
    double largest = 0;
    for (int y = 1; y < HEIGHT - 1; y++)
        for (int i = y * WIDTH + 1; i < (y + 1) * WIDTH - 1; i++) {
            const double re = u[i + 1].re + u[i - WIDTH].re, im = u[i + 1].im + u[i - WIDTH].im;
            next[i].re = u[i].re - (rate.re * re - rate.im * im);
            next[i].im = u[i].im - (rate.re * im + rate.im * re);
            largest = fmax(largest, sqrt(next[i].re * next[i].re + next[i].im * next[i].im));
        }
    return largest;
}

/* An odd number of swaps, so the run ends by exchanging the wrapped memory. */
static void check_swapped_stencil(tl_context *context, tl_compile compile)
{
    enum { SWEEPS = 7 };
    tl_complex *u[2] = {random_numbers(1), random_numbers(2)};
    tl_complexf *v[2] = {narrowed(u[0]), narrowed(u[1])};
    tl_field *wide[2], *narrow[2];
    for (int i = 0; i < 2; i++) {
        wide[i] = wrapped(context, TL_C128, u[i]);
        narrow[i] = wrapped(context, TL_C64, v[i]);
    }
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_scalar *largest = tl_scalar_create(context, 0);
    TL_ADD_STEP(loop, disperse, tl_box_of(wide[0], 1), .u = wide[0], .next = wide[1], .rate = rate,
                .largest = largest);
    TL_ADD_STEP(loop, rotate, tl_box_of(narrow[0], 0), .from = narrow[0], .to = narrow[1], .by = angle);
    tl_loop_swap(loop, wide[0], wide[1]);
    tl_loop_swap(loop, narrow[0], narrow[1]);
    tl_loop_repeat(loop, SWEEPS);
    tl_loop_compile(loop, compile);
    if (compile == TL_COMPILE_ALWAYS && info_of(context).engine != TL_ENGINE_CPU)
        CHECK_TEXT(tl_plan_explain(loop, TL_FORMAT_TEXT), "with halos");
    RUN(loop);
    double expected = 0;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        expected = disperse_by_hand(u[sweep % 2], u[1 - sweep % 2]);
        for (int i = 0; i < POINTS; i++)
            v[1 - sweep % 2][i] = tl_cmul(v[sweep % 2][i], angle);
    }
    CHECK_SAME(value_of(largest), expected);
    for (int i = 0; i < 2; i++) {
        CHECK_FIELD(wide[i], u[1 - i]);
        CHECK_FIELD(narrow[i], v[1 - i]);
    }
}

SCENARIO(wrapped_fields_are_swapped_with_the_bits_of_plain_loops, ON_ALL)
{
    check_swapped_stencil(context, TL_COMPILE_NEVER);
}

SCENARIO(they_are_in_a_compiled_plan, ON_CDP | ON_CPU)
{
    check_swapped_stencil(context, TL_COMPILE_ALWAYS);
}

SCENARIO(the_functions_give_the_bits_of_the_host, ON_ALL)
{
    tl_complex *u = random_numbers(3), *wide = scratch(FUNCTIONS * POINTS * sizeof *wide);
    tl_complexf *v = narrowed(u), *narrow = scratch(FUNCTIONS * POINTS * sizeof *narrow);
    const tl_shape results = {.x = WIDTH, .y = HEIGHT, .components = FUNCTIONS};
    tl_field *of_u = tl_field_create(context, TL_C128, results),
             *of_v = tl_field_create(context, TL_C64, results);
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, evaluate, tl_box_of(of_u, 1), .u = wrapped(context, TL_C128, u),
                .v = wrapped(context, TL_C64, v), .wide = of_u, .narrow = of_v);
    tl_loop_repeat(loop, 1);
    RUN(loop);
    for (int y = 1; y < HEIGHT - 1; y++)
        for (int i = y * WIDTH + 1; i < (y + 1) * WIDTH - 1; i++) {
            const tl_complex from_u[] = EVALUATE(u[i], u[i + 1]);
            const tl_complexf from_v[] = EVALUATE(v[i], v[i + 1]);
            for (int k = 0; k < FUNCTIONS; k++) {
                wide[k * POINTS + i] = from_u[k];
                narrow[k * POINTS + i] = from_v[k];
            }
        }
    CHECK_FIELD(of_u, wide);
    CHECK_FIELD(of_v, narrow);
}

#define AS_C(z) __builtin_complex((double)(z).re, (double)(z).im)
#define CHECK_NEAR(actual, expected, error) CHECK(cabs((actual) - (expected)) <= (error)*cabs(expected))
#define CHECK_FUNCTIONS(a, b, size, error)                                                         \
    do {                                                                                           \
        const double complex x = AS_C(a), y = AS_C(b), far = x * (double)(size);                   \
        CHECK_NEAR(AS_C(tl_cadd(a, tl_conj(b))), x + conj(y), error);                              \
        CHECK_NEAR(AS_C(tl_csub(a, b)), x - y, error);                                             \
        CHECK_NEAR(AS_C(tl_cmul(a, b)), x *y, error);                                              \
        CHECK_NEAR(AS_C(tl_cdiv(tl_cscale(a, size), tl_cscale(b, size))), x / y, error);           \
        CHECK_NEAR((double complex)tl_cabs(tl_cscale(a, size)), (double complex)cabs(far), error); \
        CHECK_NEAR(AS_C(tl_csqrt(tl_cscale(a, size))), csqrt(far), error);                         \
        CHECK_NEAR(AS_C(tl_cexp(a)), cexp(x), error);                                              \
        CHECK_NEAR(AS_C(tl_clog(a)), clog(x), error);                                              \
    } while (0)

/* Also at sizes whose squares overflow or underflow. */
SCENARIO(they_agree_with_those_of_c, ON_SERIAL)
{
    const tl_complex *u = random_numbers(4);
    const tl_complexf *v = narrowed(u);
    for (int i = 0; i < 300; i++) {
        const double wide = ldexp(1, (i - 150) * 6);
        const float narrow = ldexpf(1, (i - 150) * 2 / 3);
        note("number %d", i);
        CHECK_FUNCTIONS(u[i], u[i + 1], wide, 1e-15);
        CHECK_FUNCTIONS(v[i], v[i + 1], narrow, 5e-7);
    }
    CHECK_SAME(tl_cabs(tl_cmplx(3, 4)), 5);
    CHECK_SAME(tl_csqrt(tl_cmplx(0, 0)).im, 0);
    CHECK_SAME(tl_csqrt(tl_cmplx(-4, -0.0)).im, -2);
    CHECK_EQUAL(sizeof tl_cmplx(1.0F, 2), sizeof(tl_complexf));
    CHECK_EQUAL(sizeof tl_cpolar(1.0F, 2.0), sizeof(tl_complex));
}

SCENARIO(a_fill_of_a_view_sets_real_numbers, ON_ALL)
{
    const double complex given[] = {1 + 2 * I, 3 + 4 * I, 5 + 6 * I}, filled[] = {1 + 2 * I, -7, 5 + 6 * I};
    const float complex narrow[] = {0.5F, 0.5F};
    tl_field *u = tl_field_create(context, TL_C128, (tl_shape){.x = 3});
    tl_field *v = tl_field_create(context, TL_C64, (tl_shape){.x = 2});
    CHECK_OK(tl_field_upload(u, given, sizeof given));
    CHECK_OK(tl_field_fill(tl_field_view(u, (tl_view){.origin = {1}, .stride = {2}}), -7));
    CHECK_OK(tl_field_fill(v, 0.5));
    CHECK_FIELD(u, filled);
    CHECK_FIELD(v, narrow);
}

SCENARIO(no_other_type_passes_for_a_complex_one, ON_CPU)
{
    tl_field *real = tl_field_create(context, TL_F64, plane),
             *narrow = tl_field_create(context, TL_C64, plane);
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, rotate, tl_box_of(real, 0), .from = real, .to = narrow);
    CHECK_REFUSED(tl_plan(loop), TL_ERROR_ARGUMENT, "\"from\" is declared as tl_complexf", "holds double");
    const tl_memory odd = {.data = (char *)tl_field_data(real) + 4};
    CHECK_REFUSED(status_of(tl_field_wrap(context, TL_C128, (tl_shape){.x = 1}, odd)), TL_ERROR_ARGUMENT,
                  "aligned");
    CHECK_REFUSED(
        status_of(tl_steps_create(context, "c99.h", "TL_STEP(one, TL_WRITE(float _Complex, u)) {}")),
        TL_ERROR_STEP, "declare u as tl_complex");
}

/* A point writes over the real part of what the next one reads. */
SCENARIO(serial_finds_a_race_on_half_an_element, ON_SERIAL)
{
    float *memory = scratch(16 * sizeof *memory);
    tl_field *from = tl_field_wrap(context, TL_C64, (tl_shape){.x = 4}, (tl_memory){.data = memory});
    tl_field *to = tl_field_wrap(context, TL_C64, (tl_shape){.x = 4}, (tl_memory){.data = memory + 1});
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, rotate, tl_box_of(to, 0), .from = from, .to = to);
    tl_loop_repeat(loop, 1);
    CHECK_REFUSED(tl_run(loop, NULL), TL_ERROR_STEP, "rotate", "race");
}

SCENARIO(the_maths_functions_keep_the_imaginary_part_of_c, ON_SERIAL)
{
    const volatile double complex z = 3 + 4 * I;
    const volatile float complex narrow = 3 + 4 * I;
    CHECK_SAME(fabs(z), 5);
    CHECK(sizeof fabs(narrow) == sizeof(float) && fabs(narrow) == 5);
    CHECK(sqrt(z) == 2 + I && floor(z / 2) == 1 + 2 * I && ceil(z / 2) == 2 + 2 * I &&
          fma(z, z, 1) == -6 + 24 * I);
    CHECK(exp(z) == cexp(z) && log(z) == clog(z) && sin(z) == csin(z) && cos(narrow) == ccosf(narrow));
    CHECK(tanh(z) == ctanh(z) && sinh(z) == csinh(z) && atan(z) == catan(z) && pow(2, z) == cpow(2, z));
}

SCENARIO(steps_as_text_take_complex_values_and_reduce_only_reals, ON_CPU)
{
    static const char text[] =
        "TL_STEP(mix, TL_WRITE(tl_complex, u), TL_VALUE(tl_complex, a), TL_VALUE(tl_complex, b),\n"
        "        TL_SUM(whole), TL_SUM(real), TL_MAX(least))\n"
        "{\n"
        "    const double _Complex z = __builtin_complex(a.re, a.im);\n"
        "    TL_AT(u) = tl_cmul(a, b);\n"
        "    TL_REDUCE(whole, z);\n"
        "    TL_REDUCE(real, z + ~z);\n"
        "    TL_REDUCE(least, tl_min(1, z));\n"
        "}\n"
        "TL_MODULE(mixing, mix);\n";
    const double complex a = 3 + 4 * I, product = 6 + 8 * I;
    const tl_named arguments[] = {{"u", .field = tl_field_create(context, TL_C128, (tl_shape){.x = 1})},
                                  {"whole", .scalar = tl_scalar_create(context, 0)},
                                  {"real", .scalar = tl_scalar_create(context, 0)},
                                  {"least", .scalar = tl_scalar_create(context, 0)},
                                  {"a", .data = &a, .size = sizeof a},
                                  {"b", .number = 2}};
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_loop_add_named(loop, tl_steps_find(tl_steps_create(context, "mix.h", text), "mix"), TL_ONE_POINT,
                      arguments, COUNT_OF(arguments));
    tl_loop_repeat(loop, 1);
    RUN(loop);
    CHECK_FIELD(arguments[0].field, &product);
    CHECK_SAME(value_of(arguments[1].scalar), NAN);
    CHECK_SAME(value_of(arguments[2].scalar), 6);
    CHECK_SAME(value_of(arguments[3].scalar), NAN);
}
