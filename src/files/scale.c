#include "scale.h"

#include <float.h>
#include <math.h>

/* The least of 1, 2 and 5 times a power of ten that is at least `wanted`. */
static double round_step(double wanted)
{
    double power = pow(10, floor(log10(wanted)));
    return power * (wanted <= power ? 1 : wanted <= 2 * power ? 2 : wanted <= 5 * power ? 5 : 10);
}

scale scale_linear(double low, double high, int ticks, double least_step)
{
    if (!(low <= high))
        low = high = 0;
    double size = fmax(fabs(low), fabs(high));
    if (high - low <= fmax(1e-13 * size, 1e-300)) {
        double margin = size > 1e-290 ? size / 100 : 1;
        low = fmax(low - margin, -DBL_MAX);
        high = fmin(high + margin, DBL_MAX);
    }
    /* Each end is divided first, since a diverged solve spans more than a double holds. */
    double step = round_step(fmax(high / ticks - low / ticks, least_step));
    scale axis = {.low = low, .high = high};
    axis.digits = (int)fmax(6, fmin(ceil(log10(size / step)) + 1, DBL_DIG));
    double first = ceil(low / step - 1e-9);
    for (int i = 0; i < MOST_TICKS && first + i <= high / step + 1e-9; i++)
        axis.ticks[axis.tick_count++] = (first + i) * step + 0.0;
    return axis;
}

scale scale_logarithmic(double low, double high, int ticks)
{
    if (!(low <= high))
        low = high = 1;
    scale axis = {.low = fmax(low / 1.2, DBL_TRUE_MIN),
                  .high = fmin(high * 1.2, DBL_MAX),
                  .logarithmic = true,
                  .digits = 6};
    double decades = log10(axis.high) - log10(axis.low);
    int stride = (int)round_step(fmax(decades / ticks, 1));
    /* A short scale needs ticks between the powers of ten: bit m stands for m times the power. */
    unsigned multiples = decades < 1 ? 0x3fe : decades < 3 ? 0x26 : 0x2;
    for (int power = (int)floor(log10(axis.low) / stride) * stride; power <= log10(axis.high);
         power += stride)
        for (int multiple = 1; multiple < 10 && axis.tick_count < MOST_TICKS; multiple++) {
            double tick = multiple * pow(10, power);
            if (multiples >> multiple & 1 && tick >= axis.low && tick <= axis.high)
                axis.ticks[axis.tick_count++] = tick;
        }
    return axis;
}

double scale_share(const scale *axis, double value)
{
    if (axis->logarithmic)
        return (log(value) - log(axis->low)) / (log(axis->high) - log(axis->low));
    return (value / 2 - axis->low / 2) / (axis->high / 2 - axis->low / 2);
}

short_text scale_label(const scale *axis, int tick)
{
    short_text label;
    bool powers = axis->logarithmic && (axis->low < 1e-4 || axis->high > 1e6);
    if (powers)
        snprintf(label.text, sizeof label.text, "%.0e", axis->ticks[tick]);
    else
        snprintf(label.text, sizeof label.text, "%.*g", axis->digits, axis->ticks[tick]);
    return label;
}
