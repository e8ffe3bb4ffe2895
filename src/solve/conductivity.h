/* The caller's k, which may differ along each axis, as fields. */
#ifndef SOLVE_CONDUCTIVITY_H
#define SOLVE_CONDUCTIVITY_H

#include "system.h"

/* Axes with the same k have one field. A number is a row. */
typedef struct solve_conductivity {
    tl_field *fields[3];
    int is_array[3];
    double weakest; /* above 0 */
} solve_conductivity;

tl_field *tl_solve_coefficient(solve_system *system, const char *name, tl_values values);
/* Also sets what the system knows of k. `k` is zeroed, and needs the next call even after a failure. */
bool tl_solve_load_conductivity(solve_system *system, const tl_problem *problem, solve_conductivity *k);
void tl_solve_drop_conductivity(solve_conductivity *k);

#endif
