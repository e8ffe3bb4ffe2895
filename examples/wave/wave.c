/* A wave: three rotating buffers, a source that is read from a table, and receivers that record traces.
 *     wave [ENGINE [POINTS]] */
#include "../example.h"
#include "wave_steps.h"

enum { RECEIVERS = 3 };
static const medium rock = {.speed = 0.5F};

/* A Ricker wavelet, over within the first half of the run. */
static tl_field *make_wavelet(tl_context *context, int steps)
{
    float *values = allocate((size_t)steps, sizeof(float));
    for (int time = 0; time < steps; time++) {
        const double phase = 14 * ((double)time / steps - 0.25);
        values[time] = (float)((1 - 2 * phase * phase) * exp(-phase * phase));
    }
    tl_field *wavelet = tl_field_create(context, TL_F32, (tl_shape){.x = steps});
    check(tl_field_upload(wavelet, values, (size_t)steps * sizeof(float)));
    free(values);
    return wavelet;
}

static int time_of_peak(const float *trace, int steps)
{
    int peak = 0;
    for (int time = 1; time < steps; time++)
        peak = trace[time] > trace[peak] ? time : peak;
    return peak;
}

int main(int argc, char **argv)
{
    const int n = number_argument(argc, argv, 2, 64, 512), steps = 3 * n / 2, middle = n / 2, gap = n / 8;
    const int32_t places[2][RECEIVERS] = {{middle + gap, middle, middle - 3 * gap},
                                          {middle, middle + 2 * gap, middle}};
    tl_context *context = open_context(engine_argument(argc, argv, TL_ENGINE_AUTO));
    tl_field *now = tl_field_create(context, TL_F32, (tl_shape){.x = n, .y = n});
    tl_field *past = tl_field_create_like(now), *next = tl_field_create_like(now);
    tl_field *wavelet = make_wavelet(context, steps);
    tl_field *place = tl_field_create(context, TL_I32, (tl_shape){.x = RECEIVERS, .components = 2});
    tl_field *traces = tl_field_create(context, TL_F32, (tl_shape){.x = steps, .y = RECEIVERS});
    check(tl_field_upload(place, places, sizeof places));

    tl_loop *loop = tl_loop_create(context, "wave");
    TL_ADD_STEP(loop, propagate, tl_box_of(now, 1), .past = past, .now = now, .next = next, .rock = &rock);
    TL_ADD_STEP(loop, inject, tl_box_2d(middle, middle + 1, middle, middle + 1), .next = next,
                .wavelet = wavelet, .time = loop);
    TL_ADD_STEP(loop, record, tl_box_of(place, 0), .place = place, .next = next, .traces = traces,
                .time = loop);
    tl_loop_swap(loop, past, now);
    tl_loop_swap(loop, now, next);
    tl_loop_repeat(loop, steps);
    check(tl_run(loop, NULL));

    float *samples = allocate((size_t)steps * RECEIVERS, sizeof(float));
    check(tl_field_download(traces, samples, (size_t)steps * RECEIVERS * sizeof(float)));
    bool on_time = true;
    for (int i = 1; i < RECEIVERS; i++) {
        const int lag = time_of_peak(samples + i * steps, steps) - time_of_peak(samples, steps);
        const double expected = i * gap / (double)rock.speed;
        printf("receiver %d peaks %d steps after receiver 0, and should after %g\n", i, lag, expected);
        on_time = on_time && fabs(lag - expected) <= 1;
    }
    free(samples);
    tl_context_destroy(context);
    return verdict(on_time, "the wave travels at its speed");
}
