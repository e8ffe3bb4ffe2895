/* The stop rule, for the CPU and the GPU alike. */
#ifndef TAILLOOP_STOP_RULE_H
#define TAILLOOP_STOP_RULE_H

#include "board.h"

TL_INLINE int tl_on_schedule(const tl_rule *rule, int64_t done)
{
    return done == 0 ? rule->check_first : rule->check_every == 1 || done % rule->check_every == 0;
}

TL_INLINE int tl_check_is_due(const tl_rule *rule, int64_t done)
{
    return rule->check_every != 0 && (tl_on_schedule(rule, done) || (done > 0 && done >= rule->cap));
}

/* Iterations up to the next check or the cap. */
TL_INLINE int64_t tl_until_next_stop(const tl_rule *rule, int64_t done)
{
    if (rule->check_every == 1)
        return 1;
    const int64_t to_cap = rule->cap - done;
    const int64_t to_check = rule->check_every ? rule->check_every - done % rule->check_every : to_cap;
    return to_check < to_cap ? to_check : to_cap;
}

/* Sample k lies in slot k % slots. The number of slots is odd, so the multiples of any power of two fill them
 * without a clash, and doubling the stride frees exactly the slots that the next samples need. So the history
 * is thinned without reading or moving anything. */
TL_INLINE void tl_keep_sample(const tl_loop_layout *loop, tl_counts *counts)
{
    const int64_t sample = counts->samples++;
    if (loop->history_slots == 0)
        return;
    if (sample == loop->history_slots * counts->sample_stride)
        counts->sample_stride *= 2;
    if ((sample & (counts->sample_stride - 1)) == 0)
        loop->history[sample % loop->history_slots] = counts->last;
}

/* A resume repeats the check at which the run stopped, and a check that only the cap asked for must leave no
 * trace: otherwise a resumed run would differ from an unbroken one. */
TL_INLINE void tl_record_check(const tl_program *program, int32_t index, double value)
{
    tl_counts *counts = &program->counts[index];
    const int repeated = counts->checks > 0 && counts->last.iteration == counts->iterations;
    counts->last.iteration = counts->iterations;
    counts->last.value = value;
    program->state->last_checked = index;
    if (counts->samples == 0)
        counts->first_value = value;
    if (repeated)
        return;
    counts->checks++;
    if (tl_on_schedule(&program->rules[index], counts->iterations))
        tl_keep_sample(&program->loops[index], counts);
}

TL_INLINE tl_reason tl_judge_value(const tl_rule *rule, double value, double reference)
{
    if (!isfinite(value) || !isfinite(reference))
        return TL_NON_FINITE;
    if (value <= rule->atol || value <= rule->rtol * reference)
        return TL_CONVERGED;
    return rule->divergence > 0 && value > rule->divergence * reference ? TL_DIVERGED : TL_NOT_STOPPED;
}

/* Why the loop stops now, or TL_NOT_STOPPED. A read of pinned memory crosses the bus, so the flag is read
 * only where something else than this function can have set it. */
TL_INLINE tl_reason tl_apply_rule(const tl_program *program, int32_t index, double value, double reference)
{
    const tl_loop_layout *loop = &program->loops[index];
    const tl_rule *rule = &program->rules[index];
    const tl_counts *counts = &program->counts[index];
    tl_reason reason = TL_NOT_STOPPED;
    if (tl_check_is_due(rule, counts->iterations)) {
        tl_record_check(program, index, loop->value ? value : (double)NAN);
        if (loop->value)
            reason = tl_judge_value(rule, value, loop->reference ? reference : counts->first_value);
        if (loop->flag_is_shared && reason == TL_CONVERGED)
            tl_store_release(&loop->board->flag, 1);
        if (loop->flag_is_shared && reason != TL_NON_FINITE && tl_load_acquire(&loop->board->flag))
            reason = TL_CONVERGED;
    }
    if (reason == TL_NOT_STOPPED && counts->iterations >= rule->cap)
        reason = rule->check_every ? TL_MAX_ITERATIONS : TL_COMPLETED;
    return reason;
}

#endif
