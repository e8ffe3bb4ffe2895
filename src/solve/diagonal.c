/* The simplest preconditioner:  z = r / diagonal. Constant coefficients gain nothing from it, so there z is
 * r. */
#include "fields.h"
#include "preconditioner.h"

static void apply(tl_loop *loop, const solve_system *system, const solve_preconditioner *self)
{
    const solve_operator *a = &system->a;
    if (self->z != self->r)
        tl_loop_add_step(loop, system->steps->scale, tl_solve_inside(&a->grid),
                         &(scale_arguments){.faces = a->faces,
                                            .sink = a->sink,
                                            .grid = a->grid,
                                            .r = self->r,
                                            .z = self->z,
                                            .zero_parity = NO_PARITY});
}

solve_preconditioner *tl_solve_diagonal(solve_system *system)
{
    tl_field *r = tl_solve_grid_field(system, &system->a.grid, 1);
    tl_field *z = r ? tl_solve_grid_field(system, &system->a.grid, 1) : NULL;
    solve_preconditioner *self = z ? tl_solve_allocate(1, sizeof *self) : NULL;
    if (self)
        *self = (solve_preconditioner){.apply = apply, .r = r, .z = system->variable ? z : r, .spare = z};
    return self;
}
