/* A system's fields, their views and boxes, and the loops that prepare them. */
#ifndef SOLVE_FIELDS_H
#define SOLVE_FIELDS_H

#include "system.h"

/* These belong to the system. A grid's field has ghosts, and a row stands for a number. */
tl_field *tl_solve_field(solve_system *system, tl_type type, tl_shape shape);
tl_field *tl_solve_grid_field(solve_system *system, const solve_grid *grid, int components);
tl_field *tl_solve_row(solve_system *system, tl_type type, double number);
/* Destroys those that were made after the first `kept`. Any of them may also be destroyed earlier. */
void tl_solve_drop_fields(solve_system *system, size_t kept);

tl_shape tl_solve_shape(const solve_grid *grid, int components);
double tl_solve_field_points(const solve_grid *grid);
/* Refuses what cannot fit. */
bool tl_solve_check_memory(const solve_system *system, bool f_is_array);

/* Every `stride`-th layer along an axis, from `origin`, for the items of one loop. */
tl_field *tl_solve_shifted(tl_loop *loop, tl_field *field, int axis, int64_t origin, int64_t stride);
/* The problem's points, as the caller numbers them. */
tl_view tl_solve_whole(const solve_system *system);

tl_box tl_solve_inside(const solve_grid *grid);
tl_box tl_solve_with_ghosts(const solve_grid *grid);
tl_box tl_solve_layer(tl_box box, int axis, int64_t index);
tl_box tl_solve_whole_box(const solve_system *system);

/* A loop for the next function, which runs it once, reads `count` of its scalars and destroys it. For the
 * persistent engine, its steps must be of one of the two modules in steps/modules.h. */
tl_loop *tl_solve_once(const solve_system *system);
bool tl_solve_run_once(tl_loop *once, int count, tl_scalar *const *scalars, double *values);

#endif
