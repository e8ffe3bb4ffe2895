/* Scalar arithmetic, and the decisions to stop.
 *
 * A loop that stops by the residual runs until value <= target. The target is 0 until a judge has seen the
 * true residual pass or stall, and then above every value. So `value` stays an honest figure for progress and
 * history.
 *
 * The `goal` is the residual that bounds the error. It is below the tolerance where k spans many decades. */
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

/* The unit lies midway between the largest residual of u = 0 and that of the guess. */
TL_STEP(NAMED(choose_unit), TL_SCALAR(of_zero), TL_SCALAR(of_guess), TL_SCALAR_UPDATE(unit))
{
    const double size = of_zero > 0 && of_guess > 0 ? sqrt(of_zero) * sqrt(of_guess) : of_zero + of_guess;
    *unit = 1;
    for (int turn = 0; turn < 31 && size > 0 && size <= DBL_MAX; turn++)
        *unit *= size * *unit > 0x1p32 ? 0x1p-32 : size * *unit < 0x1p-32 ? 0x1p32 : 1;
}

/* `flat` is the squared residual of the best constant, and `zero` that of u = 0. */
TL_STEP(NAMED(begin), TL_SCALAR(flat), TL_SCALAR(zero), TL_SCALAR(rr), TL_SCALAR_UPDATE(divisor),
        TL_SCALAR_UPDATE(is_constant), TL_SCALAR_UPDATE(best))
{
    *is_constant = flat <= (16 * ROUNDING) * (16 * ROUNDING) * zero;
    *divisor = *is_constant != 0 ? rr : flat;
    *best = DBL_MAX;
}

/* Values of `stalled`, which is 0 otherwise. */
enum { STALLED_NEAR = 1, STALLED_ANYWHERE = 2 };

#define VERDICT                                                                             \
    TL_SCALAR(rr), TL_SCALAR(divisor), TL_VALUE(double, tolerance), TL_VALUE(double, goal), \
        TL_SCALAR_UPDATE(value), TL_SCALAR_UPDATE(target), TL_SCALAR_UPDATE(stalled), TL_SCALAR_UPDATE(best)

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
    const int stuck = *value > goal && near_rounding && *checks - *best_check >= patience + *checks / 4;
    *stalled = !stuck ? 0 : (goal < tolerance) && (*value > 100 * goal) ? STALLED_ANYWHERE : STALLED_NEAR;
    *target = *value <= goal || *stalled != 0 ? DBL_MAX : 0;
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
 * stalled if that gains less than 2.
 *
 * The rounding of u alone can keep the true residual above the goal, and does no harm. CG's own residual is
 * free of that, and drifts only by the rounding of the one that it started from. So the error is bounded too
 * if CG has gone down to the goal from a true residual that was small already. */
TL_STEP(NAMED(judge_restart), VERDICT, TL_SCALAR_UPDATE(aim), TL_SCALAR_UPDATE(last_rz), TL_SCALAR(alpha))
{
    const int first = *best == DBL_MAX, deep = goal < tolerance;
    const int fair_try = !first && (*value <= *aim || alpha == 0);
    const int bounded = !deep || (!first && *value <= goal && 1024 * ROUNDING * *best <= goal);
    *value = relative(rr, divisor);
    const int passes = *value <= goal || (*value <= tolerance && bounded);
    *stalled = passes || !fair_try || !(*value > *best / 2) ? 0 : bounded ? STALLED_NEAR : STALLED_ANYWHERE;
    *target = passes || *stalled != 0 ? DBL_MAX : 0;
    *aim = first ? tl_max(goal, ROUNDING * *value) : deep ? tl_min(goal, *value / 8) : *value / 8;
    *best = first ? DBL_MAX / 2 : *value;
    *last_rz = 0;
}

#endif
