/* Ctrl-C and resume. The loop has no end of its own: it is resumed after two presses, and left after a third.
 *     interrupt [ENGINE [ITERATIONS]]      with a number, it sends itself the signal after that many */
#include <signal.h>

#include "../example.h"
#include "interrupt_steps.h"

enum { POINTS = 1000, PRESSES = 3 };

static tl_loop *_Atomic running;

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    tl_cancel(running);
}

static tl_loop *make_loop(tl_context *context, tl_field *u, int64_t iterations)
{
    tl_field *next = tl_field_create_like(u);
    check(tl_field_fill(tl_field_view(u, (tl_view){.origin = {1}, .size = {POINTS / 3}}), 0.3));
    tl_loop *loop = tl_loop_create(context, "chaos");
    TL_ADD_STEP(loop, stir, tl_box_of(u, 1), .u = u, .next = next);
    tl_loop_swap(loop, u, next);
    tl_loop_repeat(loop, iterations);
    return loop;
}

/* This thread is free while the loop runs, on every engine but `host`. Here it only watches. */
static tl_result watch(tl_loop *loop, int64_t signal_at)
{
    tl_result result;
    tl_status status;
    while ((status = tl_wait(loop, 0.01, &result)) == TL_PENDING)
        if (tl_progress(loop).iteration >= signal_at)
            raise(SIGINT);
    check(status);
    return result;
}

int main(int argc, char **argv)
{
    const int patience = number_argument(argc, argv, 2, 1, 0);
    tl_context *context = open_context(engine_argument(argc, argv, TL_ENGINE_AUTO));
    tl_field *broken = tl_field_create(context, TL_F64, (tl_shape){.x = POINTS});
    tl_field *unbroken = tl_field_create_like(broken);
    tl_loop *loop = make_loop(context, broken, INT64_MAX);

    running = loop;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
    tl_result result = {0};
    for (int press = 0; press < PRESSES; press++) {
        printf("running: press Ctrl-C\n");
        check(press == 0 ? tl_start(loop) : tl_start_resume(loop));
        result = watch(loop, patience ? result.iterations + patience : INT64_MAX);
        printf("%s after %lld iterations\n", tl_reason_name(result.reason), (long long)result.iterations);
    }
    signal(SIGINT, SIG_DFL);

    static double first[POINTS], second[POINTS];
    check(tl_run(make_loop(context, unbroken, result.iterations), NULL));
    check(tl_field_download(broken, first, sizeof first));
    check(tl_field_download(unbroken, second, sizeof second));
    tl_context_destroy(context);
    bool same = result.reason == TL_CANCELLED;
    for (int i = 0; i < POINTS; i++)
        same = same && first[i] == second[i];
    return verdict(same, "the result of an unbroken run");
}
