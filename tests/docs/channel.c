/* A whole solver that uses only what the manual says: lattice Boltzmann in a periodic channel, which must
 * give Poiseuille's parabola, and the bits of the serial engine.
 *     channel ENGINE LENGTH HEIGHT */
#include "../../examples/example.h"
#include "channel_steps.h"

/* At this relaxation time the bounce-back wall is exact for a parabola. */
static const fluid water = {.tau = 0.9330127018922193, .force = 1e-6};

static tl_field *row_of(tl_field *field, int y)
{
    return tl_field_view(field, (tl_view){.origin = {0, y}, .size = {0, 1}});
}

static void add_walls(tl_loop *loop, tl_field *f, int length, int height)
{
    const tl_box row = tl_box_1d(0, length);
    TL_ADD_STEP(loop, bounce, row, .fluid_row = row_of(f, 0), .ghost = row_of(f, -1), .inward = 1);
    TL_ADD_STEP(loop, bounce, row, .fluid_row = row_of(f, height - 1), .ghost = row_of(f, height),
                .inward = -1);
}

/* Returns the speed at each point. */
static double *solve(tl_engine engine, int length, int height)
{
    tl_context *context = open_context(engine);
    const tl_shape shape = {.x = length, .y = height, .components = DIRECTIONS};
    const tl_edges edges = {.ghosts = {1, 1}, .periodic = {true, false}};
    tl_field *f = tl_field_create_with_edges(context, TL_F64, shape, edges), *next = tl_field_create_like(f);
    tl_field *speed = tl_field_create(context, TL_F64, (tl_shape){.x = shape.x, .y = shape.y});
    tl_scalar *change = tl_scalar_create(context, 0);

    tl_loop *loop = tl_loop_create(context, "channel");
    TL_ADD_STEP(tl_loop_before(loop), rest, tl_box_of(f, 0), .f = f);
    add_walls(loop, f, length, height);
    TL_ADD_STEP(loop, stream_and_collide, tl_box_of(f, 0), .f = f, .next = next, .speed = speed,
                .water = &water, .change = change);
    tl_loop_swap(loop, f, next);
    tl_loop_until(loop, change, (tl_stop){.atol = 1e-6 * water.force, .check_every = 25});

    tl_result result;
    check(tl_run(loop, &result));
    if (engine != TL_ENGINE_SERIAL && engine != TL_ENGINE_HOST)
        fputs(tl_plan_explain(loop, TL_FORMAT_TEXT), stdout);
    printf("%s: %s after %lld iterations, %.3g s\n", tl_engine_name(engine), tl_reason_name(result.reason),
           (long long)result.iterations, result.seconds);
    const size_t points = (size_t)length * (size_t)height;
    double *speeds = allocate(points, sizeof(double));
    check(tl_field_download(speed, speeds, points * sizeof(double)));
    tl_context_destroy(context);
    return speeds;
}

int main(int argc, char **argv)
{
    const int length = number_argument(argc, argv, 2, 1, 64), height = number_argument(argc, argv, 3, 2, 32);
    double *speeds = solve(engine_argument(argc, argv, TL_ENGINE_AUTO), length, height);
    double *reference = solve(TL_ENGINE_SERIAL, length, height), error = 0;
    const double viscosity = (water.tau - 0.5) / 3;
    bool same = true;
    for (int i = 0; i < length * height; i++) {
        const int row = i / length;
        const double y = row + 0.5, exact = water.force / (2 * viscosity) * y * (height - y);
        error = tl_max(error, fabs(speeds[i] / exact - 1));
        same = same && speeds[i] == reference[i];
    }
    free(speeds);
    free(reference);
    printf("largest relative error %.1e\n", error);
    return verdict(error < 1e-5, "Poiseuille's parabola") | verdict(same, "the bits of the serial engine");
}
