/* Steps as plain functions of one point, and the reduction tree of docs/steps.md. */
#include <math.h>
#include <stdint.h>

typedef struct point {
    int64_t x, y, z;
} point;

typedef struct operand {
    char *origin;
    int64_t stride[4];
} operand;

#define TL_FUNCTION static inline
#define TL_STEP(name, ...) static void name(const point here __attribute__((unused)), __VA_ARGS__)
#define TL_MODULE(name, ...) struct name
#define FIELD(type, name) type *name, const int64_t *name##_stride
#define TL_READ(type, name, radius) FIELD(const type, name)
#define TL_READ_RANGE(type, name, ...) FIELD(const type, name)
#define TL_TABLE(type, name) FIELD(const type, name)
#define TL_WRITE FIELD
#define TL_UPDATE FIELD
#define TL_SCATTER FIELD
#define TL_VALUE(type, name) const type name
#define TL_PARAMETERS TL_VALUE
#define TL_SCALAR(name) const double name
#define TL_SCALAR_UPDATE(name) double *name
#define TL_STOP_FLAG(name) int *name
#define TL_ITERATION(name) const int64_t name
#define TL_SUM TL_SCALAR_UPDATE
#define TL_MAX TL_SCALAR_UPDATE
#define TL_MIN TL_SCALAR_UPDATE
#define TL_REDUCE(name, value) (*(name) = (value))
#define TL_X (here.x)
#define TL_Y (here.y)
#define TL_Z (here.z)
#define ELEMENT(name, x, y, z, component, ...) \
    name[(x)*name##_stride[0] + (y)*name##_stride[1] + (z)*name##_stride[2] + (component)*name##_stride[3]]
#define NEAR(name, dx, dy, dz, component, ...) \
    ELEMENT(name, TL_X + (dx), TL_Y + (dy), TL_Z + (dz), component, 0)
#define TL_AT(...) NEAR(__VA_ARGS__, 0, 0, 0, 0, 0)
#define TL_ELEMENT(...) ELEMENT(__VA_ARGS__, 0, 0, 0, 0)

static double tl_max(double a, double b)
{
    return isnan(a) || a > b || (a == b && !signbit(a)) ? a : b;
}

static double tl_min(double a, double b)
{
    return -tl_max(-a, -b);
}

#include "reference.h"

#include <stdlib.h>

typedef enum reduction { NO_REDUCTION, SUM, LARGEST, LEAST } reduction;

static const reduction reductions[][2] = {[STEP_smooth] = {LARGEST},
                                          [STEP_measure] = {SUM, LEAST},
                                          [STEP_diffuse] = {SUM},
                                          [STEP_rederive] = {NO_REDUCTION}};

static void run_point(reference *state, const entry *step, const operand *fields, point here, double terms[2])
{
#define FIRST (void *)fields[0].origin, fields[0].stride
#define SECOND (void *)fields[1].origin, fields[1].stride
    double *scalar = &state->scalars[step->scalars[0]];
    const double other = state->scalars[step->scalars[1]];
    const int64_t n = step->counted ? reference_loop(state, step->counted)->result.iterations : 0;
    /* clang-format off */
    switch (step->step) {
    case STEP_blend: blend(here, FIRST, SECOND, step->at); break;
    case STEP_smooth: smooth(here, FIRST, SECOND, step->at, &terms[0]); break;
    case STEP_lean: lean(here, FIRST, SECOND, step->at); break;
    case STEP_drive: drive(here, FIRST, *scalar, n, state->bias); break;
    case STEP_measure: measure(here, FIRST, &terms[0], &terms[1]); break;
    case STEP_gather: gather(here, FIRST, SECOND, step->at); break;
    case STEP_mirror: mirror(here, FIRST, SECOND, step->at); break;
    case STEP_exchange: exchange(here, FIRST, SECOND); break;
    case STEP_derive: derive(here, scalar, other, n); break;
    case STEP_probe: probe(here, scalar, FIRST); break;
    case STEP_halt: halt(here, &reference_loop(state, step->flagged)->flag, *scalar, n); break;
    case STEP_diffuse: diffuse(here, FIRST, SECOND, step->at, &terms[0]); break;
    case STEP_rederive: rederive(here, scalar, other); break;
    }
    /* clang-format on */
}

static double combine(reduction kind, double a, double b)
{
    return kind == SUM ? a + b : kind == LARGEST ? tl_max(a, b) : tl_min(a, b);
}

static void clear_lanes(reduction kind, double lanes[32])
{
    for (int lane = 0; lane < 32; lane++)
        lanes[lane] = kind == SUM ? -0.0 : kind == LARGEST ? -INFINITY : INFINITY;
}

static double fold_lanes(reduction kind, double lanes[32])
{
    for (int distance = 16; distance > 0; distance /= 2)
        for (int lane = 0; lane < distance; lane++)
            lanes[lane] = combine(kind, lanes[lane], lanes[lane + distance]);
    return lanes[0];
}

static double fold_row(reduction kind, double *row, int64_t count)
{
    for (; count > 1; count = (count + 255) / 256)
        for (int64_t first = 0; first < count; first += 256) {
            double lanes[32];
            clear_lanes(kind, lanes);
            for (int64_t x = first; x < count && x < first + 256; x++)
                lanes[x % 32] = combine(kind, lanes[x % 32], row[x]);
            row[first / 256] = fold_lanes(kind, lanes);
        }
    return row[0];
}

static operand view_of(const reference_field *field, const tl_view *view)
{
    operand seen = {field->data, {[3] = field->stride[3]}};
    for (int axis = 0; axis < 3; axis++) {
        seen.origin += (size_t)(view->origin[axis] * field->stride[axis]) * field->element;
        seen.stride[axis] = field->stride[axis] * (view->stride[axis] ? view->stride[axis] : 1);
    }
    return seen;
}

void reference_step(reference *state, const entry *step)
{
    const tl_box *box = &step->box;
    const reduction *kinds = reductions[step->step];
    const operand fields[] = {view_of(&state->fields[step->fields[0]], &step->views[0]),
                              view_of(&state->fields[step->fields[1]], &step->views[1])};
    const int64_t height = box->end[1] - box->begin[1],
                  across = (box->end[0] - 1) / 256 - box->begin[0] / 256 + 1;
    const int64_t chunks = across * height * (box->end[2] - box->begin[2]);
    double *results = calloc(2 * (size_t)chunks, sizeof *results);
    for (int64_t chunk = 0; chunk < chunks; chunk++) {
        const int64_t first = (box->begin[0] / 256 + chunk % across) * 256, row = chunk / across;
        point here = {first, box->begin[1] + row % height, box->begin[2] + row / height};
        double lanes[2][32], terms[2] = {0};
        clear_lanes(kinds[0], lanes[0]);
        clear_lanes(kinds[1], lanes[1]);
        for (here.x = first > box->begin[0] ? first : box->begin[0];
             here.x < first + 256 && here.x < box->end[0]; here.x++) {
            const tl_colour colour = (here.x + here.y + here.z) % 2 == 0 ? TL_RED : TL_BLACK;
            if (box->colour != TL_ALL_POINTS && box->colour != colour)
                continue;
            run_point(state, step, fields, here, terms);
            const int64_t lane = (box->colour == TL_ALL_POINTS ? here.x : here.x / 2) % 32;
            for (int i = 0; i < 2 && kinds[i]; i++)
                lanes[i][lane] = combine(kinds[i], lanes[i][lane], terms[i]);
        }
        for (int i = 0; i < 2 && kinds[i]; i++)
            results[i * chunks + chunk] = fold_lanes(kinds[i], lanes[i]);
    }
    for (int i = 0; i < 2 && kinds[i]; i++)
        state->scalars[step->scalars[i]] = fold_row(kinds[i], results + i * chunks, chunks);
    free(results);
}
