/* The levels of multigrid. */
#ifndef SOLVE_LEVELS_H
#define SOLVE_LEVELS_H

#include "system.h"

enum { NO_AXIS = -1, MOST_LEVELS = 3 * 31 + 1 };

typedef struct solve_level {
    solve_operator a;
    int axis;          /* halved to give the next level; the last has none */
    int sweeps;        /* of the smoother; with none, the level only passes values on */
    tl_field *weights; /* of the next level's points in this one's */
    /* A correction = rhs. On a level that only passes values on, all three are one field. */
    tl_field *rhs, *correction, *scratch;
} solve_level;

#endif
