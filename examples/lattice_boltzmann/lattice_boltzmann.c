/* Periodic axes and a profile: two crossed shear waves, u = U sin(k y) and v = U sin(k x), decay as
 * exp(-viscosity k^2 t). They are a Taylor-Green vortex, turned by 45 degrees.
 *     lattice_boltzmann [ENGINE [SIZE]] */
#include "../example.h"
#include "lattice_boltzmann_loop.h"

#define OMEGA 1.0
#define SPEED 0.01
#define TURN 6.283185307179586

static void start_vortex(tl_field *f, int size)
{
    const size_t points = (size_t)size * (size_t)size;
    double *values = allocate(points * DIRECTIONS, sizeof(double));
    for (int y = 0; y < size; y++)
        for (int x = 0; x < size; x++)
            lattice_set(&values[y * size + x], points, SPEED * sin(TURN * y / size),
                        SPEED * sin(TURN * x / size));
    check(tl_field_upload(f, values, points * DIRECTIONS * sizeof(double)));
    free(values);
}

int main(int argc, char **argv)
{
    const int size = number_argument(argc, argv, 2, 16, 128), steps = size * size / 8;
    tl_context *context = open_context(engine_argument(argc, argv, TL_ENGINE_AUTO));
    tl_field *f = lattice_create(context, size, size);
    tl_field *rows =
        tl_field_create(context, TL_F64, (tl_shape){.x = 1, .y = size, .components = DIRECTIONS});
    start_vortex(f, size);

    tl_loop *loop = lattice_boltzmann_loop(context, f, tl_field_create_like(f), OMEGA);
    tl_loop_reduce(tl_loop_every(loop, steps), TL_REDUCE_SUM, f, tl_box_of(f, 0), rows);
    tl_loop_repeat(loop, steps);
    tl_result result;
    check(tl_run(loop, &result));
    fputs(tl_plan_explain(loop, TL_FORMAT_TEXT), stdout);

    double *sums = allocate((size_t)size * DIRECTIONS, sizeof(double)), mass = 0, amplitude = 0;
    check(tl_field_download(rows, sums, (size_t)size * DIRECTIONS * sizeof(double)));
    tl_context_destroy(context);
    for (int y = 0; y < size; y++) {
        double row_mass = 0, momentum = 0;
        for (int q = 0; q < DIRECTIONS; q++) {
            row_mass += sums[q * size + y];
            momentum += lattice_x[q] * sums[q * size + y];
        }
        mass += row_mass / size / size;
        amplitude += momentum / row_mass * sin(TURN * y / size) * 2 / size;
    }
    free(sums);

    const double k = TURN / size, expected = (1 / OMEGA - 0.5) / 3;
    const double viscosity = log(SPEED / amplitude) / (k * k * steps);
    printf("%d steps in %.3g s: viscosity %.6f for %.6f, mean density 1 %+.1e\n", steps, result.seconds,
           viscosity, expected, mass - 1);
    return verdict(fabs(viscosity / expected - 1) < 2e-3, "the vortex decays at its viscosity") |
           verdict(fabs(mass - 1) < 1e-15 * (steps + size), "the mass is kept");
}
