/* Text that grows, with escaping for the format that it is in. */
#ifndef TAILLOOP_TEXT_H
#define TAILLOOP_TEXT_H

#include "list.h"

typedef struct tl_text {
    TL_LIST(char) characters; /* ends in a 0 that is not counted */
    tl_format format;
    bool failed;
} tl_text;

tl_status tl_check_format(tl_format format);
void tl_restart_text(tl_text *text, tl_format format);
/* Appends syntax, as it is. */
void tl_put(tl_text *text, const char *format, ...);
/* The same for text of any length. */
void tl_put_all(tl_text *text, const char *piece, size_t length);
/* Appends words that will stand inside quotes, escaped. */
void tl_say(tl_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
