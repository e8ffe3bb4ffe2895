/* Red-black successive over-relaxation:  u += omega (f - A u) / diagonal, over one colour and then the other.
 */
#include "build.h"

/* Young's formula, from the spectral radius of Jacobi. */
static void prepare(tl_solver *solver)
{
    const double least = tl_solve_least_eigenvalue(solver);
    if (solver->options.omega == 0)
        solver->options.omega = 2 / (1 + sqrt(least * (2 - least)));
}

/* An odd periodic axis puts two points of one colour side by side across its seam, so its last layer goes on
 * its own. Bit a of `piece` picks that layer of axis a. Returns false if there is no such piece. */
static bool find_piece(const solve_grid *grid, unsigned piece, tl_box *box)
{
    *box = tl_solve_inside(grid);
    for (int axis = 0; axis < 3; axis++) {
        const bool split = grid->periodic[axis] && grid->count[axis] % 2 == 1 && grid->count[axis] > 1;
        const bool last_layer = piece >> axis & 1;
        if (last_layer && !split)
            return false;
        if (last_layer)
            box->begin[axis] = box->end[axis] - 1;
        else if (split)
            box->end[axis]--;
    }
    return true;
}

static void iterate(tl_solver *solver, tl_loop *entry, tl_loop *loop)
{
    const solve_level *level = solver->levels;
    const int64_t shift = solver->offset[0] + solver->offset[1] + solver->offset[2];
    tl_solve_add_first_check(solver, entry);

    for (int parity = 0; parity < 2; parity++) {
        const tl_colour colour = (parity + shift) % 2 == 0 ? TL_RED : TL_BLACK;
        tl_box box;
        for (unsigned piece = 0; piece < 8; piece++) {
            if (!find_piece(&level->grid, piece, &box))
                continue;
            tl_solve_add_wrap(solver, loop, &level->grid, solver->u);
            ADD_STENCIL(loop, level, overrelax, tl_box_colour(box, colour), SOURCES, .u = solver->u,
                        .same = solver->u, .omega = solver->options.omega, .change = SCALAR(part_of_change));
            if (solver->options.stop == TL_BY_CHANGE)
                ADD(loop, larger, TL_ONE_POINT, .part = SCALAR(part_of_change),
                    .first = parity == 0 && piece == 0, .largest = SCALAR(change));
        }
    }
    tl_solve_add_checks(solver, loop);
}

const solve_method tl_solve_sor = {.work_fields = 0, .prepare = prepare, .iterate = iterate};
