/* Every step, for the `real` and PRECISION that the including file chose. All that a run uses is one module,
 * so that it fuses and suits the persistent engine. */
#ifndef SOLVE_STEPS_MODULES_H
#define SOLVE_STEPS_MODULES_H

/* clang-format off */
#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS (TL_PLAIN_LOOP | TL_REDUCING_LOOP)
#include "uniform.h"
#include "vectors.h"
#include "transfer.h"

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS 0
#include "balance.h"
#include "coarsen.h"
#include "discretise.h"
#include "floating.h"
#include "verdicts.h"
/* clang-format on */

#define FORM constant_2d
#define AXES 2
#define VARIABLE 0
#include "stencil.h"

#define FORM constant_3d
#define AXES 3
#define VARIABLE 0
#include "stencil.h"

#define FORM variable_2d
#define AXES 2
#define VARIABLE 1
#include "stencil.h"

#define FORM variable_3d
#define AXES 3
#define VARIABLE 1
#include "stencil.h"

#define STENCIL_STEPS apply, defect, scale, smooth, sweep, overrelax, residual, compare
#define EACH_FORM(unused, step) \
    step##_constant_2d, step##_constant_3d, step##_variable_2d, step##_variable_3d,
#define UNIFORM_STEPS average, average_source, apply_uniform
#define SINGLE_FORM_STEPS                                                                                  \
    restrict_constant, restrict_variable, interpolate_constant, interpolate_variable, copy, fill, mask,    \
        gather_source, dot, direct, advance, stride, sum_runs, sum_ranges, shift_runs, ratio, step_length, \
        larger, choose_unit, begin, judge_sweeps, judge_estimate, judge_restart
#define ITERATION_STEPS                                                                               \
    TL_EACH(EACH_FORM, , STENCIL_STEPS)                                                               \
    average_2d, average_3d, average_source_2d, average_source_3d, apply_uniform_2d, apply_uniform_3d, \
        SINGLE_FORM_STEPS
#define PREPARATION_STEPS                                                                                    \
    inspect, find_lost_source, survey, classify, connect, find_roles, find_links, weigh, coarsen, side_flow, \
        inner_flow

#define THEN_NAMED(unused, step) , NAMED(step)
#define MODULE_OF(...) TL_MODULE(__VA_ARGS__)
MODULE_OF(NAMED(iterate) TL_EACH(THEN_NAMED, , ITERATION_STEPS));
MODULE_OF(NAMED(prepare) TL_EACH(THEN_NAMED, , PREPARATION_STEPS));

#endif
