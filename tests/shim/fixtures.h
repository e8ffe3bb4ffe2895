/* Data and loops that scenarios start from. */
#ifndef SHIM_FIXTURES_H
#define SHIM_FIXTURES_H

#include "common_steps.h"
#include "scenario.h"

/* Engines treat work that fits one block, a few thousand points, quite differently from larger work. */
enum { SMALL = 31, LARGE = 8219 };
#define FOR_EACH_SIZE(size) \
    for (int64_t size = SMALL; note("%d points", (int)(size)), (size) <= LARGE; (size) += LARGE - SMALL)

/* More iterations than any test could wait for. */
#define ENDLESS (INT64_C(1) << 50)

tl_context_info info_of(tl_context *context);
/* Another context on the same engine, for the caller to destroy. */
tl_context *context_like(tl_context *context, tl_options options);
int64_t elements_of(tl_shape shape);
size_t bytes_of(const tl_field *field);
double value_of(tl_scalar *scalar);
tl_status status_of(const void *created);

/* These check that the call succeeds. */
#define RUN(loop) shim_run(HERE, tl_run, loop)
#define RESUME(loop) shim_run(HERE, tl_resume, loop)
#define RESULT_OF(loop) shim_run(HERE, tl_loop_result, loop)
tl_result shim_run(const char *file, int line, tl_status (*call)(tl_loop *, tl_result *), tl_loop *loop);

uint64_t next_random(uint64_t *state);
/* In [0, 1). */
double random_fraction(uint64_t *state);
/* Arrays in scratch memory. */
double *random_array(int64_t count, uint64_t seed);
double *constant_array(int64_t count, double value);
tl_field *field_from(tl_context *context, tl_shape shape, const double *values);

/* Jacobi sweeps from random values, as a loop with no stop rule yet, beside the same in plain C. */
typedef struct plate {
    tl_shape shape;
    tl_field *u, *next;
    tl_scalar *change;
    tl_loop *loop;
    double *expected, *spare;
} plate;

#define FOR_EACH_PLATE(shape)                                                             \
    for (tl_shape shape = {.x = 13, .y = 11}; note("%d wide", (int)(shape).x), (shape).x; \
         (shape) = (shape).x == 13 ? (tl_shape){.x = 263, .y = 37} : (tl_shape){0})

plate plate_create(tl_context *context, tl_shape shape);
/* Advances `expected`, and gives the largest change of the last sweep. */
double plate_sweep(plate *problem, int64_t sweeps);

#endif
