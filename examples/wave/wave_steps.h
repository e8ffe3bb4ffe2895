#include <tailloop/step.h>

typedef struct medium {
    float speed; /* in points per time step */
} medium;

TL_STEP(propagate, TL_READ(float, past, 0), TL_READ(float, now, 1), TL_WRITE(float, next),
        TL_PARAMETERS(medium, rock))
{
    const float around = TL_AT(now, 1, 0) + TL_AT(now, -1, 0) + TL_AT(now, 0, 1) + TL_AT(now, 0, -1);
    TL_AT(next) = 2 * TL_AT(now) - TL_AT(past) + rock.speed * rock.speed * (around - 4 * TL_AT(now));
}

TL_STEP(inject, TL_UPDATE(float, next), TL_TABLE(float, wavelet), TL_ITERATION(time))
{
    TL_AT(next) += TL_ELEMENT(wavelet, time);
}

/* One point for each receiver. The components of `place` are its x and y. */
TL_STEP(record, TL_READ(int32_t, place, 0), TL_TABLE(float, next), TL_SCATTER(float, traces),
        TL_ITERATION(time))
{
    TL_ELEMENT(traces, time, TL_X) = TL_ELEMENT(next, TL_AT(place, 0, 0, 0, 0), TL_AT(place, 0, 0, 0, 1));
}

TL_MODULE(wave, propagate, inject, record);
