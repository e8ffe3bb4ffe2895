/* What a command line of solve or plan asks for. */
#ifndef TAILLOOP_COMMAND_REQUEST_H
#define TAILLOOP_COMMAND_REQUEST_H

#include "files/failure.h"

#include <stdio.h>
#include <tailloop/solve.h>

enum { MOST_BOUNDARIES = 64, MOST_OUTPUTS = 64, MOST_LEVELS = 1024 };

typedef enum { INPUT_K, INPUT_C, INPUT_RHS, INPUT_INIT, INPUT_FIXED, INPUT_COUNT } input_kind;

typedef struct {
    const char *path; /* NULL for a number */
    double number;
} input;

/* One entry of --k-map. */
typedef struct {
    double low, high, k;
} level;

/* Strings point into the command line. */
typedef struct {
    int rank; /* 0 without --size */
    size_t size[3];
    int spacing_count;
    double spacing[3];
    input inputs[INPUT_COUNT];
    size_t level_count;
    level levels[MOST_LEVELS];
    size_t boundary_count;
    tl_boundary boundaries[MOST_BOUNDARIES];

    tl_solve_options solver;
    tl_options context;

    size_t output_count;
    const char *outputs[MOST_OUTPUTS];
    const char *history;
    bool dot;
    tl_emit_options emit;
} request;

#endif
