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

/* The length of the UTF-8 sequence of two bytes or more at `text`, or 0 where there is none that both JSON
 * and XML allow. */
static size_t sequence_length(const unsigned char *text)
{
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0xc0 || text[0] > 0xf4)
        return 0;
    size_t length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    unsigned code = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool reserved = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return code < least[length] || reserved ? 0 : length;
}

static const char REPLACEMENT[] = "\xef\xbf\xbd";

static void escape_ascii(FILE *stream, unsigned char letter, escape_style style)
{
    if (style == ESCAPE_JSON && (letter == '"' || letter == '\\'))
        fprintf(stream, "\\%c", letter);
    else if (style == ESCAPE_JSON && letter < ' ')
        fprintf(stream, "\\u%04x", letter);
    else if (style == ESCAPE_XML && strchr("\"'<>&\t\n\r", letter))
        fprintf(stream, "&#%d;", letter);
    else if (letter < ' ') /* XML has no spelling for the other control characters. */
        fputs(REPLACEMENT, stream);
    else
        fputc(letter, stream);
}

void format_escaped(FILE *stream, const char *text, escape_style style)
{
    const unsigned char *at = (const unsigned char *)text;
    while (*at) {
        size_t length = sequence_length(at);
        if (length)
            fwrite(at, 1, length, stream);
        else if (*at < 0x80)
            escape_ascii(stream, *at, style);
        else
            fputs(REPLACEMENT, stream);
        at += length ? length : 1;
    }
}
