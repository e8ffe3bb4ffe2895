#include "advice.h"

#include <math.h>

static const double WORRYING_IMBALANCE = 1e-3, HIGH_CONTRAST = 1e3, LEAST_TOLERANCE = 1e-12;

typedef struct {
    char text[100];
} remedy;

/* The imbalance falls roughly in step with the value, so aim at a tenth of what would be warned about. No
 * tolerance helps once rounding has stopped the solve, nor one below what rounding leaves. */
static remedy remedy_for(const job *work, const tl_solve_result *result, double imbalance)
{
    const bool single = work->options.precision == TL_F32;
    const double tolerance = pow(10, floor(log10(result->value * WORRYING_IMBALANCE / 10 / imbalance)));
    const bool rounded = result->reason == TL_SOLVE_PRECISION_LIMIT || result->reason == TL_SOLVE_STAGNATED;
    const bool own_rule = work->wanted.solver.tolerance != 0 || work->wanted.solver.residual_only;
    if (!rounded && result->reason != TL_SOLVE_CONVERGED)
        return (remedy){"let it converge"};
    if (own_rule && (result->error_may_be_large || !rounded) &&
        (result->contrast > HIGH_CONTRAST || tolerance < LEAST_TOLERANCE))
        return single ? (remedy){"leave out --stop, --tol and --precision"}
                      : (remedy){"leave out --stop and --tol"};
    if (single && (rounded || tolerance < 1e-6))
        return (remedy){"use --precision f64"};
    if (!rounded && tolerance >= LEAST_TOLERANCE) {
        remedy lower;
        snprintf(lower.text, sizeof lower.text, "converge to --tol %g", tolerance);
        return lower;
    }
    return work->options.method != TL_METHOD_MGCG
               ? (remedy){"use --method mgcg"}
               : (remedy){"no option helps: either next to nothing flows, or rounding hides it"};
}

void advice_give(const job *work, const tl_solve_result *result, double imbalance, notice_list *notices)
{
    if (!isfinite(result->value) || result->reason == TL_SOLVE_CANCELLED)
        return;
    if (imbalance > WORRYING_IMBALANCE)
        notice(notices, NOTICE_WARNING, "the imbalance is %.2g, so the fluxes may be wrong; %s", imbalance,
               remedy_for(work, result, imbalance).text);
    else if (result->error_may_be_large)
        notice(notices, NOTICE_WARNING, "at a contrast of %.2g this residual may hide a large error; %s",
               result->contrast, remedy_for(work, result, imbalance).text);
}
