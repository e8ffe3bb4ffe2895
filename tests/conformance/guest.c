/* The library in someone else's process: its floating-point modes, its forks, and its long life. */
#include "fixtures.h"

#include <fenv.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static void set_odd_arithmetic(void)
{
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040); /* flush to zero, and take subnormals for zero */
#endif
}

static bool flushes_to_zero(void)
{
    const volatile double least = DBL_MIN, half = least / 2;
    return half == 0;
}

SCENARIO(steps_round_to_nearest_whatever_the_caller_has_set, ON_ALL)
{
    enum { POINTS = 70001 };
    double *values = random_array(POINTS, 1), *expected = constant_array(POINTS, 0);
    for (int i = 0; i < POINTS; i++) {
        values[i] *= i % 2 ? DBL_MIN : 1;
        expected[i] = 0.3 * (0.3 * values[i]);
    }
    set_odd_arithmetic();
    const bool flushed = flushes_to_zero();
    tl_context *own = context_like(context, (tl_options){.threads = 3});
    tl_field *u = field_from(own, (tl_shape){.x = POINTS}, values),
             *narrow = tl_field_create(own, TL_F32, (tl_shape){.x = 1});
    tl_loop *loop = tl_loop_create(own, NULL);
    TL_ADD_STEP(loop, affine, tl_box_of(u, 0), .u = u, .factor = 0.3);
    tl_loop_repeat(loop, 1);
    CHECK_OK(tl_run(loop, NULL));
    CHECK_OK(tl_start(loop));
    CHECK_OK(tl_wait(loop, TL_FOREVER, NULL));
    CHECK_OK(tl_field_fill(narrow, 0.7));
    CHECK_EQUAL(fegetround(), FE_UPWARD);
    CHECK_EQUAL(flushes_to_zero(), flushed);
    fesetenv(FE_DFL_ENV);
    CHECK_FIELD(u, expected);
    CHECK_FIELD(narrow, (const float[]){0.7F});
    tl_context_destroy(own);
}

/* A child that hangs is killed. ThreadSanitizer allows it no threads. */
static bool passes_in_a_child(bool (*test)(tl_context *, plate *), tl_context *context, plate *problem)
{
#ifdef __SANITIZE_THREAD__
    return test && context && problem;
#endif
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(test(context, problem) ? 0 : 1);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
}

static bool runs_and_destroys(tl_context *context, plate *problem)
{
    plate_sweep(problem, 6);
    const bool worked = CHECK_OK(tl_run(problem->loop, NULL)) && CHECK_OK(tl_start(problem->loop)) &&
                        CHECK_OK(tl_wait(problem->loop, TL_FOREVER, NULL)) &&
                        CHECK_FIELD(problem->u, problem->expected);
    tl_context_destroy(context);
    return worked;
}

static bool finds_its_loop_lost(tl_context *context, plate *problem)
{
    const bool refused = CHECK_REFUSED(tl_wait(problem->loop, TL_FOREVER, NULL), TL_ERROR_STATE, "fork") &&
                         CHECK_REFUSED(tl_start(problem->loop), TL_ERROR_STATE, "fork");
    tl_context_destroy(context);
    return refused;
}

SCENARIO(a_cpu_context_goes_on_after_a_fork, ON_CPU | ON_SERIAL)
{
    tl_context *own = context_like(context, (tl_options){.threads = 3});
    plate problem = plate_create(own, (tl_shape){.x = 263, .y = 271});
    tl_loop_repeat(problem.loop, 3);
    CHECK_OK(tl_start(problem.loop));
    CHECK_OK(tl_wait(problem.loop, TL_FOREVER, NULL));
    plate_sweep(&problem, 3);
    CHECK(passes_in_a_child(runs_and_destroys, own, &problem));
    CHECK(runs_and_destroys(own, &problem));
}

SCENARIO(a_run_does_not_go_on_after_a_fork, ON_DEVICE_DRIVEN | ON_CPU)
{
    plate problem = plate_create(context, (tl_shape){.x = 13, .y = 11});
    tl_loop_repeat(problem.loop, ENDLESS);
    CHECK_OK(tl_start(problem.loop));
    CHECK(passes_in_a_child(finds_its_loop_lost, context, &problem));
    CHECK_EQUAL(tl_wait(problem.loop, 0, NULL), TL_PENDING);
}

static int64_t resident_bytes(void)
{
    char line[256] = "", *after_size;
    FILE *file = fopen("/proc/self/statm", "re");
    CHECK(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    strtoll(line, &after_size, 10);
    return strtoll(after_size, NULL, 10) * sysconf(_SC_PAGESIZE);
}

SCENARIO(a_million_destroyed_handles_keep_no_memory, ON_CPU)
{
    tl_field *field = tl_field_create(context, TL_F64, (tl_shape){.x = 4}),
             *first = tl_field_view(field, (tl_view){0});
    tl_field_destroy(first);
    const int64_t before = resident_bytes();
    for (int i = 0; i < 500000; i++) {
        tl_loop *loop = tl_loop_create(context, NULL);
        tl_loop_view(loop, field, (tl_view){0});
        tl_loop_destroy(loop);
    }
    CHECK_AT_MOST(resident_bytes() - before, 8 << 20);
    CHECK_REFUSED(tl_field_fill(first, 1), TL_ERROR_STATE, "destroyed");
}

/* With a search of all pairs, this would outlast the test's time limit. */
SCENARIO(a_million_items_allow_very_many_wrapped_fields, ON_CPU)
{
    enum { FIELDS = 500000 };
    double *memory = constant_array(FIELDS, 1);
    tl_loop *loop = tl_loop_create(context, NULL);
    for (int i = 0; i <= FIELDS; i++) {
        tl_field *one =
            tl_field_wrap(context, TL_F64, (tl_shape){.x = 1}, (tl_memory){.data = memory + i % FIELDS});
        TL_ADD_STEP(loop, affine, TL_ONE_POINT, .u = one, .factor = 2, .amount = i);
    }
    tl_loop_repeat(loop, 1);
    CHECK_OK(tl_run(loop, NULL));
    CHECK_SAME(memory[0], 4 + FIELDS);
    CHECK_SAME(memory[FIELDS - 1], 1 + FIELDS);
}
