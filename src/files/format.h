/* Numbers and names as text. No program here calls setlocale, so the C library reads and writes a decimal
 * point whatever the user's locale is. */
#ifndef TAILLOOP_FILES_FORMAT_H
#define TAILLOOP_FILES_FORMAT_H

#include "common/escape.h"

#include <stdbool.h>
#include <stdio.h>

/* Returned by value, so that `format_bytes(n).text` can be an argument of printf. */
typedef struct {
    char text[72];
} short_text;

/* Reads back as the same double, or with `single` the same float. Whole numbers end in ".0". */
short_text format_exact(double value, bool single);

/* "1.5 GiB" */
short_text format_bytes(double bytes);

/* "100x20", x first */
short_text format_shape(int rank, const size_t size[3]);

/* Writes text that is safe between double quotes. A byte that is not valid UTF-8 becomes U+FFFD. */
void format_escaped(FILE *stream, const char *text, tl_quoting quoting);

#endif
