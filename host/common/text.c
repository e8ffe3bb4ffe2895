/* Text that grows, with escaping for the format that it is in. */
#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_PIECE = 2048 };

void tl_restart_text(tl_text *text, tl_format format)
{
    text->characters.count = 0;
    text->format = format;
    text->failed = false;
}

static void append(tl_text *text, const char *piece, size_t length)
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
    append(text, piece, strlen(piece));
}

/* The bytes of the well-formed UTF-8 character at `at`, or 0. */
static size_t character_length(const unsigned char *at)
{
    const size_t length = at[0] < 0x80   ? 1
                          : at[0] < 0xc2 ? 0
                          : at[0] < 0xe0 ? 2
                          : at[0] < 0xf0 ? 3
                          : at[0] < 0xf5 ? 4
                                         : 0;
    for (size_t i = 1; i < length; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    const bool overlong = (at[0] == 0xe0 && at[1] < 0xa0) || (at[0] == 0xf0 && at[1] < 0x90);
    const bool no_character = (at[0] == 0xed && at[1] > 0x9f) || (at[0] == 0xf4 && at[1] > 0x8f);
    return overlong || no_character ? 0 : length;
}

void tl_say(tl_text *text, const char *format, ...)
{
    char words[LONGEST_PIECE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    for (const char *at = words; *at;) {
        const size_t length = character_length((const unsigned char *)at);
        if (length == 0)
            tl_put(text, "?");
        else if ((unsigned char)*at < ' ')
            tl_put(text, text->format == TL_FORMAT_JSON ? "\\u%04x" : " ", *at);
        else if (text->format != TL_FORMAT_TEXT && (*at == '"' || *at == '\\'))
            tl_put(text, "\\%c", *at);
        else
            append(text, at, length);
        at += length ? length : 1;
    }
}
