/* The command line of solve and plan. Parsing touches no file and no device. */
#ifndef TAILLOOP_COMMAND_COMMAND_LINE_H
#define TAILLOOP_COMMAND_COMMAND_LINE_H

#include "request.h"

/* argv[0] is "solve" or "plan". */
bool request_parse(int argc, char **argv, request *result);
void request_print_options(void);

#endif
