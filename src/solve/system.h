/* The discrete system A u = f, which every method works on. steps/grid.h explains the layout of its fields.
 */
#ifndef SOLVE_SYSTEM_H
#define SOLVE_SYSTEM_H

#include "calls.h"
#include "step_table.h"

#include <tailloop/solve.h>

enum { NO_PARITY = -1 };

/* A, on the problem's own grid or on a coarser one of multigrid. */
typedef struct solve_operator {
    solve_grid grid;
    tl_field *faces, *sink; /* both are the table if the coefficients are constant */
} solve_operator;

/* The regions that float, as steps/floating.h reads them. */
typedef struct solve_regions {
    int64_t count, group_count, run_count;
    bool beside_anchored; /* some other region does not float */
    tl_field *runs, *first_run, *first_group;
    tl_field *run_sums, *group_sums, *sums;
    tl_field *kept; /* the sums of the guess */
} solve_regions;

typedef struct solve_system {
    tl_solve_options options; /* with the defaults filled in */
    const solve_steps *steps;
    double free_memory;   /* before any field was made */
    double values_needed; /* in all fields but an array for f */

    int64_t points[3];
    int64_t offset[3]; /* where the problem's point 0 lies in a field */
    double spacing[3];
    tl_boundary sides[6];
    tl_side side_order[6]; /* by when they were set */
    bool variable, has_held_points, has_inert_points;
    bool drops_isolated;
    bool blocked[3]; /* no path joins the two sides of an axis */
    double most_k, least_c, most_c, mean_k[3], conducting_fraction;
    double contrast; /* of k, or of c if that is greater */

    solve_operator a;
    solve_regions floating;
    tl_field *table; /* of A, which also holds the inflow of variable coefficients */
    tl_field *u, *u_whole;
    tl_field *f; /* the row that stands for a number, or else the array */
    tl_field *f_row, *f_array, *f_whole;
    int f_is_array;
    double f_number;

    tl_field **fields; /* all that it owns but f_array, oldest first */
    size_t field_count;
} solve_system;

#endif
