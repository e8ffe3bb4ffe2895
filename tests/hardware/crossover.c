/* crossover ENGINE [SWEEPS]  times Jacobi sweeps of growing size inside one block and as wide launches, and
 * prints the value of TAILLOOP_SMALL_ROUNDS that suits this card. */
#include "../../examples/plate/plate_steps.h"

#include <stdio.h>
#include <stdlib.h>
#include <tailloop/tailloop.h>

/* A row of this many points is two rounds of a warp. */
enum { WIDTH = 64, RUNS = 3 };

static void check(tl_status status)
{
    if (status == TL_OK)
        return;
    fprintf(stderr, "crossover: %s\n", tl_error());
    exit(EXIT_FAILURE);
}

/* The fastest of a few runs, for one sweep. */
static double microseconds(tl_engine engine, int rounds, bool in_block, int64_t sweeps)
{
    setenv("TAILLOOP_SMALL_ROUNDS", in_block ? "1000000" : "1", 1);
    tl_context *context = tl_context_create((tl_options){.engine = engine});
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = WIDTH, .y = rounds / 2 + 2});
    tl_field *next = tl_field_create_like(u);
    tl_loop *loop = tl_loop_create(context, "crossover");
    TL_ADD_STEP(loop, relax, tl_box_of(u, 1), .u = u, .next = next, .change = tl_scalar_create(context, 0));
    tl_loop_swap(loop, u, next);
    tl_loop_repeat(loop, sweeps);
    double seconds = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        tl_result result;
        check(tl_run(loop, &result));
        if ((result.passes == 0) != in_block)
            check(tl_fail(TL_ERROR_STATE, "%d rounds did not run where they were meant to", rounds));
        seconds = fmin(seconds, result.seconds);
    }
    tl_context_destroy(context);
    return 1e6 * seconds / (double)sweeps;
}

int main(int argc, char **argv)
{
    tl_engine engine;
    check(tl_engine_from_name(argc > 1 ? argv[1] : "", &engine));
    const int64_t sweeps = argc > 2 ? strtoll(argv[2], NULL, 10) : 2000;
    int best = 1;
    puts("| Rounds | In one block, us | Wide, us |\n|---|---|---|");
    for (int rounds = 8; rounds <= 600; rounds = rounds * 3 / 4 * 2) {
        const double small = microseconds(engine, rounds, true, sweeps),
                     wide = microseconds(engine, rounds, false, sweeps);
        printf("| %d | %.2f | %.2f |\n", rounds, small, wide);
        best = small <= wide ? rounds : best;
    }
    printf("\nOn %s, one block is the faster up to TAILLOOP_SMALL_ROUNDS=%d.\n", tl_engine_name(engine),
           best);
    return EXIT_SUCCESS;
}
