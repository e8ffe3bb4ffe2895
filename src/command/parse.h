/* The values that describe a problem. A failure says what was expected; the caller adds the option's name. */
#ifndef TAILLOOP_COMMAND_PARSE_H
#define TAILLOOP_COMMAND_PARSE_H

#include "request.h"

input parse_input(const char *text);
bool parse_spacing(const char *text, request *result);
bool parse_levels(const char *text, request *result);
bool parse_raw_type(const char *text, sample_type *result);
bool parse_boundary(const char *text, request *result);

#endif
