/* Starting, watching, stopping and resuming a run. */
#include "fixtures.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <time.h>

/* On the host engine a start returns only when the loop has ended. */
enum { ON_ASYNCHRONOUS = ON_ALL & ~ON_HOST };

/* Both the field and the tested value count the iterations, and the loop never converges. */
struct counter {
    tl_loop *loop;
    tl_field *u;
    tl_scalar *value;
    int64_t size;
};

static struct counter counter_create(tl_context *context, int64_t size, tl_stop stop)
{
    const struct counter counter = {tl_loop_create(context, "counter"),
                                    tl_field_create(context, TL_F64, (tl_shape){.x = size}),
                                    tl_scalar_create(context, 0), size};
    TL_ADD_STEP(counter.loop, affine, tl_box_1d(0, size), .u = counter.u, .factor = 1, .amount = 1);
    TL_ADD_STEP(counter.loop, reduce, tl_box_1d(0, size), .u = counter.u, .most = counter.value,
                .sum = tl_scalar_create(context, 0), .least = tl_scalar_create(context, 0));
    tl_loop_until(counter.loop, counter.value, stop);
    return counter;
}

static void check_whole_iterations(const struct counter *counter, tl_result result, tl_reason reason)
{
    CHECK_EQUAL(result.reason, reason);
    CHECK_FIELD(counter->u, constant_array(counter->size, (double)result.iterations));
    CHECK_SAME(value_of(counter->value), (double)result.iterations);
}

static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

SCENARIO(polling_shows_progress_until_a_cancel, ON_ASYNCHRONOUS)
{
    FOR_EACH_SIZE(size)
    {
        const struct counter counter =
            counter_create(context, size, (tl_stop){.max_iterations = ENDLESS, .check_every = 3});
        tl_result result = {0};
        CHECK_OK(tl_start(counter.loop));
        CHECK_EQUAL(tl_wait(counter.loop, 0, &result), TL_PENDING);
        while (tl_progress(counter.loop).iteration < 9 &&
               CHECK_EQUAL(tl_wait(counter.loop, 0.001, &result), TL_PENDING))
            continue;
        const tl_sample sample = tl_progress(counter.loop);
        CHECK_SAME(sample.value, (double)sample.iteration);
        CHECK_EQUAL(sample.iteration % 3, 0);
        tl_cancel(counter.loop);
        CHECK_OK(tl_wait(counter.loop, TL_FOREVER, &result));
        check_whole_iterations(&counter, result, TL_CANCELLED);
        CHECK_AT_MOST(sample.iteration, result.iterations);
    }
}

SCENARIO(a_download_waits_for_the_run, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        const struct counter counter = counter_create(context, size, (tl_stop){.max_iterations = 23});
        tl_result result = {0};
        CHECK_OK(tl_start(counter.loop));
        CHECK_FIELD(counter.u, constant_array(size, 23));
        CHECK_OK(tl_wait(counter.loop, 0, &result));
        check_whole_iterations(&counter, result, TL_MAX_ITERATIONS);
        CHECK(result.seconds > 0);
    }
}

SCENARIO(a_counted_loop_reports_its_iterations_and_no_value, ON_ALL)
{
    const struct counter counter = counter_create(context, SMALL, (tl_stop){0});
    tl_loop_repeat(counter.loop, 37);
    RUN(counter.loop);
    CHECK_EQUAL(tl_progress(counter.loop).iteration, 37);
    CHECK_SAME(tl_progress(counter.loop).value, NAN);
}

static void *watch_then_cancel(void *loop)
{
    for (int64_t last = 0, changes = 0; changes < 10;) {
        const tl_sample sample = tl_progress(loop);
        if (sample.iteration > 0 &&
            !(CHECK_SAME(sample.value, (double)sample.iteration) && CHECK_AT_MOST(last, sample.iteration)))
            break;
        changes += sample.iteration != last;
        last = sample.iteration;
    }
    tl_cancel(loop);
    return NULL;
}

SCENARIO(another_thread_reads_consistent_pairs_and_cancels, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        const struct counter counter = counter_create(context, size, (tl_stop){.max_iterations = ENDLESS});
        pthread_t thread;
        if (!CHECK_EQUAL(pthread_create(&thread, NULL, watch_then_cancel, counter.loop), 0))
            return;
        check_whole_iterations(&counter, RUN(counter.loop), TL_CANCELLED);
        pthread_join(thread, NULL);
    }
}

static _Atomic(tl_loop *) interrupted;

static void on_alarm(__attribute__((unused)) int number)
{
    tl_cancel(atomic_load(&interrupted)); // NOLINT(bugprone-signal-handler)
}

SCENARIO(a_signal_handler_cancels_between_checks_that_are_far_apart, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        const struct counter counter =
            counter_create(context, size, (tl_stop){.max_iterations = ENDLESS, .check_every = ENDLESS});
        CHECK_OK(tl_plan(counter.loop));
        atomic_store(&interrupted, counter.loop);

        sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
        /* It repeats, as ThreadSanitizer holds a signal back for the fibre that it hit, which may never run
         * again. */
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000, .it_interval.tv_usec = 20000},
                  NULL);
        const tl_result result = RUN(counter.loop);
        setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
        atomic_store(&interrupted, NULL);
        check_whole_iterations(&counter, result, TL_CANCELLED);
    }
}

SCENARIO(a_cancel_reaches_an_endless_inner_loop, ON_ASYNCHRONOUS)
{
    FOR_EACH_SIZE(size)
    {
        tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = size});
        tl_loop *outer = tl_loop_create(context, NULL), *inner = tl_loop_nest(outer, NULL);
        TL_ADD_STEP(inner, affine, tl_box_of(u, 0), .u = u, .factor = 1, .amount = 1);
        tl_loop_until(inner, tl_scalar_create(context, 1),
                      (tl_stop){.max_iterations = ENDLESS, .check_every = ENDLESS, .allow_failure = true});
        tl_loop_repeat(outer, 2);
        tl_result result = {0};
        CHECK_OK(tl_start(outer));
        CHECK_EQUAL(tl_wait(outer, 0.01, NULL), TL_PENDING);
        tl_cancel(outer);
        CHECK_OK(tl_wait(outer, TL_FOREVER, &result));
        CHECK_STOPPED(result, TL_CANCELLED, 0);
        CHECK_FIELD(u, constant_array(size, (double)RESULT_OF(inner).iterations));
    }
}

SCENARIO(a_cancel_ahead_of_a_run_stops_that_run_alone, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        const struct counter counter = counter_create(context, size, (tl_stop){.max_iterations = ENDLESS});
        tl_cancel(counter.loop);
        check_whole_iterations(&counter, RUN(counter.loop), TL_CANCELLED);
        tl_loop_until(counter.loop, counter.value, (tl_stop){.max_iterations = 11});
        CHECK_STOPPED(RUN(counter.loop), TL_MAX_ITERATIONS, 11);
    }
}

SCENARIO(a_time_limit_stops_each_run_and_resume_though_nobody_waits, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        const struct counter counter =
            counter_create(context, size, (tl_stop){.max_iterations = ENDLESS, .check_every = ENDLESS});
        tl_loop_time_limit(counter.loop, 0.02);
        const tl_result first = RUN(counter.loop);
        check_whole_iterations(&counter, first, TL_TIMED_OUT);
        CHECK(first.seconds >= 0.019);
        tl_result second = {0};
        CHECK_OK(tl_start_resume(counter.loop));
        const double reached = value_of(counter.value);
        CHECK_OK(tl_wait(counter.loop, TL_FOREVER, &second));
        CHECK_STOPPED(second, TL_TIMED_OUT, (int64_t)reached);
        CHECK(second.iterations > first.iterations);
    }
}

SCENARIO(resuming_after_cancels_ends_with_the_bits_of_an_unbroken_run, ON_ALL)
{
    FOR_EACH_PLATE(shape)
    {
        plate problem = plate_create(context, shape);
        tl_loop_until(problem.loop, problem.change,
                      (tl_stop){.atol = plate_sweep(&problem, 301), .check_every = 7});
        tl_cancel(problem.loop);
        CHECK_EQUAL(RUN(problem.loop).reason, TL_CANCELLED);
        tl_result result = {.reason = TL_CANCELLED};
        for (int resumes = 0; result.reason == TL_CANCELLED && CHECK_OK(tl_start_resume(problem.loop));
             resumes++) {
            pause_briefly();
            if (resumes < 3)
                tl_cancel(problem.loop);
            CHECK_OK(tl_wait(problem.loop, TL_FOREVER, &result));
        }
        CHECK_STOPPED(result, TL_CONVERGED, 301);
        CHECK_EQUAL(result.checks, 301 / 7);
        CHECK_FIELD(problem.u, problem.expected);
    }
}

SCENARIO(resuming_past_a_cap_keeps_the_checks_and_the_reference_of_an_unbroken_run, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        /* The reference is 5, the first regular check, so the value 15 has not diverged and 20 has. */
        tl_stop stop = {.divergence = 3, .check_every = 5, .max_iterations = 2};
        const struct counter counter = counter_create(context, size, stop);
        CHECK_STOPPED(RUN(counter.loop), TL_MAX_ITERATIONS, 2);
        CHECK_STOPPED(RESUME(counter.loop), TL_MAX_ITERATIONS, 2);
        stop.max_iterations = 7;
        tl_loop_until(counter.loop, counter.value, stop);
        CHECK_STOPPED(RESUME(counter.loop), TL_MAX_ITERATIONS, 7);
        stop.max_iterations = 100;
        tl_loop_until(counter.loop, counter.value, stop);
        CHECK_STOPPED(RESUME(counter.loop), TL_DIVERGED, 20);
        CHECK_FIELD(counter.u, constant_array(size, 20));
    }
}

SCENARIO(only_a_run_that_can_go_on_is_resumed, ON_ALL)
{
    const struct counter counter = counter_create(context, SMALL, (tl_stop){.atol = 1});
    CHECK_REFUSED(tl_resume(counter.loop, NULL), TL_ERROR_STATE, "counter");
    CHECK_STOPPED(RUN(counter.loop), TL_CONVERGED, 1);
    CHECK_REFUSED(tl_resume(counter.loop, NULL), TL_ERROR_STATE, "counter");
    tl_loop_until(counter.loop, counter.value, (tl_stop){.divergence = 1});
    CHECK_STOPPED(RUN(counter.loop), TL_DIVERGED, 2);
    CHECK_REFUSED(tl_resume(counter.loop, NULL), TL_ERROR_STATE, "counter");
    tl_field_fill(counter.u, NAN);
    CHECK_STOPPED(RUN(counter.loop), TL_NON_FINITE, 1);
    CHECK_REFUSED(tl_resume(counter.loop, NULL), TL_ERROR_STATE, "counter");
}

static void check_history(const struct counter *counter, size_t capacity, int64_t checks)
{
    note("%d points, %d checks into %d samples", (int)counter->size, (int)checks, (int)capacity);
    tl_field_fill(counter->u, 0);
    tl_loop_keep_history(counter->loop, capacity);
    tl_loop_until(counter->loop, counter->value, (tl_stop){.max_iterations = 2 * checks, .check_every = 2});
    RUN(counter->loop);
    size_t count = 0;
    const tl_sample *samples = tl_loop_history(counter->loop, &count);
    if (!CHECK(count > 0) || !CHECK_AT_MOST(count, capacity))
        return;
    CHECK((size_t)checks <= capacity ? count == (size_t)checks : count >= capacity / 2);
    CHECK_EQUAL(samples[count - 1].iteration, 2 * checks);
    for (size_t i = 0; i < count; i++) {
        CHECK_SAME(samples[i].value, (double)samples[i].iteration);
        CHECK(i == 0 || samples[i].iteration > samples[i - 1].iteration);
        if (i > 1 && i + 1 < count)
            CHECK_EQUAL(samples[i].iteration - samples[i - 1].iteration,
                        samples[1].iteration - samples[0].iteration);
    }
}

SCENARIO(history_is_whole_while_it_fits_then_evenly_thinned, ON_ALL)
{
    FOR_EACH_SIZE(size)
    {
        const struct counter counter = counter_create(context, size, (tl_stop){0});
        check_history(&counter, 7, 7);
        check_history(&counter, 7, 8);
        check_history(&counter, 1, 3);
        check_history(&counter, 2, 5);
        check_history(&counter, 10, 43);
    }
}

static void *solve_alone(void *engine)
{
    tl_context *context = tl_context_create((tl_options){.engine = *(tl_engine *)engine, .threads = 2});
    FOR_EACH_PLATE(shape)
    {
        plate problem = plate_create(context, shape);
        tl_loop_until(problem.loop, problem.change, (tl_stop){.atol = plate_sweep(&problem, 13)});
        CHECK_STOPPED(RUN(problem.loop), TL_CONVERGED, 13);
        CHECK_FIELD(problem.u, problem.expected);
        CHECK_REFUSED(tl_resume(problem.loop, NULL), TL_ERROR_STATE, "plate");
    }
    tl_context_destroy(context);
    return NULL;
}

SCENARIO(contexts_run_at_once_on_several_threads, ON_ALL)
{
    tl_engine engine = info_of(context).engine;
    pthread_t threads[3];
    size_t started = 0;
    while (started < COUNT_OF(threads) &&
           CHECK_EQUAL(pthread_create(&threads[started], NULL, solve_alone, &engine), 0))
        started++;
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
