/* The coarse levels of variable coefficients; steps/coarsen.h has the formulas. */
#include "build.h"

static tl_field *finest_links(tl_solver *solver)
{
    const solve_level *level = solver->levels;
    const solve_grid *grid = &level->grid;
    tl_field *links = tl_solve_level_field(solver, grid, grid->axes);
    tl_loop *once = tl_solve_open(solver);
    for (int axis = 0; axis < grid->axes; axis++) {
        /* With no held points, only the layers at the ends have links: a face to an inert point is 0. */
        const tl_box inside = tl_solve_inside(grid), low = tl_solve_layer(inside, axis, 1);
        ADD(once, find_links, solver->has_held_points ? inside : low, .faces = level->faces,
            .sink = level->sink, .axis = axis, .links = links);
        ADD(once, find_links, tl_solve_layer(inside, axis, grid->count[axis]), .faces = level->faces,
            .sink = level->sink, .axis = axis, .links = links);
    }
    tl_solve_close(solver, once, NULL);
    tl_solve_wrap_all(solver, grid, links, grid->axes);
    return links;
}

/* Makes the level after this one, and returns its links. */
static tl_field *coarsen(tl_solver *solver, solve_level *level, tl_field *links)
{
    solve_level *next = level + 1;
    const solve_grid *grid = &next->grid;
    level->weights = tl_solve_field(solver, TL_F32, tl_solve_shape(grid, 2));
    tl_box odd_points = tl_solve_inside(grid);
    odd_points.end[level->axis] = 1 + level->grid.count[level->axis] / 2;
    ONCE(weigh, odd_points, .faces = level->faces, .sink = level->sink, .links = links, .grid = level->grid,
         .axis = level->axis, .finest = level == solver->levels, .weights = level->weights);
    tl_solve_wrap_all(solver, grid, level->weights, 2);

    next->faces = tl_solve_level_field(solver, grid, grid->axes);
    next->sink = tl_solve_level_field(solver, grid, 1);
    tl_field *next_links = tl_solve_level_field(solver, grid, grid->axes);
    ONCE(coarsen, tl_solve_inside(grid), .faces = level->faces, .sink = level->sink, .links = links,
         .grid = level->grid, .axis = level->axis, .finest = level == solver->levels,
         .weights = level->weights, .coarse_faces = next->faces, .coarse_sink = next->sink,
         .coarse_links = next_links);
    tl_solve_wrap_all(solver, grid, next->faces, grid->axes);
    tl_solve_wrap_all(solver, grid, next->sink, 1);
    tl_solve_wrap_all(solver, grid, next_links, grid->axes);
    return next_links;
}

void tl_solve_coarsen_fields(tl_solver *solver)
{
    tl_field *links = finest_links(solver);
    for (solve_level *level = solver->levels; level->axis != NO_AXIS; level++) {
        tl_field *next_links = coarsen(solver, level, links);
        tl_solve_drop(solver, links);
        links = next_links;
        if (level->sweeps == 0) {
            tl_solve_drop(solver, level->faces);
            tl_solve_drop(solver, level->sink);
            level->faces = level->sink = NULL;
        }
    }
    tl_solve_drop(solver, links);
}
