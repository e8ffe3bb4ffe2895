/* The shapes of a GPU's launches, and what they save, with the results of plain loops. */
#include "fixtures.h"

#include <stdlib.h>

enum { H100_MULTIPROCESSORS = 132 };

static int64_t planned(tl_loop *loop, const char *key)
{
    const char *json = tl_plan_explain(loop, TL_FORMAT_JSON);
    return CHECK_TEXT(json, key) ? strtoll(strchr(strstr(json, key), ':') + 1, NULL, 10) : -1;
}

static tl_context *context_on_card(tl_context *context, int multiprocessors)
{
    note("%d multiprocessors", multiprocessors);
    shim_set_multiprocessors(multiprocessors);
    return context_like(context, (tl_options){0});
}

SCENARIO(jacobi_at_256_squared_has_a_block_for_each_multiprocessor, ON_CDP | ON_GRAPH | ON_HOST)
{
    for (int multiprocessors = 2; multiprocessors <= H100_MULTIPROCESSORS; multiprocessors += 130) {
        tl_context *card = context_on_card(context, multiprocessors);
        plate problem = plate_create(card, (tl_shape){.x = 256, .y = 256});
        tl_loop_until(problem.loop, problem.change, (tl_stop){.max_iterations = 3, .check_every = 2});
        CHECK_AT_MOST(H100_MULTIPROCESSORS, planned(problem.loop, "\"blocks\""));
        CHECK_SAME(RUN(problem.loop).value, plate_sweep(&problem, 3));
        CHECK_FIELD(problem.u, problem.expected);
        tl_context_destroy(card);
    }
}

static tl_loop *reduce_in_boxes(tl_context *context, tl_shape shape, tl_colour colour, tl_scalar **sums)
{
    tl_field *u = field_from(context, shape, random_array(elements_of(shape), 3));
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_box box = tl_box_colour(tl_box_of(u, 0), colour);
    for (int i = 0; i < 2; i++, box.begin[0] += shape.x / 3) {
        sums[i] = tl_scalar_create(context, 0);
        TL_ADD_STEP(tl_loop_every(loop, 1), stamp, box, .u = u, .tag = i, .n = loop);
        TL_ADD_STEP(tl_loop_every(loop, 1), divide, box, .u = u, .by = tl_scalar_create(context, 7));
        TL_ADD_STEP(tl_loop_every(loop, 1), reduce, box, .u = u, .sum = sums[i],
                    .most = tl_scalar_create(context, 0), .least = tl_scalar_create(context, 0));
    }
    tl_loop_repeat(loop, 2);
    return loop;
}

/* Teams of a part of a warp, of one and of several; in one row, in a few, and in more than a grid can have.
 */
SCENARIO(a_sum_has_the_bits_of_serial_however_its_threads_are_spread, ON_CDP)
{
    const tl_shape shapes[] = {{.x = 70001},        {.x = 1031, .y = 3},        {.x = 61, .y = 67},
                               {.x = 3, .y = 2749}, {.x = 127, .y = 5, .z = 7}, {.x = 2, .y = 1, .z = 65539}};
    tl_context *serial = tl_context_create((tl_options){.engine = TL_ENGINE_SERIAL});
    for (size_t i = 0; i < 6 * COUNT_OF(shapes); i++) {
        const tl_shape shape = shapes[i / 6];
        if (shape.z > 65535 && i % 6 > 0)
            continue;
        tl_context *card = context_on_card(context, i % 2 ? H100_MULTIPROCESSORS : 1);
        tl_scalar *found[2], *expected[2];
        note("case %d", (int)i);
        RUN(reduce_in_boxes(card, shape, (tl_colour)(i / 2 % 3), found));
        RUN(reduce_in_boxes(serial, shape, (tl_colour)(i / 2 % 3), expected));
        CHECK_SAME(value_of(found[0]), value_of(expected[0]));
        CHECK_SAME(value_of(found[1]), value_of(expected[1]));
        tl_context_destroy(card);
    }
    tl_context_destroy(serial);
}

SCENARIO(a_reduction_and_the_scalar_steps_after_it_take_no_launch, ON_DEVICE_DRIVEN)
{
    enum { ITERATIONS = 40 };
    double *expected = random_array(LARGE, 1);
    tl_field *u = field_from(context, (tl_shape){.x = LARGE}, expected);
    tl_scalar *most = tl_scalar_create(context, 0);
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, reduce, tl_box_of(u, 0), .u = u, .most = most, .sum = tl_scalar_create(context, 0),
                .least = tl_scalar_create(context, 0));
    TL_ADD_STEP(loop, increase, TL_ONE_POINT, .value = most, .amount = 0.5);
    TL_ADD_STEP(loop, divide, tl_box_of(u, 0), .u = u, .by = most);
    tl_loop_repeat(loop, ITERATIONS);
    CHECK_EQUAL(planned(loop, "\"launches_per_iteration\""), 2);
    CHECK_AT_MOST(RUN(loop).device_launches, 2 * ITERATIONS + ITERATIONS / 4);
    for (int n = 0; n < ITERATIONS; n++) {
        double greatest = 0;
        for (int i = 0; i < LARGE; i++)
            greatest = fmax(greatest, expected[i]);
        for (int i = 0; i < LARGE; i++)
            expected[i] /= greatest + 0.5;
    }
    CHECK_FIELD(u, expected);
}

SCENARIO(the_environment_sets_how_much_one_block_takes, ON_DEVICE_DRIVEN)
{
    const char *limits[] = {"1", "600"};
    for (int i = 0; i < 2; i++) {
        setenv("TAILLOOP_SMALL_ROUNDS", limits[i], 1);
        tl_context *tuned = context_like(context, (tl_options){0});
        plate problem = plate_create(tuned, (tl_shape){.x = 263, .y = 37});
        tl_loop_repeat(problem.loop, 3);
        CHECK_EQUAL(RUN(problem.loop).passes, i == 0 ? 3 : 0);
        plate_sweep(&problem, 3);
        CHECK_FIELD(problem.u, problem.expected);
        tl_context_destroy(tuned);
    }
    setenv("TAILLOOP_SMALL_ROUNDS", "many", 1);
    CHECK_REFUSED(status_of(tl_context_create((tl_options){.engine = info_of(context).engine})),
                  TL_ERROR_ARGUMENT, "TAILLOOP_SMALL_ROUNDS", "many");
    unsetenv("TAILLOOP_SMALL_ROUNDS");
}
