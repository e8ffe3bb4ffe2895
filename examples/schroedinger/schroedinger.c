/* Schroedinger's equation, i d psi / dt = -laplacian psi + V psi, on a complex field: a wave packet meets a
 * thin wall. Each time step is a product of unitary factors, so the norm changes only by rounding.
 *     schroedinger [ENGINE [POINTS]] */
#include "../example.h"
#include "schroedinger_steps.h"

static const double dt = 0.125, wall = 2, wave_number = 1.5707963267948966;

static tl_field *make_packet(tl_context *context, int width, int height)
{
    const size_t points = (size_t)width * (size_t)height;
    tl_complex *values = allocate(points, sizeof *values);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const double along = 8.0 * x / width - 2, across = 4.0 * y / height - 2;
            values[y * width + x] = tl_cpolar(exp(-along * along - across * across), wave_number * x);
        }
    tl_field *psi = tl_field_create(context, TL_C128, (tl_shape){.x = width, .y = height});
    check(tl_field_upload(psi, values, points * sizeof *values));
    free(values);
    return psi;
}

/* The second difference along an axis is the sum of two parts, in each of which a point has one partner. Its
 * diagonal only turns the whole wave, and is left out. */
static void add_hops(tl_loop *loop, tl_field *psi, int axis)
{
    for (int parity = 0; parity < 2; parity++) {
        tl_view view = {0};
        view.stride[axis] = 2;
        view.origin[axis] = parity;
        tl_field *first = tl_field_view(psi, view);
        view.origin[axis]++;
        tl_field *second = tl_field_view(psi, view);
        TL_ADD_STEP(loop, hop, tl_box_of(second, 0), .first = first, .second = second, .stay = cos(dt),
                    .move = {0, sin(dt)});
    }
}

static double probability_in(tl_context *context, tl_field *psi, tl_box box)
{
    double probability;
    tl_loop *loop = tl_loop_create(context, "weigh");
    tl_scalar *sum = tl_loop_scalar(loop, 0);
    TL_ADD_STEP(loop, weigh, box, .psi = psi, .probability = sum);
    tl_loop_repeat(loop, 1);
    tl_loop_compile(loop, TL_COMPILE_NEVER);
    check(tl_run(loop, NULL));
    check(tl_scalar_get(sum, &probability));
    tl_loop_destroy(loop);
    return probability;
}

int main(int argc, char **argv)
{
    const int width = number_argument(argc, argv, 2, 48, 512), height = width / 4, middle = width / 2;
    const double speed = 2 * sin(wave_number);
    const int steps = (int)(middle / speed / dt);
    tl_context *context = open_context(engine_argument(argc, argv, TL_ENGINE_AUTO));
    tl_field *psi = make_packet(context, width, height);
    const double before = probability_in(context, psi, tl_box_of(psi, 0));

    tl_loop *loop = tl_loop_create(context, "schroedinger");
    add_hops(loop, psi, 0);
    add_hops(loop, psi, 1);
    TL_ADD_STEP(loop, turn, tl_box_2d(middle, middle + 1, 0, height), .psi = psi,
                .phase = tl_cpolar(1, -wall * dt));
    tl_loop_repeat(loop, steps);
    check(tl_run(loop, NULL));

    const double drift = probability_in(context, psi, tl_box_of(psi, 0)) / before - 1;
    const double passed = probability_in(context, psi, tl_box_2d(middle, width, 0, height)) / before;
    const double expected = 1 / (1 + (wall / speed) * (wall / speed));
    printf("after %d steps the norm has changed by %.1e\n", steps, drift);
    printf("%.3f of the packet has passed the wall, and %.3f should\n", passed, expected);
    tl_context_destroy(context);
    return verdict(fabs(drift) <= 1e-15 * steps, "the norm is kept") |
           verdict(fabs(passed - expected) < 0.02, "the wall splits the packet");
}
