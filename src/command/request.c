#include "request.h"

#include "parse.h"

#include <string.h>

enum { HISTORY_SAMPLES = 100000, MOST_THREADS = 1024, MOST_DEVICES = 1024 };
#define MOST_ITERATIONS INT64_C(1000000000000000)

/* The options that give an input come first, in the order of input_kind. */
/* clang-format off */
#define OPTIONS(X) \
    X(K, "--k", "VALUE", "conductivity: a number or an array file (default 1)") \
    X(C, "--c", "VALUE", "the coefficient of u (default 0)") \
    X(RHS, "--rhs", "VALUE", "the source f (default 0)") \
    X(INIT, "--init", "VALUE", "the first guess, and the values of held points (default 0)") \
    X(FIXED, "--fixed", "FILE", "points where this array is not 0 keep their --init value") \
    X(K_MAP, "--k-map", "LO..HI=V,N=V", "turns levels in --k into k; the later wins, the rest become 0") \
    X(SIZE, "--size", "NXxNY[xNZ]", "points per axis, outermost layer included (default: the files')") \
    X(SPACING, "--spacing", "H|HX,HY[,HZ]", "distance between points (default 1)") \
    X(BC, "--bc", "SIDE=KIND", "a boundary; repeatable, and the last wins (default all=fixed)") \
    X(METHOD, "--method", "NAME", "mgcg (default), cg, pt, sor or jacobi") \
    X(OMEGA, "--omega", "W", "of sor, between 0 and 2 (default: estimated)") \
    X(STOP, "--stop", "RULE", "residual (default), or change, which needs --tol") \
    X(TOL, "--tol", "T", "stop at a value of at most T (default 1e-8, or 1e-4 in f32)") \
    X(MAX_ITERATIONS, "--max-iterations", "N", "stop after N iterations (default: see below)") \
    X(CHECK_EVERY, "--check-every", "N", "test the value every N iterations (default: see below)") \
    X(TIME_LIMIT, "--time-limit", "SECONDS", "stop iterating after this long (default: no limit)") \
    X(PRECISION, "--precision", "TYPE", "f64 (default) or f32") \
    X(ENGINE, "--engine", "NAME", "auto (default), cdp, graph, persistent, host, cpu or serial") \
    X(DEVICE, "--device", "N", "which GPU (default 0)") \
    X(THREADS, "--threads", "N", "of the cpu engine (default: all cores)") \
    X(NO_FUSION, "--no-fusion", "", "one launch for each step") \
    X(OUT, "--out", "FILE", "the solution as .npy, .csv, .vti or .png; repeatable") \
    X(HISTORY, "--history", "FILE", "value against iteration as .csv or .png") \
    X(DOT, "--dot", "", "of plan: print Graphviz") \
    X(JSON, "--json", "", "print one JSON object and nothing else")
/* clang-format on */

#define OPTION_ENUMERATOR(id, name, value, help) OPTION_##id,
#define OPTION_ENTRY(id, name, value, help) {name, value, help},

typedef enum { OPTIONS(OPTION_ENUMERATOR) } option;

static const struct {
    const char *name;
    const char *value;
    const char *help;
} TABLE[] = {OPTIONS(OPTION_ENTRY)};

void request_print_options(FILE *stream)
{
    for (size_t i = 0; i < COUNT_OF(TABLE); i++)
        fprintf(stream, "  %s %-*s %s\n", TABLE[i].name, 22 - (int)strlen(TABLE[i].name), TABLE[i].value,
                TABLE[i].help);
}

static bool set_choice(option which, const char *text, request *result, failure *error)
{
    static const char *const methods[] = {TL_METHODS(NAME_BY_NUMBER)};
    static const char *const criteria[] = {TL_CRITERIA(NAME_BY_NUMBER)};
    static const char *const engines[] = {TL_ENGINES(NAME_BY_NUMBER)};
    static const char *const precisions[] = {"f64", "f32"};
    int index = 0;
    bool known;
    if (which == OPTION_METHOD) {
        known = parse_choice(text, methods, COUNT_OF(methods), &index, error);
        result->solver.method = (tl_method)index;
    } else if (which == OPTION_STOP) {
        known = parse_choice(text, criteria, TL_BY_CHANGE + 1, &index, error);
        result->solver.stop = (tl_criterion)index;
    } else if (which == OPTION_ENGINE) {
        known = parse_choice(text, engines, COUNT_OF(engines), &index, error);
        result->context.engine = (tl_engine)index;
    } else {
        known = parse_choice(text, precisions, COUNT_OF(precisions), &index, error);
        result->solver.precision = index ? TL_F32 : TL_F64;
    }
    return known;
}

static bool set_int(const char *text, int least, int most, int *value, failure *error)
{
    int64_t whole = 0;
    bool valid = parse_whole(text, least, most, &whole, error);
    *value = (int)whole;
    return valid;
}

static bool require(bool condition, const char *complaint, failure *error)
{
    return condition || fail(error, FAILURE_INPUT, "%s", complaint);
}

/* The library takes 0 for the default, so a tolerance or a cap of 0 has its own spelling. */
static bool set_number(option which, const char *text, tl_solve_options *solver, failure *error)
{
    double number = 0;
    if (which == OPTION_CHECK_EVERY)
        return parse_whole(text, 1, MOST_ITERATIONS, &solver->check_every, error);
    if (which == OPTION_MAX_ITERATIONS) {
        bool valid = parse_whole(text, 0, MOST_ITERATIONS, &solver->max_iterations, error);
        solver->max_iterations = solver->max_iterations ? solver->max_iterations : TL_NO_ITERATIONS;
        return valid;
    }
    if (!parse_finite(text, &number, error))
        return false;
    if (which == OPTION_TOL) {
        solver->tolerance = number > 0 ? number : TL_ZERO_TOLERANCE;
        return require(number >= 0, "a tolerance cannot be negative", error);
    }
    if (which == OPTION_OMEGA) {
        solver->omega = number;
        return require(number > 0 && number < 2, "sor converges only for omega between 0 and 2", error);
    }
    solver->time_limit = number;
    return require(number > 0, "the limit must be above 0 seconds", error);
}

static bool set_option(option which, const char *text, request *result, failure *error)
{
    switch (which) {
    case OPTION_K:
    case OPTION_C:
    case OPTION_RHS:
    case OPTION_INIT:
        result->inputs[which] = parse_input(text);
        break;
    case OPTION_FIXED:
        result->inputs[INPUT_FIXED].path = text;
        break;
    case OPTION_K_MAP:
        return parse_levels(text, result, error);
    case OPTION_SIZE:
        return parse_size(text, result, error);
    case OPTION_SPACING:
        return parse_spacing(text, result, error);
    case OPTION_BC:
        return parse_boundary(text, result, error);
    case OPTION_METHOD:
    case OPTION_STOP:
    case OPTION_PRECISION:
    case OPTION_ENGINE:
        return set_choice(which, text, result, error);
    case OPTION_OMEGA:
    case OPTION_TOL:
    case OPTION_MAX_ITERATIONS:
    case OPTION_CHECK_EVERY:
    case OPTION_TIME_LIMIT:
        return set_number(which, text, &result->solver, error);
    case OPTION_DEVICE:
        return set_int(text, 0, MOST_DEVICES, &result->context.device, error);
    case OPTION_THREADS:
        return set_int(text, 1, MOST_THREADS, &result->context.threads, error);
    case OPTION_OUT:
        if (result->output_count == MOST_OUTPUTS)
            return fail(error, FAILURE_INPUT, "the limit is %d outputs", MOST_OUTPUTS);
        result->outputs[result->output_count++] = text;
        break;
    case OPTION_HISTORY:
        if (result->history)
            return fail(error, FAILURE_INPUT, "a solve writes one history file");
        result->history = text;
        result->solver.history = HISTORY_SAMPLES;
        break;
    case OPTION_NO_FUSION:
        result->context.no_fusion = true;
        break;
    case OPTION_DOT:
        result->dot = true;
        break;
    case OPTION_JSON: /* main has seen it, so that errors before it are JSON too. */
        break;
    }
    return true;
}

static bool find_option(const char *command, const char *word, option *found, failure *error)
{
    size_t length = strcspn(word, "=");
    const char *similar = NULL;
    for (size_t i = 0; i < COUNT_OF(TABLE); i++) {
        if (strlen(TABLE[i].name) == length && strncmp(word, TABLE[i].name, length) == 0) {
            *found = (option)i;
            return true;
        }
        if (!similar && strncmp(word, TABLE[i].name, strlen("--abc")) == 0)
            similar = TABLE[i].name;
    }
    if (similar)
        return fail(error, FAILURE_INPUT, "unknown option \"%.100s\"; did you mean %s?", word, similar);
    return fail(error, FAILURE_INPUT, "%s \"%.100s\"; see tailloop %s --help",
                word[0] == '-' ? "unknown option" : "no option comes before", word, command);
}

static bool check_together(const char *command, const request *result, failure *error)
{
    const tl_solve_options *solver = &result->solver;
    return require(solver->stop != TL_BY_CHANGE || solver->tolerance != 0,
                   "--stop change is in the units of u, so it needs --tol", error) &&
           require(solver->omega == 0 || solver->method == TL_METHOD_SOR, "--omega needs --method sor",
                   error) &&
           require(result->level_count == 0 || result->inputs[INPUT_K].path,
                   "--k-map needs an array file as --k", error) &&
           require(!result->dot || strcmp(command, "plan") == 0, "--dot is an option of tailloop plan",
                   error);
}

bool request_parse(int argc, char **argv, request *result, failure *error)
{
    *result = (request){.spacing_count = 1,
                        .spacing = {1},
                        .inputs[INPUT_K].number = 1,
                        .solver = {.size = sizeof result->solver, .precision = TL_F64, .single_use = true}};
    for (int i = 1; i < argc; i++) {
        option which = OPTION_JSON;
        if (!find_option(argv[0], argv[i], &which, error))
            return false;
        const char *name = TABLE[which].name;
        const char *equals = strchr(argv[i], '=');
        const char *text = equals ? equals + 1 : "";
        bool takes_value = TABLE[which].value[0] != '\0';
        if (!takes_value && equals)
            return fail(error, FAILURE_INPUT, "%s takes no value", name);
        if (takes_value && !equals && i + 1 < argc && strncmp(argv[i + 1], "--", 2) != 0)
            text = argv[++i];
        if (takes_value && !*text)
            return fail(error, FAILURE_INPUT, "%s needs a value: %s", name, TABLE[which].value);
        if (!set_option(which, text, result, error)) {
            char place[128];
            snprintf(place, sizeof place, "%s %.100s", name, text);
            return fail_in(error, place);
        }
    }
    return check_together(argv[0], result, error);
}
