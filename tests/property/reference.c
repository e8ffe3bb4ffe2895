/* Loops, blocks, swaps, host calls and the stop rule. */
#include "reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

entry *reference_loop(const reference *state, const tl_loop *name)
{
    entry *found = state->entries;
    while (found->self != name)
        found++;
    return found;
}

int64_t reference_count(const reference_field *field)
{
    return field->size[0] * field->size[1] * field->size[2] * field->size[3];
}

void *reference_element(const reference_field *field, int64_t n)
{
    int64_t offset = 0;
    for (int axis = 0; axis < 4; n /= field->size[axis++])
        offset += n % field->size[axis] * field->stride[axis];
    return field->data + (size_t)offset * field->element;
}

static void swap(const reference_field *first, const reference_field *second)
{
    const size_t bytes = (size_t)first->size[0] * first->element;
    void *kept = malloc(bytes);
    for (int64_t n = 0; n < reference_count(first); n += first->size[0]) {
        void *one = reference_element(first, n), *other = reference_element(second, n);
        memcpy(kept, one, bytes);
        memcpy(one, other, bytes);
        memcpy(other, kept, bytes);
    }
    free(kept);
}

/* What host_call() in draw_loops.c does. */
static void call(reference *state, int64_t iteration)
{
    const reference_field *field = &state->fields[state->calls % state->swappable];
    double *middle = reference_element(field, reference_count(field) / 2);
    for (int i = 0; i < SCALARS; i++)
        state->seen_by_calls = churn(state->seen_by_calls + (double)iteration, state->scalars[i] + *middle);
    double *first = reference_element(field, 0), *last = reference_element(field, reference_count(field) - 1);
    *middle = *first = *last = state->scalars[state->calls++ % SCALARS] = state->seen_by_calls;
    state->met[HOST_CALL] = true;
}

typedef struct memory {
    double first, record;
    int64_t idle;
} memory;

static tl_reason check(const reference *state, entry *loop, memory *memories, bool on_schedule)
{
    const tl_stop *stop = &loop->stop;
    loop->result.checks++;
    if (loop->kind == UNTIL_FLAG)
        return loop->flag ? TL_CONVERGED : TL_NOT_STOPPED;
    loop->result.value = state->scalars[loop->scalars[0]];
    int passed = 0, failed = 0, diverged = 0, stuck = 0;
    for (int i = 0; i < (loop->second < 0 ? 1 : 2); i++) {
        const double value = i ? state->scalars[loop->second] : loop->result.value;
        memory *own = &memories[i];
        if (loop->result.checks == 1)
            *own = (memory){value, INFINITY, 0};
        const double scale = i == 0 && stop->reference ? state->scalars[loop->scalars[1]] : own->first;
        if (!isfinite(value) || !isfinite(scale))
            return TL_NON_FINITE;
        if (value <= fmax(stop->atol, stop->rtol * scale)) {
            own->record = INFINITY;
            passed++;
            continue;
        }
        const bool gains = value < (stop->stagnation_factor ? stop->stagnation_factor : 1) * own->record;
        *own = gains ? (memory){own->first, value, 0} : (memory){own->first, own->record, own->idle + 1};
        failed++;
        diverged += stop->divergence > 0 && value > stop->divergence * scale;
        stuck += on_schedule && stop->stagnation_checks && own->idle >= stop->stagnation_checks;
    }
    if (loop->any ? passed > 0 : failed == 0)
        return TL_CONVERGED;
    return diverged ? TL_DIVERGED : stuck == failed ? TL_STAGNATED : TL_NOT_STOPPED;
}

static tl_reason end_entry(const reference *state, const entry *loop)
{
    const tl_reason reason = loop->result.reason;
    if (reason == TL_CONVERGED || reason == TL_COMPLETED)
        return TL_NOT_STOPPED;
    for (const tl_loop *name = loop->self; name; name = reference_loop(state, name)->holder)
        reference_loop(state, name)->result.failed_entries++;
    const bool mild = reason == TL_MAX_ITERATIONS || reason == TL_STAGNATED;
    return loop->stop.allow_failure || (mild && loop->stop.allow_cap) ? TL_NOT_STOPPED : reason;
}

/* Both return the reason of an inner loop that stops the whole run, and else TL_NOT_STOPPED. */
static tl_reason run_loop(reference *state, entry *loop);

// NOLINTNEXTLINE(misc-no-recursion)
static tl_reason run_items(reference *state, const entry *holder, int64_t iteration, bool on_entry)
{
    tl_reason failure = TL_NOT_STOPPED;
    state->met[RARE_BLOCK] |= holder->kind == EVERY && holder->number > 1;
    for (entry *item = state->entries; item < state->entries + state->entry_count && !failure; item++) {
        if (item->holder != holder->self || (item->kind == BEFORE) != on_entry)
            continue;
        if (item->kind == STEP)
            reference_step(state, item);
        else if (item->kind == PROFILE)
            reference_profile(state, item);
        else if (item->kind == SWAP)
            swap(&state->fields[item->fields[0]], &state->fields[item->fields[1]]);
        else if (item->kind == CALL)
            call(state, iteration);
        else if (item->kind == REPEAT || item->kind == UNTIL || item->kind == UNTIL_FLAG)
            failure = run_loop(state, item);
        else if (item->kind == BEFORE ||
                 (item->kind == EVERY && iteration >= item->first &&
                  (iteration - item->first) % item->number == 0) ||
                 (item->kind == WHEN && state->scalars[item->scalars[0]] != 0))
            failure = run_items(state, item, iteration, false);
    }
    return failure;
}

// NOLINTNEXTLINE(misc-no-recursion)
static tl_reason run_loop(reference *state, entry *loop)
{
    const tl_stop *stop = &loop->stop;
    const bool counted = loop->kind == REPEAT;
    const int64_t cap = counted                                    ? loop->number
                        : stop->max_iterations == TL_NO_ITERATIONS ? 0
                                                                   : stop->max_iterations;
    const int64_t every = stop->check_every ? stop->check_every : 1;
    tl_result *result = &loop->result;
    *result = (tl_result){.value = NAN,
                          .entries = result->entries + 1,
                          .total_iterations = result->total_iterations,
                          .failed_entries = result->failed_entries};
    loop->flag = 0;
    memory memories[2] = {{0}};

    tl_reason failure = run_items(state, loop, 0, true);
    while (!failure) {
        const int64_t done = result->iterations;
        if (!counted && (done == 0 ? stop->check_first : done % every == 0 || done == cap))
            result->reason = check(state, loop, memories, done % every == 0);
        if (!result->reason && done == cap)
            result->reason = counted ? TL_COMPLETED : TL_MAX_ITERATIONS;
        if (result->reason)
            return end_entry(state, loop);
        failure = run_items(state, loop, done, false);
        result->iterations += !failure;
        result->total_iterations += !failure;
    }
    return result->reason = failure;
}

void reference_run(reference *state)
{
    for (int i = 0; i < state->entry_count; i++)
        state->entries[i].result = (tl_result){.value = NAN};
    run_loop(state, state->entries);
}
