/* Numbers and arrays from the caller. Arrays are searched for bad values where they land, by steps, so that
 * one in device memory never visits the host. */
#include "build.h"

#include <inttypes.h>
#include <stdio.h>

static size_t value_size(const tl_solver *solver)
{
    return solver->options.precision == TL_F32 ? sizeof(float) : sizeof(double);
}

size_t tl_solve_point_count(const tl_solver *solver)
{
    return (size_t)(solver->points[0] * solver->points[1] * solver->points[2]);
}

solve_point_name tl_solve_name_point(const tl_solver *solver, const int64_t point[3])
{
    solve_point_name name;
    (void)snprintf(name.text, sizeof name.text,
                   solver->levels->grid.axes == 3 ? "x=%" PRId64 ", y=%" PRId64 ", z=%" PRId64
                                                  : "x=%" PRId64 ", y=%" PRId64,
                   point[0], point[1], point[2]);
    return name;
}

/* Reads the value at the place that a search found, and names the point. */
static double fetch(tl_solver *solver, tl_field *whole, double place, solve_point_name *name)
{
    const int64_t index = (int64_t)place, width = solver->points[0], height = solver->points[1];
    const tl_view point = {.origin = {index % width, index / width % height, index / width / height},
                           .size = {1, 1, 1}};
    *name = tl_solve_name_point(solver, point.origin);
    union {
        double wide;
        float narrow;
    } value = {0};
    TRY(tl_field_download(tl_solve_view(solver, whole, point), &value, value_size(solver)));
    return solver->options.precision == TL_F32 ? value.narrow : value.wide;
}

static const char *demand(double least)
{
    return least == 0 ? "finite and not negative" : "finite";
}

void tl_solve_check_number(tl_solver *solver, const char *name, double number, double least)
{
    if (!(number >= least && isfinite(number)))
        REFUSE("%s is %g: it must be %s", name, number, demand(least));
    if (solver->options.precision == TL_F32 && fabs(number) > FLT_MAX)
        REFUSE("%s is %g, which is too large for f32", name, number);
}

void tl_solve_load(tl_solver *solver, const char *name, tl_field *whole, const void *array, double least)
{
    TRY(tl_field_upload(whole, array, tl_solve_point_count(solver) * value_size(solver)));
    ONCE(inspect, tl_solve_whole_box(solver), .v = whole, .least = least, .width = (double)solver->points[0],
         .height = (double)solver->points[1], .first = SCALAR(temporary[0]));
    const double place = tl_solve_get(solver, SCALAR(temporary[0]));
    if (FAILED || isinf(place))
        return;
    solve_point_name point;
    const double value = fetch(solver, whole, place, &point);
    REFUSE("%s is %g at %s: it must be %s", name, value, point.text, demand(least));
}

static void check_lost_sources(tl_solver *solver)
{
    ONCE(find_lost_source, tl_solve_whole_box(solver), .f = solver->f_whole,
         .sink = tl_solve_whole(solver, solver->levels->sink), .width = (double)solver->points[0],
         .height = (double)solver->points[1], .first = SCALAR(temporary[0]));
    const double place = tl_solve_get(solver, SCALAR(temporary[0]));
    if (FAILED || isinf(place))
        return;
    solve_point_name point;
    const double value = fetch(solver, solver->f_whole, place, &point);
    REFUSE("the problem has no solution: there is a source of %g at %s, where k and c are both 0", value,
           point.text);
}

void tl_solve_make_source_array(tl_solver *solver)
{
    if (!solver->sources[1]) {
        tl_solve_check_memory(solver, true);
        solver->sources[1] = tl_solve_level_field(solver, &solver->levels->grid, 1);
    }
    if (!solver->f_whole)
        solver->f_whole = tl_solve_whole(solver, solver->sources[1]);
}

void tl_solve_take_rhs(tl_solver *solver, tl_values f)
{
    solver->f_is_array = f.array != NULL;
    solver->f_number = f.number;
    if (f.array) {
        tl_solve_make_source_array(solver);
        tl_solve_load(solver, "the right-hand side", solver->f_whole, f.array, -HUGE_VAL);
        if (solver->has_inert_points)
            check_lost_sources(solver);
    } else {
        tl_solve_check_number(solver, "the right-hand side", f.number, -HUGE_VAL);
        TRY(tl_field_fill(solver->sources[0], f.number));
    }
    tl_solve_balance_sources(solver);
    solver->has_rhs = true;
    solver->bad_rhs = FAILED;
}

tl_status tl_solver_set_rhs(tl_solver *solver, tl_values f)
{
    if (tl_solve_enter(solver, __func__) != TL_OK)
        return TL_ERROR_ARGUMENT;
    const double start = tl_solve_clock();
    tl_solve_take_rhs(solver, f);
    solver->setup_seconds += tl_solve_clock() - start;
    return tl_solve_leave(solver);
}

tl_status tl_solver_set_guess(tl_solver *solver, tl_values u)
{
    if (tl_solve_enter(solver, __func__) != TL_OK)
        return TL_ERROR_ARGUMENT;
    const double start = tl_solve_clock();
    if (u.array) {
        tl_solve_load(solver, "the guess", solver->u_whole, u.array, -HUGE_VAL);
    } else {
        tl_solve_check_number(solver, "the guess", u.number, -HUGE_VAL);
        TRY(tl_field_fill(solver->u_whole, u.number));
    }
    solver->bad_guess = FAILED;
    solver->solved_to_constant = false;
    solver->setup_seconds += tl_solve_clock() - start;
    return tl_solve_leave(solver);
}

tl_status tl_solver_get_solution(tl_solver *solver, void *u)
{
    if (tl_solve_enter(solver, __func__) != TL_OK)
        return TL_ERROR_ARGUMENT;
    return tl_field_download(solver->u_whole, u, tl_solve_point_count(solver) * value_size(solver));
}
