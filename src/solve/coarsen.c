#include "coarsen.h"

#include "fields.h"
#include "sides.h"

static tl_field *finest_links(solve_system *system)
{
    const solve_operator *a = &system->a;
    const tl_box inside = tl_solve_inside(&a->grid);
    tl_field *links = tl_solve_grid_field(system, &a->grid, a->grid.axes);
    if (!links)
        return NULL;
    tl_loop *once = tl_solve_once(system);
    for (int axis = 0; axis < a->grid.axes; axis++) {
        /* With no held points, only the layers at the ends have links: a face to an inert point is 0. */
        const find_links_arguments arguments = {
            .faces = a->faces, .sink = a->sink, .axis = axis, .links = links};
        const tl_box low = tl_solve_layer(inside, axis, 1),
                     high = tl_solve_layer(inside, axis, a->grid.count[axis]);
        tl_loop_add_step(once, system->steps->find_links, system->has_held_points ? inside : low, &arguments);
        tl_loop_add_step(once, system->steps->find_links, high, &arguments);
    }
    return tl_solve_run_once(once, 0, NULL, NULL) && tl_solve_wrap_all(system, &a->grid, links) ? links
                                                                                                : NULL;
}

static bool weigh(solve_system *system, solve_level *level, bool finest, tl_field *links)
{
    const solve_operator *a = &level->a;
    const solve_grid *grid = &level[1].a.grid;
    level->weights = tl_solve_field(system, TL_F32, tl_solve_shape(grid, 2));
    if (!level->weights)
        return false;
    tl_box odd_points = tl_solve_inside(grid);
    odd_points.end[level->axis] = 1 + a->grid.count[level->axis] / 2;
    tl_loop *once = tl_solve_once(system);
    tl_loop_add_step(once, system->steps->weigh, odd_points,
                     &(weigh_arguments){.faces = a->faces,
                                        .sink = a->sink,
                                        .links = links,
                                        .grid = a->grid,
                                        .axis = level->axis,
                                        .finest = finest,
                                        .weights = level->weights});
    return tl_solve_run_once(once, 0, NULL, NULL) && tl_solve_wrap_all(system, grid, level->weights);
}

/* Makes the operator of the level after this one, and returns its links. */
static tl_field *coarsen(solve_system *system, solve_level *level, bool finest, tl_field *links)
{
    const solve_operator *a = &level->a;
    solve_operator *coarse = &level[1].a;
    const solve_grid *grid = &coarse->grid;
    coarse->faces = tl_solve_grid_field(system, grid, grid->axes);
    coarse->sink = coarse->faces ? tl_solve_grid_field(system, grid, 1) : NULL;
    tl_field *coarse_links = coarse->sink ? tl_solve_grid_field(system, grid, grid->axes) : NULL;
    if (!coarse_links)
        return NULL;
    tl_loop *once = tl_solve_once(system);
    tl_loop_add_step(once, system->steps->coarsen, tl_solve_inside(grid),
                     &(coarsen_arguments){.faces = a->faces,
                                          .sink = a->sink,
                                          .links = links,
                                          .grid = a->grid,
                                          .axis = level->axis,
                                          .finest = finest,
                                          .weights = level->weights,
                                          .coarse_faces = coarse->faces,
                                          .coarse_sink = coarse->sink,
                                          .coarse_links = coarse_links});
    const bool made =
        tl_solve_run_once(once, 0, NULL, NULL) && tl_solve_wrap_all(system, grid, coarse->faces) &&
        tl_solve_wrap_all(system, grid, coarse->sink) && tl_solve_wrap_all(system, grid, coarse_links);
    return made ? coarse_links : NULL;
}

bool tl_solve_coarsen_fields(solve_system *system, solve_level *levels)
{
    tl_field *links = finest_links(system);
    for (solve_level *level = levels; links && level->axis != NO_AXIS; level++) {
        const bool finest = level == levels;
        tl_field *coarse_links =
            weigh(system, level, finest, links) ? coarsen(system, level, finest, links) : NULL;
        tl_field_destroy(links);
        links = coarse_links;
        if (level->sweeps == 0) {
            tl_field_destroy(level->a.faces);
            tl_field_destroy(level->a.sink);
        }
    }
    tl_field_destroy(links);
    return links != NULL;
}
