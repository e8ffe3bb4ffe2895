#include "report.h"

#include "commands.h"
#include "files/format.h"
#include "files/json.h"

#include <inttypes.h>
#include <math.h>

static const double WORRYING_IMBALANCE = 1e-3;

static const char *describe_reason(tl_solve_reason reason)
{
    switch (reason) {
    case TL_SOLVE_CONVERGED:
        return "converged";
    case TL_SOLVE_PRECISION_LIMIT:
        return "converged as far as rounding allows";
    case TL_SOLVE_STAGNATED:
        return "not converged: rounding allows no further progress";
    case TL_SOLVE_MAX_ITERATIONS:
        return "not converged: reached --max-iterations";
    case TL_SOLVE_TIMED_OUT:
        return "not converged: reached --time-limit";
    case TL_SOLVE_NON_FINITE:
        return "not converged: the values are no longer finite";
    case TL_SOLVE_CANCELLED:
        return "interrupted";
    default:
        return tl_solve_reason_name(reason);
    }
}

static int exit_status(tl_solve_reason reason)
{
    if (reason == TL_SOLVE_CONVERGED || reason == TL_SOLVE_PRECISION_LIMIT)
        return STATUS_DONE;
    return reason == TL_SOLVE_CANCELLED ? STATUS_INTERRUPTED : STATUS_NOT_CONVERGED;
}

static const char *precision_name(const job *work)
{
    return work->options.precision == TL_F32 ? "f32" : "f64";
}

/* Its axis is -1 unless the solve is done and two opposite sides drive the flow. */
static tl_transport transport_of(const job *work, const tl_solve_result *result)
{
    tl_transport transport = {.size = sizeof transport};
    if (exit_status(result->reason) != STATUS_DONE || tl_solver_transport(work->solver, &transport) != TL_OK)
        transport.axis = -1;
    return transport;
}

static const char *const AXES[] = {"x", "y", "z"};

static void write_transport(json_writer *json, tl_transport transport)
{
    if (transport.axis < 0)
        return;
    json_begin_object(json, "transport");
    json_string(json, "axis", AXES[transport.axis]);
    json_boolean(json, "percolates", transport.percolates);
    json_number(json, "effective_k", transport.effective_k);
    json_number(json, "conducting_fraction", transport.conducting_fraction);
    json_number(json, "tortuosity", transport.tortuosity);
    json_end_object(json);
}

static void print_transport(tl_transport transport)
{
    if (transport.axis < 0)
        return;
    const char *axis = AXES[transport.axis];
    if (transport.percolates)
        printf("along %s     effective k %.6g, tortuosity %.6g", axis, transport.effective_k,
               transport.tortuosity);
    else
        printf("along %s     no path joins %s0 and %s1, so nothing flows", axis, axis, axis);
    printf("; conducting fraction %.6g\n", transport.conducting_fraction);
}

static void print_json(const job *work, const tl_solve_result *result, const tl_balance *balance)
{
    const array *shape = &work->inputs.shape;
    json_writer json = json_start(stdout);
    json_string(&json, "engine", tl_engine_name(result->engine));
    json_string(&json, "method", tl_method_name(work->options.method));
    json_string(&json, "precision", precision_name(work));
    json_begin_array(&json, "size");
    for (int axis = 0; axis < shape->rank; axis++)
        json_integer(&json, NULL, (int64_t)shape->size[axis]);
    json_end_array(&json);
    json_string(&json, "reason", tl_solve_reason_name(result->reason));
    json_integer(&json, "iterations", result->iterations);
    json_number(&json, "value", result->value);
    json_number(&json, "tolerance", fmax(work->options.tolerance, 0));
    json_number(&json, "seconds", result->setup_seconds + result->seconds);
    json_number(&json, "setup_seconds", result->setup_seconds);
    json_boolean(&json, "compiled", result->compiled);
    json_number(&json, "compile_seconds", result->compile_seconds);
    json_string(&json, "compile_note", result->compile_note);
    json_integer(&json, "host_launches", result->host_launches);
    json_integer(&json, "device_launches", result->device_launches);
    json_begin_object(&json, "flux");
    for (int side = 0; side < 2 * shape->rank; side++)
        json_number(&json, tl_side_name((tl_side)side), balance->flux[side]);
    json_number(&json, "fixed", balance->fixed_flux);
    json_end_object(&json);
    json_number(&json, "imbalance", balance->imbalance);
    json_number(&json, "contrast", result->contrast);
    write_transport(&json, transport_of(work, result));
    if (work->failures[0])
        json_string(&json, "error", work->failures);
    json_finish(&json);
}

static void print_summary(const job *work, const tl_solve_result *result, const tl_balance *balance)
{
    const array *shape = &work->inputs.shape;
    const request *wanted = &work->wanted;
    printf("problem     %s points, %s, %s\n", format_shape(shape->rank, shape->size).text,
           tl_method_name(work->options.method), precision_name(work));
    printf("engine      %s", tl_engine_name(result->engine));
    if (work->place.engine == TL_ENGINE_CPU)
        printf(", %d thread%s", work->place.threads, work->place.threads == 1 ? "" : "s");
    if (work->place.on_gpu)
        printf(", launches: %" PRId64 " from the host, %" PRId64 " on the device", result->host_launches,
               result->device_launches);
    if (wanted->context.engine == TL_ENGINE_AUTO || wanted->context.engine == TL_ENGINE_FASTEST)
        printf(" (%s)", result->why);
    if (result->compile_seconds > 0)
        printf("\ncompiled    %s, after %.2g s: %s", result->compiled ? "yes" : "no", result->compile_seconds,
               result->compile_note);
    printf("\nresult      %s\n", describe_reason(result->reason));
    printf("iterations  %" PRId64 " in %.3g s, set-up included\n", result->iterations,
           result->setup_seconds + result->seconds);
    printf("%-11s %.4g (tolerance %g)\n", criterion_name(work), result->value,
           fmax(work->options.tolerance, 0));
    fputs("flux in    ", stdout);
    for (int side = 0; side < 2 * shape->rank; side++)
        printf("%s %s %.6g", side ? "," : "", tl_side_name((tl_side)side), balance->flux[side]);
    if (wanted->inputs[INPUT_FIXED].path)
        printf(", fixed %.6g", balance->fixed_flux);
    printf("\nimbalance   %.2g\n", balance->imbalance);
    print_transport(transport_of(work, result));
    for (size_t i = 0; i < work->written_count; i++)
        printf("wrote       %s\n", work->written[i]);
}

/* The imbalance falls roughly in step with the value, so aim at a tenth of what would be warned about. No
 * tolerance helps once rounding has stopped the solve, nor one below what rounding leaves. */
static void advise(const job *work, const tl_solve_result *result, double imbalance)
{
    const bool single = work->options.precision == TL_F32;
    const double tolerance = pow(10, floor(log10(result->value * WORRYING_IMBALANCE / 10 / imbalance)));
    const bool rounded = result->reason == TL_SOLVE_PRECISION_LIMIT || result->reason == TL_SOLVE_STAGNATED;
    const bool own_rule = work->wanted.solver.tolerance != 0 || work->wanted.solver.residual_only;
    if (!rounded && result->reason != TL_SOLVE_CONVERGED)
        fputs("let it converge", stderr);
    else if (own_rule && (result->error_may_be_large || !rounded) &&
             (result->contrast > 1e3 || tolerance < 1e-12))
        fprintf(stderr, "leave out --stop and --tol%s", single ? ", and use --precision f64" : "");
    else if (single && (rounded || tolerance < 1e-6))
        fputs("use --precision f64", stderr);
    else if (!rounded && tolerance >= 1e-12)
        fprintf(stderr, "converge to --tol %g", tolerance);
    else if (work->options.method != TL_METHOD_MGCG)
        fputs("use --method mgcg", stderr);
    else
        fputs("no option helps: either next to nothing flows, or rounding hides it", stderr);
}

static void warn(const job *work, const tl_solve_result *result, double imbalance)
{
    fflush(stdout);
    if (imbalance > WORRYING_IMBALANCE)
        fprintf(stderr, "tailloop: warning: the imbalance is %.2g, so the fluxes may be wrong; ", imbalance);
    else
        fprintf(stderr, "tailloop: warning: at a contrast of %.2g this residual may hide a large error; ",
                result->contrast);
    advise(work, result, imbalance);
    fputc('\n', stderr);
}

int report(const job *work, const tl_solve_result *result, const tl_balance *balance, bool json)
{
    if (json)
        print_json(work, result, balance);
    else
        print_summary(work, result, balance);
    if ((balance->imbalance > WORRYING_IMBALANCE || result->error_may_be_large) && isfinite(result->value) &&
        result->reason != TL_SOLVE_CANCELLED)
        warn(work, result, balance->imbalance);
    return exit_status(result->reason);
}
