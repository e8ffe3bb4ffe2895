/* Steps as plain functions of one point, the reduction tree of docs/steps.md, and the reductions along axes
 * of docs/grids.md. A periodic field has no ghosts here: its indices wrap. */
#include <math.h>
#include <stdint.h>
#include <tailloop/types.h>

typedef struct point {
    int64_t x, y, z;
} point;

/* No step reaches further beyond a field, and no field has more ghosts. */
enum { BEYOND = 2 };

typedef struct operand {
    void *data;
    int64_t *offsets[3]; /* in elements, for each index of its view from -BEYOND on */
    int64_t component_stride;
} operand;

static inline int64_t offset_of(const operand *field, int64_t x, int64_t y, int64_t z, int64_t component)
{
    return field->offsets[0][x + BEYOND] + field->offsets[1][y + BEYOND] + field->offsets[2][z + BEYOND] +
           component * field->component_stride;
}

#define TL_FUNCTION static inline
#define TL_STEP(name, ...) static void name(const point here __attribute__((unused)), __VA_ARGS__)
#define TL_MODULE(name, ...) struct name
/* TL_AT counts its offsets from `centre`, which a table has no use for. */
#define FIELD(type, name) \
    type *name, const operand *name##_field, const point name##_centre __attribute__((unused))
#define TL_READ(type, name, radius) FIELD(const type, name)
#define TL_READ_RANGE(type, name, ...) FIELD(const type, name)
#define TL_READ_FINE TL_READ_RANGE
#define TL_READ_COARSE TL_READ_RANGE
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
#define ELEMENT(name, x, y, z, component, ...) name[offset_of(name##_field, x, y, z, component)]
#define NEAR(name, dx, dy, dz, component, ...) \
    ELEMENT(name, name##_centre.x + (dx), name##_centre.y + (dy), name##_centre.z + (dz), component, 0)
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

#define DEFINE_ARITHMETIC(type)                                              \
    static type add_##type(type a, type b)                                   \
    {                                                                        \
        return (type){a.re + b.re, a.im + b.im};                             \
    }                                                                        \
    static type multiply_##type(type a, type b)                              \
    {                                                                        \
        return (type){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; \
    }
DEFINE_ARITHMETIC(tl_complex)
DEFINE_ARITHMETIC(tl_complexf)
#define tl_cadd(a, b) _Generic(a, tl_complex : add_tl_complex, tl_complexf : add_tl_complexf)(a, b)
#define tl_cmul(a, b) _Generic(a, tl_complex : multiply_tl_complex, tl_complexf : multiply_tl_complexf)(a, b)

#include "reference.h"

#include <stdlib.h>

typedef enum reduction { NO_REDUCTION, SUM, LARGEST, LEAST } reduction;

static const reduction reductions[][2] = {[STEP_smooth] = {LARGEST},
                                          [STEP_measure] = {SUM, LEAST},
                                          [STEP_twist] = {SUM},
                                          [STEP_diffuse] = {SUM},
                                          [STEP_rederive] = {NO_REDUCTION}};

static void run_point(reference *state, const entry *step, const operand *fields, point here, double terms[2])
{
#define FROM(index, centre) fields[index].data, &fields[index], centre
#define FIRST FROM(0, here)
#define SECOND FROM(1, here)
    const point fine = {2 * here.x, 2 * here.y, 2 * here.z}, coarse = {here.x / 2, here.y / 2, here.z / 2};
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
    case STEP_join: join(here, FIRST, SECOND, FROM(2, here), FROM(3, here), step->at); break;
    case STEP_regrid: regrid(here, FIRST, FROM(1, fine), FROM(2, coarse), step->at); break;
    case STEP_twist: twist(here, FIRST, SECOND, FROM(2, here), FROM(3, here), FROM(4, here), step->at, &terms[0]); break;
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

/* Indices wrap along every axis, as only a periodic field is drawn with any outside it. */
static operand operand_of(const reference *state, const entry *item, int index)
{
    const reference_field *field = &state->fields[item->fields[index]];
    const tl_view *view = &item->views[index];
    operand seen = {field->data, .component_stride = field->stride[3]};
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = field->size[axis], step = view->stride[axis] ? view->stride[axis] : 1;
        const int64_t count = size + 3 * (int64_t)BEYOND, stride = field->stride[axis];
        int64_t *offsets = seen.offsets[axis] = malloc((size_t)count * sizeof *offsets);
        for (int64_t i = 0, at = view->origin[axis] - BEYOND * step; i < count; i++, at += step)
            offsets[i] = (at < 0 ? at + size : at >= size ? at - size : at) * stride;
    }
    return seen;
}

static void free_operand(const operand *field)
{
    for (int axis = 0; axis < 3; axis++)
        free(field->offsets[axis]);
}

void reference_step(reference *state, const entry *step)
{
    const tl_box *box = &step->box;
    const reduction *kinds = reductions[step->step];
    operand fields[MOST_OPERANDS] = {{0}};
    for (int i = 0; i < step->field_count; i++)
        fields[i] = operand_of(state, step, i);
    state->met[SEAM] |= step->crosses;
    state->met[SCALAR_STEP] |= step->step == STEP_derive || step->step == STEP_rederive;
    state->met[COMPLEX_STEP] |= step->step == STEP_twist;
    state->met[OTHER_GRID] |= step->step == STEP_regrid;
    state->met[BOTH_FACES] |= step->step == STEP_join;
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
    for (int i = 0; i < step->field_count; i++)
        free_operand(&fields[i]);
}

/* Leaves the result in the first of `count` terms, which lie `apart`. */
static void fold_line(reduction kind, double *terms, int64_t count, int64_t apart)
{
    for (int64_t left; count > 1; count = left) {
        left = (count + 31) / 32;
        for (int64_t j = 0; j < left; j++)
            for (int64_t i = j + left; i < count; i += left)
                terms[j * apart] = combine(kind, terms[j * apart], terms[i * apart]);
    }
}

#define FOR_EACH_POINT(at, size)                       \
    for (point at = {0}; (at).z < (size)[2]; (at).z++) \
        for ((at).y = 0; (at).y < (size)[1]; (at).y++) \
            for ((at).x = 0; (at).x < (size)[0]; (at).x++)

static void reduce_component(reference *state, const entry *profile, int64_t component)
{
    const reduction kind = profile->reduction == TL_REDUCE_SUM   ? SUM
                           : profile->reduction == TL_REDUCE_MAX ? LARGEST
                                                                 : LEAST;
    const operand from = operand_of(state, profile, 0), into = operand_of(state, profile, 1);
    const bool narrow = state->fields[profile->fields[0]].element == sizeof(float);
    const int64_t *begin = profile->box.begin, *end = profile->box.end;
    const int64_t *room =
        profile->views[1].size[0] ? profile->views[1].size : state->fields[profile->fields[1]].size;
    int64_t size[3] = {end[0] - begin[0], end[1] - begin[1], end[2] - begin[2]}, first[3];
    const int64_t apart[3] = {1, size[0], size[0] * size[1]};
    double *terms = calloc((size_t)(apart[2] * size[2]), sizeof *terms);
    FOR_EACH_POINT(at, size)
    {
        const int64_t offset = offset_of(&from, begin[0] + at.x, begin[1] + at.y, begin[2] + at.z, component);
        terms[at.x + at.y * apart[1] + at.z * apart[2]] =
            narrow ? (double)((float *)from.data)[offset] : ((double *)from.data)[offset];
    }
    for (int axis = 2; axis >= 0; axis--) {
        first[axis] = room[axis] > 1 ? begin[axis] : 0;
        if (room[axis] > 1)
            continue;
        const int64_t count = size[axis];
        state->met[AXIS_REDUCTION] |= count > 1;
        size[axis] = 1;
        FOR_EACH_POINT(at, size)
        fold_line(kind, &terms[at.x + at.y * apart[1] + at.z * apart[2]], count, apart[axis]);
    }
    FOR_EACH_POINT(at, size)
    ((double *)into.data)[offset_of(&into, first[0] + at.x, first[1] + at.y, first[2] + at.z, component)] =
        terms[at.x + at.y * apart[1] + at.z * apart[2]];
    free(terms);
    free_operand(&from);
    free_operand(&into);
}

void reference_profile(reference *state, const entry *profile)
{
    for (int64_t component = 0; component < state->fields[profile->fields[0]].size[3]; component++)
        reduce_component(state, profile, component);
}
