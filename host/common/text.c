/* Text that grows, with escaping for the format that it is in. */
#include "text.h"

#include "escape.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_PIECE = 2048 };

tl_status tl_check_format(tl_format format)
{
    if (format != TL_FORMAT_TEXT && format != TL_FORMAT_JSON && format != TL_FORMAT_DOT)
        return tl_fail(TL_ERROR_ARGUMENT, "there is no format number %d", (int)format);
    return TL_OK;
}

void tl_restart_text(tl_text *text, tl_format format)
{
    text->characters.count = 0;
    text->format = format;
    text->failed = false;
}

void tl_put_all(tl_text *text, const char *piece, size_t length)
{
    const int32_t end = text->characters.count;
    text->failed = text->failed || TL_EXTEND(text->characters, length + 1) != TL_OK;
    if (text->failed)
        return;
    memcpy(text->characters.items + end, piece, length);
    text->characters.count--;
}

void tl_put(tl_text *text, const char *format, ...)
{
    char piece[LONGEST_PIECE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    tl_put_all(text, piece, strlen(piece));
}

void tl_say(tl_text *text, const char *format, ...)
{
    char words[LONGEST_PIECE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    const tl_quoting quoting = text->format == TL_FORMAT_JSON  ? TL_IN_JSON
                               : text->format == TL_FORMAT_DOT ? TL_IN_DOT
                                                               : TL_IN_PLAIN_TEXT;
    for (const char *at = words; *at;)
        tl_put(text, "%s", tl_escape_next(&at, quoting, "?").text);
}
