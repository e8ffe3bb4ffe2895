/* Scalar arithmetic, and the decisions to stop.
 *
 * A loop that stops by the residual runs until value <= target. The target is 0 until a judge has seen the
 * true residual pass or stall, and then above every value. So `value` stays an honest figure for progress and
 * history. */
#ifndef SOLVE_STEPS_VERDICTS_H
#define SOLVE_STEPS_VERDICTS_H

#include "grid.h"

#include <float.h>

#define ROUNDING (sizeof(real) == sizeof(float) ? (double)FLT_EPSILON : DBL_EPSILON)

/* top / bottom, or 0 where there is nothing to divide by. */
TL_STEP(NAMED(ratio), TL_SCALAR(top), TL_SCALAR(bottom), TL_SCALAR_UPDATE(quotient))
{
    *quotient = bottom <= 0 ? 0 : top / bottom;
}

TL_STEP(NAMED(step_length), TL_SCALAR(rz), TL_SCALAR(pq), TL_SCALAR_UPDATE(alpha), TL_SCALAR_UPDATE(last_rz))
{
    *alpha = pq <= 0 ? 0 : rz / pq;
    *last_rz = rz;
}

TL_STEP(NAMED(larger), TL_SCALAR(part), TL_VALUE(int, first), TL_SCALAR_UPDATE(largest))
{
    *largest = first ? part : tl_max(part, *largest);
}

/* `flat` is the squared residual of the best constant, and `zero` that of u = 0. */
TL_STEP(NAMED(begin), TL_SCALAR(flat), TL_SCALAR(zero), TL_SCALAR(rr), TL_SCALAR_UPDATE(divisor),
        TL_SCALAR_UPDATE(is_constant), TL_SCALAR_UPDATE(best))
{
    *is_constant = flat <= (16 * ROUNDING) * (16 * ROUNDING) * zero;
    *divisor = *is_constant != 0 ? rr : flat;
    *best = DBL_MAX;
}

#define VERDICT                                                                              \
    TL_SCALAR(rr), TL_SCALAR(divisor), TL_VALUE(double, tolerance), TL_SCALAR_UPDATE(value), \
        TL_SCALAR_UPDATE(target), TL_SCALAR_UPDATE(stalled), TL_SCALAR_UPDATE(best)

TL_FUNCTION double relative(double rr, double divisor)
{
    return rr == 0 ? 0 : sqrt(rr) / sqrt(divisor);
}

/* Sweeps may lose ground for a long while, so they have stalled only if the residual is near what rounding
 * leaves, and neither the last quarter of the checks nor `patience` more set a record. */
TL_STEP(NAMED(judge_sweeps), VERDICT, TL_SCALAR(size), TL_VALUE(double, patience), TL_SCALAR_UPDATE(checks),
        TL_SCALAR_UPDATE(best_check))
{
    *value = relative(rr, divisor);
    *checks = *best == DBL_MAX ? 0 : *checks + 1;
    if (*value < *best) {
        *best = *value;
        *best_check = *checks;
    }
    const int near_rounding = rr <= (1024 * ROUNDING) * (1024 * ROUNDING) * size;
    *stalled = *value > tolerance && near_rounding && *checks - *best_check >= patience + *checks / 4;
    *target = *value <= tolerance || *stalled != 0 ? DBL_MAX : 0;
}

/* CG's own residual drifts from the true one, so it only says when to compute that: at a check that finds it
 * below the aim or the method broken down, and after the last iteration. */
TL_STEP(NAMED(judge_estimate), TL_SCALAR(rr), TL_SCALAR(divisor), TL_SCALAR(aim), TL_SCALAR(alpha),
        TL_ITERATION(iteration), TL_VALUE(int64_t, check_every), TL_VALUE(int64_t, max_iterations),
        TL_SCALAR_UPDATE(value), TL_SCALAR_UPDATE(verify))
{
    *value = relative(rr, divisor);
    const int checked = (iteration + 1) % check_every == 0;
    *verify = (checked && (*value <= aim || alpha == 0)) || iteration + 1 == max_iterations;
}

/* On the true residual. If it does not pass, CG starts again from it and aims to gain a factor of 8; it has
 * stalled if that gains less than 2. */
TL_STEP(NAMED(judge_restart), VERDICT, TL_SCALAR_UPDATE(aim), TL_SCALAR_UPDATE(last_rz), TL_SCALAR(alpha))
{
    const int first = *best == DBL_MAX;
    const int fair_try = !first && (*value <= *aim || alpha == 0);
    *value = relative(rr, divisor);
    *stalled = fair_try && *value > tolerance && *value > *best / 2;
    *target = *value <= tolerance || *stalled != 0 ? DBL_MAX : 0;
    *aim = first ? tl_max(tolerance, ROUNDING * *value) : *value / 8;
    *best = first ? DBL_MAX / 2 : *value;
    *last_rz = 0;
}

#endif
