/* What building a solver's fields and loops needs. A public call keeps its first failure in the solver, and
 * these do nothing after one, so the code between reads without checks. */
#ifndef SOLVE_BUILD_H
#define SOLVE_BUILD_H

#include "solver.h"

/* Each public call starts with the first and returns the second. */
tl_status tl_solve_enter(tl_solver *solver, const char *function);
tl_status tl_solve_leave(const tl_solver *solver);

void tl_solve_fail(tl_solver *solver, tl_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void tl_solve_note(tl_solver *solver, tl_status status);
void *tl_solve_check(tl_solver *solver, void *handle);

#define FAILED (solver->status != TL_OK)
#define REFUSE(...) tl_solve_fail(solver, TL_ERROR_ARGUMENT, __VA_ARGS__)
#define TRY(call) (FAILED ? (void)0 : tl_solve_note(solver, call))
#define MADE(call) (FAILED ? NULL : tl_solve_check(solver, call))

/* Copies a struct that starts with its size, between the caller's version of it and this one. */
void tl_solve_read_struct(tl_solver *solver, const char *type, void *ours, size_t size, const void *theirs);
void tl_solve_write_struct(void *theirs, const void *ours, size_t size);
void tl_solve_check_struct(tl_solver *solver, const char *type, const void *theirs, size_t least);

void *tl_solve_allocate(tl_solver *solver, size_t count, size_t size);
double tl_solve_clock(void);

/* Fields belong to the solver. `count` is a list's length, and a level's field has ghosts. */
tl_field *tl_solve_field(tl_solver *solver, tl_type type, tl_shape shape);
tl_field *tl_solve_level_field(tl_solver *solver, const solve_grid *grid, int components);
tl_field *tl_solve_row(tl_solver *solver, tl_type type, double number);
tl_shape tl_solve_shape(const solve_grid *grid, int components);
void tl_solve_drop(tl_solver *solver, tl_field *field);
void tl_solve_drop_from(tl_solver *solver, size_t first);

tl_field *tl_solve_view(tl_solver *solver, tl_field *field, tl_view view);
/* Every `stride`-th layer along an axis, from `origin`. */
tl_field *tl_solve_shifted(tl_solver *solver, tl_field *field, int axis, int64_t origin, int64_t stride);
/* The problem's points, as the caller numbers them. */
tl_field *tl_solve_whole(tl_solver *solver, tl_field *field);

tl_box tl_solve_inside(const solve_grid *grid);
tl_box tl_solve_with_ghosts(const solve_grid *grid);
tl_box tl_solve_layer(tl_box box, int axis, int64_t index);
tl_box tl_solve_whole_box(const tl_solver *solver);

/* A loop that runs once and is then destroyed, with the views made meanwhile. */
tl_loop *tl_solve_open(tl_solver *solver);
void tl_solve_close(tl_solver *solver, tl_loop *loop, tl_result *result);
double tl_solve_get(tl_solver *solver, tl_scalar *scalar);

/* Copies the ends of each periodic axis to the ghosts beyond the other. A stencil needs only the first. */
void tl_solve_add_wrap(tl_solver *solver, tl_loop *loop, const solve_grid *grid, tl_field *field);
void tl_solve_wrap_all(tl_solver *solver, const solve_grid *grid, tl_field *field, int components);
/* Sets the ghosts of u that the sides prescribe. */
void tl_solve_add_sides(tl_solver *solver, tl_loop *loop);

/* TL_ADD_STEP for the solver's precision, and for a level's operator in the right form. The variants of a
 * step have the same bindings, so only the double-precision ones are included. */
#define STEP_OF(step, precision) tl_step_solve_##step##_##precision
#define ADD_ONE_OF(loop, step, chosen, box, ...)                              \
    do {                                                                      \
        const struct tl_bindings_solve_##step##_f64 bindings = {__VA_ARGS__}; \
        TRY(tl_loop_add_step(loop, chosen, box, &bindings));                  \
    } while (0)
#define IN_PRECISION(step) (solver->options.precision == TL_F32 ? &STEP_OF(step, f32) : &STEP_OF(step, f64))
#define ADD(loop, step, box, ...) ADD_ONE_OF(loop, step, IN_PRECISION(step), box, __VA_ARGS__)
#define ADD_STENCIL(loop, on, step, box, ...)                                                  \
    ADD_ONE_OF(loop, step##_variable_3d, tl_solve_form(solver, tl_solve_forms_of_##step), box, \
               .faces = (on)->faces, .sink = (on)->sink, .grid = (on)->grid, __VA_ARGS__)
#define SOURCES \
    .f = solver->sources[solver->f_is_array], .f_is_array = solver->f_is_array, .inflow = solver->table

#define ONCE(step, box, ...)                    \
    do {                                        \
        tl_loop *alone = tl_solve_open(solver); \
        ADD(alone, step, box, __VA_ARGS__);     \
        tl_solve_close(solver, alone, NULL);    \
    } while (0)

#define DECLARE_SINGLE(unused, step) extern const tl_step TL_JOIN(TL_JOIN(tl_step_solve_, step), _f32);
TL_EACH(DECLARE_SINGLE, , ITERATION_STEPS)
TL_EACH(DECLARE_SINGLE, , PREPARATION_STEPS)

#define DECLARE_FORMS(unused, step) extern const tl_step *const tl_solve_forms_of_##step[8];
TL_EACH(DECLARE_FORMS, , STENCIL_STEPS)
const tl_step *tl_solve_form(const tl_solver *solver, const tl_step *const forms[8]);

#endif
