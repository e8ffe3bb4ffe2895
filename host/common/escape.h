/* Users' text inside quotes, for plans and for the command's files. */
#ifndef TAILLOOP_COMMON_ESCAPE_H
#define TAILLOOP_COMMON_ESCAPE_H

typedef enum tl_quoting { TL_IN_PLAIN_TEXT, TL_IN_JSON, TL_IN_DOT, TL_IN_XML } tl_quoting;

typedef struct tl_escaped {
    char text[8];
} tl_escaped;

/* Takes one character from `*text`. A byte that is not valid UTF-8, or has no spelling, becomes
 * `replacement`. */
tl_escaped tl_escape_next(const char **text, tl_quoting quoting, const char *replacement);

#endif
