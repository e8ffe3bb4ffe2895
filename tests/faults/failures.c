/* Fails the first call, then the second, and so on. Each outcome must be the right result or a clean error,
 * with nothing leaked, and trying again must work. */
#include "allocations.h"
#include "common_kernels.h"
#include "fixtures.h"

enum { SWEEPS = 3, ROUNDS = 2 };
static const tl_shape shape = {.x = 263, .y = 37};
static const size_t bytes = sizeof(double[37][263]);

/* A program that uses a little of everything, and stops at its first error. */
typedef struct program {
    tl_engine engine;
    const double *start, *expected;
    double *found, *found_count; /* a copy whose wait has failed may land after the call */
    tl_context *context;
    tl_field *u, *next;
    tl_scalar *change, *count;
    tl_loop *outer;
} program;

static int do_nothing(__attribute__((unused)) const tl_call *call)
{
    return 0;
}

static bool create(program *p)
{
    return (p->context = tl_context_create((tl_options){.engine = p->engine, .threads = 3})) &&
           (p->u = tl_field_create(p->context, TL_F64, shape)) && tl_field_data(p->u) &&
           (p->next = tl_field_create_like(p->u)) && (p->change = tl_scalar_create(p->context, 0)) &&
           (p->count = tl_scalar_create(p->context, 0)) && (p->outer = tl_loop_create(p->context, "outer"));
}

/* Checks nothing, as the loop remembers its first error. */
static void describe(program *p, tl_field *view)
{
    tl_loop *inner = tl_loop_nest(p->outer, "inner");
    TL_ADD_STEP(inner, relax, tl_box_of(p->u, 1), .u = view, .next = p->next, .change = p->change);
    tl_loop_swap(inner, p->u, p->next);
    tl_loop_until(inner, p->change, (tl_stop){.max_iterations = SWEEPS, .allow_failure = true});
    tl_loop_keep_history(inner, 5);
    tl_loop *block = tl_loop_when(p->outer, p->change);
    if (ON_KERNELS >> p->engine & 1) {
        tl_loop *group = tl_loop_side_by_side(block);
        tl_loop_kernel(group, &tally_kernel, (tl_launch){.threads = {1}}, TL_ARG(p->count));
        tl_loop_kernel(group, &crash_kernel, (tl_launch){.threads = {1}}, TL_ARG(p->change), TL_ARG(-1.0));
    } else {
        TL_ADD_STEP(block, increase, TL_ONE_POINT, .value = p->count, .amount = 1);
    }
    tl_loop_call(tl_loop_every(p->outer, 2), "call", do_nothing, NULL);
    tl_loop_repeat(p->outer, ROUNDS);
}

static bool build(program *p)
{
    tl_field *view = create(p) ? tl_field_view(p->u, (tl_view){0}) : NULL;
    if (!view || !tl_loop_record(p->outer, 8))
        return false;
    describe(p, view);
    return tl_plan(p->outer) == TL_OK;
}

static bool solve(program *p)
{
    tl_result result = {0};

    if (tl_field_fill(p->u, 1) != TL_OK || tl_field_upload(p->u, p->start, bytes) != TL_OK ||
        tl_field_upload(p->next, p->start, bytes) != TL_OK || tl_scalar_set(p->count, 0) != TL_OK ||
        !tl_plan_explain(p->outer, TL_FORMAT_JSON) || tl_run(p->outer, &result) != TL_OK ||
        tl_field_download(p->u, p->found, bytes) != TL_OK || tl_scalar_get(p->count, p->found_count) != TL_OK)
        return false;
    CHECK_STOPPED(result, TL_COMPLETED, ROUNDS);
    CHECK_SAME(*p->found_count, ROUNDS);
    return CHECK(memcmp((const void *)p->found, (const void *)p->expected, bytes) == 0);
}

static void check_clean_error(void)
{
    const tl_status status = tl_error_status();
    if (status != TL_ERROR_MEMORY && status != TL_ERROR_DEVICE && status != TL_ERROR_UNAVAILABLE)
        shim_fail(HERE, "the failure was reported as %s: %s", tl_status_name(status), tl_error());
    CHECK_REFUSED(status, status, "");
}

typedef void injector(uint64_t n, device_model_repeat repeat);

static uint64_t failures_so_far(void)
{
    return allocations_failed() + device_model_get_counts().injected_failures;
}

/* False once n is past the program's last call. */
static bool try_failure(program p, injector *inject, uint64_t n, device_model_repeat repeat)
{
    note("number %d, %s", (int)n, repeat == DEVICE_MODEL_ONCE ? "once" : "from then on");
    const int64_t allocations = allocations_live(), objects = shim_live_device_objects();
    const uint64_t failures = failures_so_far();
    inject(n, repeat);
    const bool built = build(&p), solved = built && solve(&p);
    if (!solved)
        check_clean_error();
    if (built && !solved) {
        inject(0, repeat);
        if (!solve(&p))
            shim_fail(HERE, "the same loop failed again: %s", tl_error());
    }
    tl_context_destroy(p.context);
    inject(0, repeat);
    CHECK_EQUAL(allocations_live(), allocations);
    CHECK_EQUAL(shim_live_device_objects(), objects);
    return failures_so_far() > failures || !CHECK(solved);
}

static void try_every_failure(tl_context *context, injector *inject)
{
    plate reference = plate_create(context, shape);
    program p = {info_of(context).engine, random_array(elements_of(shape), 1), .found = scratch(bytes),
                 .found_count = scratch(sizeof(double))};
    plate_sweep(&reference, (int64_t)SWEEPS * ROUNDS);
    p.expected = reference.expected;
    allocations_include_mappings(!info_of(context).on_gpu);
    device_model_set_query_work(UINT32_MAX);

    /* A first pass lets the library make what it keeps for the whole process. */
    program first = p;
    CHECK(build(&first) && solve(&first));
    tl_context_destroy(first.context);
    for (device_model_repeat repeat = DEVICE_MODEL_ONCE; repeat <= DEVICE_MODEL_FROM_THEN_ON; repeat++) {
        uint64_t n = 1;
        while (n < 10000 && try_failure(p, inject, n, repeat))
            n++;
        CHECK(n > 5 && n < 10000);
    }
}

SCENARIO(any_allocation_may_fail, ON_ALL)
{
    try_every_failure(context, allocations_fail);
}

SCENARIO(any_runtime_call_may_fail, ON_GPU)
{
    try_every_failure(context, device_model_fail_call);
}

SCENARIO(any_device_launch_may_fail, ON_CDP)
{
    try_every_failure(context, device_model_fail_device_launch);
}

SCENARIO(a_run_of_a_planned_loop_allocates_nothing, ON_ALL)
{
    plate problem = plate_create(context, shape);
    tl_loop_until(problem.loop, problem.change, (tl_stop){.max_iterations = 2});
    CHECK_OK(tl_plan(problem.loop));
    const uint64_t failures = allocations_failed();
    allocations_include_mappings(!info_of(context).on_gpu);
    allocations_fail(1, DEVICE_MODEL_FROM_THEN_ON);
    RUN(problem.loop);
    tl_loop_until(problem.loop, problem.change,
                  (tl_stop){.max_iterations = 17, .check_every = 8, .rtol = 1e-9});
    CHECK_STOPPED(RUN(problem.loop), TL_MAX_ITERATIONS, 17);
    allocations_fail(0, DEVICE_MODEL_ONCE);
    CHECK_EQUAL(allocations_failed(), failures);
}

SCENARIO(a_kernel_that_faults_ends_every_kind_of_wait, ON_KERNELS)
{
    const double waits[] = {TL_FOREVER, 0, 1000};
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        tl_context *doomed = context_like(context, (tl_options){0});
        tl_scalar *count = tl_scalar_create(doomed, 0);
        tl_loop *loop = tl_loop_create(doomed, "doomed");
        tl_loop_kernel(loop, &tally_kernel, (tl_launch){.threads = {1}}, TL_ARG(count));
        tl_loop_kernel(loop, &crash_kernel, (tl_launch){.threads = {1}}, TL_ARG(count), TL_ARG(301.0));
        tl_loop_repeat(loop, ENDLESS);
        tl_status status = tl_start(loop);
        for (status = status == TL_OK ? TL_PENDING : status; status == TL_PENDING;)
            status = tl_wait(loop, waits[i], NULL);
        CHECK_REFUSED(status, TL_ERROR_DEVICE, "");
        CHECK_REFUSED(tl_run(loop, NULL), TL_ERROR_DEVICE, "");
        CHECK_REFUSED(tl_scalar_get(count, &(double){0}), TL_ERROR_DEVICE, "");
        tl_context_destroy(doomed);
        device_model_clear_sticky_error();
    }
}
