/* The parts of the text grid reader: bytes to text, text to lines and cells, cells to numbers. */
#ifndef TAILLOOP_FILES_TEXT_H
#define TAILLOOP_FILES_TEXT_H

#include "array.h"

#include <stddef.h>
#include <stdio.h>

enum { LONGEST_LINE = 1 << 24, LONGEST_NUMBER = 400 };

typedef struct {
    const char *begin;
    const char *end;
} span;

/* The whole file as a string that the caller frees, or NULL. It has no byte-order mark, its lines end in
 * \n alone, and typographic minus signs and spaces are plain ones. */
char *text_load(FILE *file, size_t bytes);

typedef struct {
    const char *rest;
    span line;
    size_t number; /* of `line`, from 1 */
} text_lines;

/* Moves to the next line that is no comment and holds more than blanks and separators. */
bool text_next_line(text_lines *lines);

/* What separates the numbers of this line. A space stands for any run of blanks. */
char text_separator(span line);

/* Takes the next cell, without its padding and quotes, from the rest of a line. */
bool text_next_cell(span *rest, char separator, span *cell);

/* Whether `cell` is a number when `decimal` ('.' or ',') is the decimal mark; the other mark, a space or an
 * apostrophe may then group thousands. `value` may be NULL. */
bool text_number(span cell, char decimal, double *value);

/* Refuses a table of points by the lines above its `width` columns of numbers. */
bool text_check_headings(span headings, char separator, size_t width);

/* Whether two columns run through a lattice, as the x and y of such a table do. */
bool text_has_coordinates(const array *grid);

#endif
