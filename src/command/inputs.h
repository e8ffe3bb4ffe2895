/* The array files of a request, in the forms that the solver takes. */
#ifndef TAILLOOP_COMMAND_INPUTS_H
#define TAILLOOP_COMMAND_INPUTS_H

#include "files/array.h"
#include "request.h"

typedef struct {
    array shape; /* the grid's, with no values */
    double spacing[3];
    /* In the solver's precision, but bytes for INPUT_FIXED. Empty where the input is a number. */
    array arrays[INPUT_COUNT];
} input_set;

/* `inputs` starts zeroed, and needs inputs_free even after a failure. */
bool inputs_read(const request *wanted, input_set *inputs);
void inputs_free(input_set *inputs);

#endif
