/* The slowest mode of a box with constant k, which sets the parameters of sor and pt. */
#ifndef SOLVE_SPECTRUM_H
#define SOLVE_SPECTRUM_H

#include "system.h"

/* An estimate of the least eigenvalue, 0 aside, of A scaled by its diagonal. */
double tl_solve_least_eigenvalue(const solve_system *system);

#endif
