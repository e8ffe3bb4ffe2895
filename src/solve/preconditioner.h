/* A preconditioner M: a symmetric, positive definite guess at the inverse of A. */
#ifndef SOLVE_PRECONDITIONER_H
#define SOLVE_PRECONDITIONER_H

#include "system.h"

/* One block of memory that begins with this, for free(). Its fields belong to the system. */
typedef struct solve_preconditioner {
    /* Adds the items that make z = M r. */
    void (*apply)(tl_loop *loop, const solve_system *system, const struct solve_preconditioner *self);
    tl_field *r, *z;
    tl_field *spare; /* the caller's from when it has used z until the next application */
} solve_preconditioner;

solve_preconditioner *tl_solve_diagonal(solve_system *system);
solve_preconditioner *tl_solve_multigrid(solve_system *system);
/* What the coarse levels would take, in values of the solver's precision. */
double tl_solve_multigrid_values(const solve_system *system);

#endif
