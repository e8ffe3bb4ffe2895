#include "format.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

short_text format_exact(double value, bool single)
{
    short_text result;
    if (isnan(value))
        return (short_text){"nan"};
    int length = snprintf(result.text, sizeof result.text, "%.*g", single ? FLT_DIG : DBL_DIG, value);
    if ((single ? (double)strtof(result.text, NULL) : strtod(result.text, NULL)) != value)
        length = snprintf(result.text, sizeof result.text, "%.*g", single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG,
                          value);
    if (isfinite(value) && !strpbrk(result.text, ".e"))
        memcpy(result.text + length, ".0", sizeof ".0");
    return result;
}

short_text format_bytes(double bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1024;
    short_text result;
    snprintf(result.text, sizeof result.text, "%.3g %s", bytes, units[unit]);
    return result;
}

short_text format_shape(int rank, const size_t size[3])
{
    short_text result = {"1"};
    size_t used = 0;
    for (int axis = 0; axis < rank && axis < 3; axis++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, axis ? "x%zu" : "%zu",
                                 size[axis]);
    return result;
}

void format_escaped(FILE *stream, const char *text, tl_quoting quoting)
{
    while (*text)
        fputs(tl_escape_next(&text, quoting, "\xef\xbf\xbd").text, stream);
}
