/* A loop as docs/api.md and docs/steps.md describe it, run item by item. It shares no code with the library
 * but the bodies of the steps, and only borrows some structs and enumerators. */
#ifndef PROPERTY_REFERENCE_H
#define PROPERTY_REFERENCE_H

#include "random_steps.h"

#include <tailloop/tailloop.h>

enum { MOST_FIELDS = 10, MOST_LOOPS = 8, SCALARS = 4 };

/* clang-format off */
#define RANDOM_STEPS(X) \
    X(blend) X(smooth) X(lean) X(drive) X(measure) X(gather) X(mirror) X(exchange) X(derive) X(probe) X(halt) \
    X(diffuse) X(rederive)
/* clang-format on */
#define STEP_NUMBER(name) STEP_##name,
typedef enum step_number { RANDOM_STEPS(STEP_NUMBER) } step_number;

typedef enum entry_kind { STEP, SWAP, CALL, BEFORE, EVERY, WHEN, REPEAT, UNTIL, UNTIL_FLAG } entry_kind;

/* One call that built the loop. Handles serve as names only. */
typedef struct entry {
    entry_kind kind;
    const tl_loop *holder, *self;
    int fields[2], scalars[2]; /* in the order of their declarations; a stop rule's value and reference */
    int64_t number, first;     /* of a count or an every-block */
    tl_stop stop;
    int second; /* the scalar of a second test, or -1 */
    bool any;

    step_number step;
    tl_box box;
    tl_view views[2];
    layout at;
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

typedef struct reference {
    entry *entries; /* the first is the outermost loop */
    int entry_count, swappable;
    reference_field fields[MOST_FIELDS];
    double scalars[SCALARS], bias, seen_by_calls;
    int64_t calls;
} reference;

void reference_run(reference *state);
entry *reference_loop(const reference *state, const tl_loop *name);
/* The address of the n-th element, counting as in a dense array. */
void *reference_element(const reference_field *field, int64_t n);
int64_t reference_count(const reference_field *field);

/* reference_steps.c */
void reference_step(reference *state, const entry *step);

#endif
