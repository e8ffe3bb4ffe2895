/* A loop as docs/api.md, docs/steps.md and docs/grids.md describe it, run item by item. It shares no code
 * with the library but the bodies of the steps, and only borrows some structs and enumerators. */
#ifndef PROPERTY_REFERENCE_H
#define PROPERTY_REFERENCE_H

#include "random_steps.h"

#include <tailloop/tailloop.h>

enum { MOST_FIELDS = 15, MOST_OPERANDS = 5, MOST_LOOPS = 8, SCALARS = 4 };

/* clang-format off */
#define RANDOM_STEPS(X) \
    X(blend) X(smooth) X(lean) X(drive) X(measure) X(gather) X(mirror) X(exchange) X(join) X(regrid) \
    X(twist) X(derive) X(probe) X(halt) X(diffuse) X(rederive)
/* clang-format on */
#define STEP_NUMBER(name) STEP_##name,
typedef enum step_number { RANDOM_STEPS(STEP_NUMBER) } step_number;

typedef enum entry_kind {
    STEP,
    PROFILE,
    SWAP,
    CALL,
    BEFORE,
    EVERY,
    WHEN,
    REPEAT,
    UNTIL,
    UNTIL_FLAG
} entry_kind;

/* One call that built the loop. Handles serve as names only. */
typedef struct entry {
    entry_kind kind;
    const tl_loop *holder, *self;
    int fields[MOST_OPERANDS],
        scalars[2];        /* in the order of their declarations; a stop rule's value and reference */
    int64_t number, first; /* of a count or an every-block */
    tl_stop stop;
    int second; /* the scalar of a second test, or -1 */
    bool any;

    step_number step;
    tl_box box;
    tl_view views[MOST_OPERANDS];
    tl_reduction reduction; /* of a profile */
    layout at;
    int field_count;
    bool crosses; /* a periodic seam; only for what a run has met */
    const tl_loop *counted, *flagged;

    /* Of a loop, as it runs. */
    tl_result result;
    int flag;
} entry;

typedef struct reference_field {
    char *data;
    size_t element;
    int64_t size[4], stride[4];
} reference_field;

/* What a run notes when it meets it, so that a test can tell what it has covered. The last two need the
 * library's own steps. */
typedef enum sight {
    SCALAR_STEP,
    RARE_BLOCK,
    HOST_CALL,
    COMPLEX_STEP,
    OTHER_GRID,
    BOTH_FACES,
    SEAM,
    AXIS_REDUCTION,
    SIGHTS
} sight;

typedef struct reference {
    entry *entries; /* the first is the outermost loop */
    int entry_count, swappable;
    reference_field fields[MOST_FIELDS];
    double scalars[SCALARS], bias, seen_by_calls;
    int64_t calls;
    bool met[SIGHTS];
} reference;

void reference_run(reference *state);
entry *reference_loop(const reference *state, const tl_loop *name);
/* The address of the n-th element, counting as in a dense array. */
void *reference_element(const reference_field *field, int64_t n);
int64_t reference_count(const reference_field *field);

/* reference_steps.c */
void reference_step(reference *state, const entry *step);
void reference_profile(reference *state, const entry *profile);

#endif
