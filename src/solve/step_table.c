#include "step_table.h"

/* A steps file of each precision cannot be included in one source file, as both define `real`. */
#define DECLARE(unused, step) TL_DECLARE_STEP(TL_JOIN(TL_JOIN(solve_, step), _f32));
TL_EACH(DECLARE, , ITERATION_STEPS)
TL_EACH(DECLARE, , PREPARATION_STEPS)

#define ENTRY(variant, step) .step = TL_STEP_OF(solve_##step##variant),
#define TABLE(precision, form, axes)                                       \
    {                                                                      \
        TL_EACH(ENTRY, _##form##_##axes##_##precision, STENCIL_STEPS)      \
        TL_EACH(ENTRY, _##axes##_##precision, UNIFORM_STEPS)               \
        TL_EACH(ENTRY, _##precision, SINGLE_FORM_STEPS, PREPARATION_STEPS) \
    }

const solve_steps *tl_solve_choose_steps(tl_type precision, bool variable, int axes)
{
    static const solve_steps tables[2][2][2] = {{{TABLE(f64, constant, 2d), TABLE(f64, constant, 3d)},
                                                 {TABLE(f64, variable, 2d), TABLE(f64, variable, 3d)}},
                                                {{TABLE(f32, constant, 2d), TABLE(f32, constant, 3d)},
                                                 {TABLE(f32, variable, 2d), TABLE(f32, variable, 3d)}}};
    return &tables[precision == TL_F32][variable][axes == 3];
}
