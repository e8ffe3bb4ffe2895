/* Steps that are given as text, and arguments that are named at run time. */
#include "compiled.h"

#include <stdio.h>

static const char TEXT[] =
    "\xef\xbb\xbf/* \"?\?/ caf\xc3\xa9 */\r\n"
    "typedef struct pair { int low, high; } pair;\r\n"
    "TL_STEP(ramp, TL_UPDATE(long long, u), TL_VALUE(int8_t, slope), TL_VALUE(pair, ends), \\\r\n"
    "        TL_ITERATION(n), TL_SUM(total))\r\n"
    "{\r\n"
    "    TL_AT(u) += slope * TL_X + (n ? ends.high : ends.low);\r\n"
    "    TL_REDUCE(total, TL_AT(u));\r\n"
    "}\r\n"
    "TL_MODULE(ramps, ramp); // no line break follows";

typedef struct ramp {
    const tl_step *step;
    tl_field *u;
    tl_loop *loop;
    tl_named arguments[6];
} ramp;

static ramp ramp_create(tl_context *context)
{
    static const int ends[] = {5, 70};
    ramp made = {tl_steps_find(tl_steps_create(context, "ramp\".txt", TEXT), "ramp"),
                 tl_field_create(context, TL_I64, (tl_shape){.x = LARGE}),
                 .loop = tl_loop_create(context, NULL)};
    made.arguments[0] = (tl_named){"total", .scalar = tl_scalar_create(context, 0)};
    made.arguments[1] = (tl_named){"u", .field = made.u};
    made.arguments[2] = (tl_named){"slope", .number = -3};
    made.arguments[3] = (tl_named){"ends", .data = ends, .size = sizeof ends};
    made.arguments[4] = (tl_named){"n", .loop = made.loop};
    return made;
}

SCENARIO(they_run_on_every_engine_beside_steps_of_the_build, ON_ALL)
{
    const ramp made = ramp_create(context);
    int64_t *expected = scratch(LARGE * sizeof *expected), sum = 0;
    tl_loop_add_named(made.loop, made.step, tl_box_of(made.u, 0), made.arguments, 5);
    TL_ADD_STEP(made.loop, increase, TL_ONE_POINT, .value = made.arguments[0].scalar, .amount = 0.5);
    tl_loop_repeat(made.loop, 2);
    RUN(made.loop);
    for (int64_t x = 0; x < LARGE; x++)
        sum += expected[x] = 75 - 6 * x;
    CHECK_FIELD(made.u, expected);
    CHECK_SAME(value_of(made.arguments[0].scalar), (double)sum + 0.5);
}

SCENARIO(a_mistake_is_reported_at_its_own_line, ON_CPU)
{
    const char *const bodies[][2] = {{"    TL_AT(u) = misspelt;", "misspelt"},
                                     {"    TL_AT(v) = 1;", "tl_near_v"},
                                     {"    TL_AT(u) = unknown(1);", "unknown"}};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        char *text = scratch(200);
        snprintf(text, 200, "TL_STEP(one, TL_WRITE(double, u))\n{\n%s\n}\nTL_MODULE(all, one);\n",
                 bodies[i][0]);
        CHECK_REFUSED(status_of(tl_steps_create(context, "mine.h", text)), TL_ERROR_STEP,
                      "mine.h:3:", bodies[i][1]);
    }
}

SCENARIO(a_failure_reaches_a_program_that_checks_only_the_run, ON_CPU)
{
    tl_loop *loop = tl_loop_create(context, NULL);
    tl_loop_add_named(loop, tl_steps_find(tl_steps_create(context, "mine.h", "\n\nnonsense"), "one"),
                      TL_ONE_POINT, &(tl_named){.name = "u"}, 1);
    tl_loop_repeat(loop, 1);
    CHECK_REFUSED(tl_run(loop, NULL), TL_ERROR_STEP, "mine.h:3");
    CHECK_REFUSED(status_of(tl_steps_find(tl_steps_create(context, "ramp\".txt", TEXT), "slope")),
                  TL_ERROR_ARGUMENT, "TL_MODULE", "\"slope\"");
    CHECK_REFUSED(status_of(tl_steps_create(context, "mine.h", NULL)), TL_ERROR_ARGUMENT, "text");
}

SCENARIO(a_wrong_argument_is_named, ON_CPU)
{
    const struct {
        size_t place, count;
        tl_named given;
        const char *words[2];
    } cases[] = {{5, 6, {"slop", .number = 1}, {"declares no", "\"slop\""}},
                 {5, 6, {"slope", .number = 1}, {"a second", "\"slope\""}},
                 {5, 4, {.name = ""}, {"given no", "\"n\""}},
                 {2, 5, {"slope", .number = 128}, {"\"slope\"", "cannot hold 128"}},
                 {2, 5, {"slope", .number = 0.5}, {"\"slope\"", "cannot hold 0.5"}},
                 {3, 5, {"ends", .number = 1}, {"\"ends\"", "no plain number"}},
                 {3, 5, {"ends", .data = "", .size = 1}, {"\"ends\"", "8 bytes"}},
                 {1, 5, {"u", .number = 1}, {"\"u\"", ".field"}},
                 {0, 5, {"total", .data = ""}, {"\"total\"", ".scalar"}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ramp made = ramp_create(context);
        made.arguments[cases[i].place] = cases[i].given;
        CHECK_REFUSED(tl_loop_add_named(made.loop, made.step, TL_ONE_POINT, made.arguments, cases[i].count),
                      TL_ERROR_ARGUMENT, cases[i].words[0], cases[i].words[1]);
        CHECK_REFUSED(tl_plan(made.loop), TL_ERROR_ARGUMENT, cases[i].words[1]);
    }
}
