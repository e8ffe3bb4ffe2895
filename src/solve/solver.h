/* A solver's insides. */
#ifndef SOLVE_SOLVER_H
#define SOLVE_SOLVER_H

#include "method.h"

#include <stdatomic.h>

struct tl_solver {
    solve_system system;
    solve_judge judge;
    const solve_method *method;
    void *work;              /* the method's */
    size_t first_work_field; /* among the system's */
    bool owns_context;

    tl_loop *loops[2]; /* indexed by f_is_array */
    _Atomic(tl_loop *) running;
    atomic_int watchers; /* other threads that may be using the running loop */
    atomic_bool cancelled;
    bool has_rhs, bad_rhs, bad_guess, spent;
    bool is_solved, solved_to_constant; /* the second matters only with the first */
    double setup_seconds, compile_seconds_reported[2];
    char compile_note[1200], why[1100];
    tl_sample *history;
    size_t history_count;
};

/* Makes `loop` iterate until the solver's stop. */
void tl_solve_describe(tl_loop *loop, const tl_solver *solver);
/* The axis whose two sides alone drive the flow, or -1. */
int tl_solve_driven_axis(const solve_system *system);
/* Frees the loops and the method's fields. */
void tl_solve_drop_work(tl_solver *solver);

#endif
