/* A method is one file that fills in this struct, and one entry in the table of solver.c. */
#ifndef SOLVE_METHOD_H
#define SOLVE_METHOD_H

#include "stopping.h"

typedef struct solve_method {
    int work_fields;                                    /* of the grid's size, beside u */
    double (*other_values)(const solve_system *system); /* in any other fields; may be NULL */
    /* Makes what the method keeps between runs. Its fields belong to the system. */
    bool (*prepare)(solve_system *system, solve_judge *judge, void **work);
    /* Adds the items of one iteration, and any that the method needs on entry. */
    void (*iterate)(tl_loop *entry, tl_loop *loop, const solve_system *system, const solve_judge *judge,
                    void *work);
    void (*release)(void *work); /* may be NULL */
} solve_method;

extern const solve_method tl_solve_jacobi, tl_solve_pt, tl_solve_sor, tl_solve_cg, tl_solve_mgcg;

#endif
