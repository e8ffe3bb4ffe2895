/* The coarse levels of variable coefficients; steps/coarsen.h has the formulas. */
#ifndef SOLVE_COARSEN_H
#define SOLVE_COARSEN_H

#include "levels.h"

/* Gives each level that is smoothed its operator, and each but the last its weights. */
bool tl_solve_coarsen_fields(solve_system *system, solve_level *levels);

#endif
