#include <tailloop/step.h>

#define BENCH_DIFFUSION(name, NEIGHBOURS, REDUCE_MORE, ...)                                 \
    TL_STEP(name, TL_READ(double, u, 1), TL_WRITE(double, next), TL_SCALAR(t), __VA_ARGS__) \
    {                                                                                       \
        const double gain = 0.125 * (NEIGHBOURS) + t;                                       \
        TL_AT(next) = TL_AT(u) + gain;                                                      \
        TL_REDUCE(change, fabs(gain));                                                      \
        REDUCE_MORE;                                                                        \
    }
#define BENCH_RING (TL_AT(u, -1, 0) + TL_AT(u, 1, 0) + TL_AT(u, 0, -1) + TL_AT(u, 0, 1))
#define BENCH_PLANE BENCH_RING - 4 * TL_AT(u)
#define BENCH_SPACE BENCH_RING + TL_AT(u, 0, 0, -1) + TL_AT(u, 0, 0, 1) - 6 * TL_AT(u)

BENCH_DIFFUSION(bench_diffuse_2d, BENCH_PLANE, (void)0, TL_MAX(change))
BENCH_DIFFUSION(bench_diffuse_3d, BENCH_SPACE, (void)0, TL_MAX(change))
BENCH_DIFFUSION(bench_two_norms_2d, BENCH_PLANE, TL_REDUCE(squares, gain *gain), TL_MAX(change),
                TL_SUM(squares))
BENCH_DIFFUSION(bench_two_norms_3d, BENCH_SPACE, TL_REDUCE(squares, gain *gain), TL_MAX(change),
                TL_SUM(squares))

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS TL_PLAIN_LOOP

TL_STEP(bench_face, TL_READ(double, from, 0), TL_WRITE(double, to))
{
    TL_AT(to) = TL_AT(from);
}

TL_STEP(bench_mix, TL_SCALAR_UPDATE(out), TL_SCALAR(in), TL_VALUE(double, kept), TL_VALUE(double, taken),
        TL_VALUE(double, added))
{
    *out = kept * *out + taken * in + added;
}

TL_STEP(bench_swing, TL_SCALAR_UPDATE(x), TL_SCALAR_UPDATE(v), TL_SCALAR_UPDATE(energy), TL_VALUE(double, dt))
{
    *v -= dt * *x;
    *x += dt * *v;
    *energy = *x * *x + *v * *v;
}

TL_STEP(bench_keep, TL_WRITE(double, u), TL_SCALAR(x))
{
    TL_AT(u) = x;
}

TL_MODULE(bench_additions, bench_diffuse_2d, bench_diffuse_3d, bench_two_norms_2d, bench_two_norms_3d,
          bench_face, bench_mix, bench_swing, bench_keep);
