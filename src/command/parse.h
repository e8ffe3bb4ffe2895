/* The values of options. A failure says what was expected; the caller adds the option's name. */
#ifndef TAILLOOP_COMMAND_PARSE_H
#define TAILLOOP_COMMAND_PARSE_H

#include "request.h"

/* Turns a list of the public headers, such as TL_METHODS, into an array of names indexed by number. */
#define NAME_BY_NUMBER(name, number, text) [number] = (text),
#define COUNT_OF(items) (sizeof(items) / sizeof *(items))

bool parse_choice(const char *text, const char *const *names, size_t count, int *index, failure *error);
bool parse_finite(const char *text, double *value, failure *error);
/* 1e6 is a whole number too. */
bool parse_whole(const char *text, int64_t least, int64_t most, int64_t *value, failure *error);

input parse_input(const char *text);

bool parse_size(const char *text, request *result, failure *error);
bool parse_spacing(const char *text, request *result, failure *error);
bool parse_levels(const char *text, request *result, failure *error);
bool parse_boundary(const char *text, request *result, failure *error);

#endif
