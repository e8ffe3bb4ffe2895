#include "escape.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* The bytes of the UTF-8 character at `text`, or 0 where there is none that both JSON and XML allow. */
static int character_length(const unsigned char *text)
{
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0xc0 || text[0] > 0xf4)
        return text[0] < 0x80;
    const int length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    unsigned code = text[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    const bool reserved =
        (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return code < least[length] || reserved ? 0 : length;
}

tl_escaped tl_escape_next(const char **text, tl_quoting quoting, const char *replacement)
{
    const char *at = *text;
    const int length = character_length((const unsigned char *)at);
    const bool control = (unsigned char)*at < ' ';
    tl_escaped escaped;
    if (quoting == TL_IN_XML && strchr("\"'<>&\t\n\r", *at))
        snprintf(escaped.text, sizeof escaped.text, "&#%d;", *at);
    else if (length == 0 || (control && quoting == TL_IN_XML))
        snprintf(escaped.text, sizeof escaped.text, "%s", replacement);
    else if (control)
        snprintf(escaped.text, sizeof escaped.text, quoting == TL_IN_JSON ? "\\u%04x" : " ",
                 (unsigned char)*at);
    else if ((quoting == TL_IN_JSON || quoting == TL_IN_DOT) && (*at == '"' || *at == '\\'))
        snprintf(escaped.text, sizeof escaped.text, "\\%c", *at);
    else
        snprintf(escaped.text, sizeof escaped.text, "%.*s", length, at);
    *text += length ? length : 1;
    return escaped;
}
