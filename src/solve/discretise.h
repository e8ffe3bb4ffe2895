/* The system's operator, and which of its regions float. */
#ifndef SOLVE_DISCRETISE_H
#define SOLVE_DISCRETISE_H

#include "system.h"

bool tl_solve_discretise(solve_system *system, const tl_problem *problem);

#endif
