/* A solver's insides. steps/grid.h explains the layout of its fields. */
#ifndef SOLVE_SOLVER_H
#define SOLVE_SOLVER_H

#include "steps/f64.h"

#include <stdatomic.h>
#include <tailloop/solve.h>

enum { NO_AXIS = -1, NO_PARITY = -1 };

/* The problem's own grid, or a coarser one of multigrid. */
typedef struct solve_level {
    solve_grid grid;
    tl_field *faces, *sink; /* both are the table if the coefficients are constant */
    int axis;               /* halved to give the next level */
    int sweeps;             /* of the smoother; with none, the level only passes values on */
    tl_field *weights;      /* of the next level's points in this one's */
    /* A correction = rhs. On a level that only passes values on, all three are one field. */
    tl_field *rhs, *correction, *scratch;
} solve_level;

/* The regions that float, as steps/floating.h reads them. */
typedef struct solve_regions {
    int64_t count, group_count, run_count;
    tl_field *runs, *first_run, *first_group;
    tl_field *run_sums, *group_sums, *sums;
    tl_field *kept; /* the sums of the guess */
} solve_regions;

/* steps/verdicts.h explains most of these. A spare takes a result that nothing reads. */
typedef struct solve_scalars {
    tl_scalar *value, *target, *stalled, *divisor, *is_constant, *best, *checks, *best_check, *aim, *verify;
    tl_scalar *rr, *size, *rz, *last_rz, *pq, *alpha, *beta, *change, *part_of_change, *flat, *zero;
    tl_scalar *temporary[4], *spare;
} solve_scalars;

typedef union solve_scalar_list {
    solve_scalars named;
    tl_scalar *all[sizeof(solve_scalars) / sizeof(tl_scalar *)];
} solve_scalar_list;

typedef struct solve_field_list {
    tl_field **fields;
    size_t count, capacity;
} solve_field_list;

typedef struct solve_method {
    int work_fields; /* of the grid's size, beside u */
    void (*prepare)(tl_solver *solver);
    /* Adds the items of one iteration, and any that the method needs on entry. */
    void (*iterate)(tl_solver *solver, tl_loop *entry, tl_loop *loop);
} solve_method;

extern const solve_method tl_solve_jacobi, tl_solve_pt, tl_solve_sor, tl_solve_cg, tl_solve_mgcg;

struct tl_solver {
    tl_solve_options options; /* with the defaults filled in */
    const solve_method *method;
    double tolerance;
    int64_t max_iterations;
    bool default_tolerance, owns_context;
    double free_memory; /* before any field was made */

    int64_t points[3];
    int64_t offset[3]; /* where the problem's point 0 lies in a field */
    double spacing[3];
    tl_boundary sides[6];
    tl_side side_order[6]; /* by when they were set */
    bool variable, has_held_points, has_inert_points;
    double most_k, least_c;

    solve_level *levels;
    int level_count;
    solve_regions floating;
    tl_field *table; /* the finest level's, which also holds the inflow of variable coefficients */
    tl_field *u, *u_whole, *f_whole;
    tl_field *next;       /* of jacobi and pt */
    tl_field *direction;  /* of cg */
    tl_field *sources[2]; /* a row for a number, and a whole array, indexed by f_is_array */
    int f_is_array;
    double f_number;
    solve_scalar_list scalars;

    solve_field_list owned, views;
    size_t first_work_field, first_passing_view;

    tl_loop *loops[2]; /* indexed by f_is_array */
    _Atomic(tl_loop *) running;
    atomic_bool cancelled;
    bool has_rhs, bad_rhs, bad_guess, spent, solved_to_constant;
    double setup_seconds;
    tl_sample *history;
    size_t history_count;

    tl_status status; /* the first failure of the public call in progress */
    char message[512];
};

#define SCALAR(name) (solver->scalars.named.name)

/* problem.c: these fill in the solver from the caller's structs. */
void tl_solve_take_problem(tl_solver *solver, const tl_problem *problem);
void tl_solve_take_options(tl_solver *solver, const tl_solve_options *options);
/* Beyond a side's outermost points; negative if the side is fixed or periodic, infinite if nothing passes. */
double tl_solve_side_resistance(const tl_solver *solver, tl_side side);
/* The conductance through a side, for a constant k. */
double tl_solve_side_face(const tl_solver *solver, tl_side side, double k);
double tl_solve_side_inflow(const tl_solver *solver, tl_side side);

/* memory.c: refuses what cannot fit. */
void tl_solve_check_memory(tl_solver *solver, bool f_is_array);

/* values.c: a number or an array from the caller, checked and put into a field. */
void tl_solve_check_number(tl_solver *solver, const char *name, double number, double least);
void tl_solve_load(tl_solver *solver, const char *name, tl_field *whole, const void *array, double least);
void tl_solve_take_rhs(tl_solver *solver, tl_values f);
void tl_solve_make_source_array(tl_solver *solver);
size_t tl_solve_point_count(const tl_solver *solver);

typedef struct solve_point_name {
    char text[80];
} solve_point_name;

solve_point_name tl_solve_name_point(const tl_solver *solver, const int64_t point[3]);

/* discretise.c, table.c, coarsen.c: the operators. */
void tl_solve_discretise(tl_solver *solver, const tl_problem *problem);
void tl_solve_make_table(tl_solver *solver);
void tl_solve_coarsen_tables(tl_solver *solver);
void tl_solve_coarsen_fields(tl_solver *solver);

/* spectrum.c: an estimate of the least eigenvalue, 0 aside, of A scaled by its diagonal. */
double tl_solve_least_eigenvalue(const tl_solver *solver);

/* multigrid.c */
void tl_solve_plan_levels(tl_solver *solver);
void tl_solve_prepare_levels(tl_solver *solver);
void tl_solve_add_cycle(tl_solver *solver, tl_loop *loop);

/* regions.c: `roles` is dense over the points from 1 to count, or NULL if they are all one region. */
void tl_solve_find_floating(tl_solver *solver, const uint8_t *roles);

/* floating.c: each adds nothing if no region floats. */
void tl_solve_add_keep_means(tl_solver *solver, tl_loop *loop);
void tl_solve_add_restore_means(tl_solver *solver, tl_loop *loop);
void tl_solve_add_flatten(tl_solver *solver, tl_loop *loop);
void tl_solve_add_remove_means(tl_solver *solver, tl_loop *loop, tl_field *field, bool with_inflow);
void tl_solve_balance_sources(tl_solver *solver);

/* stopping.c */
void tl_solve_describe(tl_solver *solver, tl_loop *loop, bool allow_failure);
/* What the residual's norm is divided by. It needs the first r . r. */
void tl_solve_add_divisor(tl_solver *solver, tl_loop *entry);
/* For a method with no residual of its own: the check on entry, any later one, and those wherever they are
 * due. */
void tl_solve_add_first_check(tl_solver *solver, tl_loop *entry);
void tl_solve_add_check(tl_solver *solver, tl_loop *loop);
void tl_solve_add_checks(tl_solver *solver, tl_loop *loop);

/* solver.c */
void tl_solve_destroy_loops(tl_solver *solver);

#endif
