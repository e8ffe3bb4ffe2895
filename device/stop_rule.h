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
    if (repeated)
        return;
    counts->checks++;
    if (tl_on_schedule(&program->rules[index], counts->iterations))
        tl_keep_sample(&program->loops[index], counts);
}

TL_INLINE int tl_passes(const tl_tolerance *tolerance, double value, double reference)
{
    return value <= tolerance->atol || value <= tolerance->rtol * reference;
}

/* Gives the checks since the last gain. A test that passes starts afresh: a norm that is 0 at first could
 * never gain otherwise. Following one value twice changes nothing, so a resume may repeat its check. */
TL_INLINE int64_t tl_follow_trend(tl_trend *trend, double factor, int64_t sample, double value, int passes)
{
    if (passes || value < factor * trend->best) {
        trend->best = passes ? (double)INFINITY : value;
        trend->best_sample = sample;
    }
    return sample - trend->best_sample;
}

TL_INLINE double tl_tested(const tl_loop_layout *loop, const double *copies, int32_t i)
{
    return copies ? copies[i] : *loop->tested[i];
}

/* For a check that has been recorded. `fresh` says that no check on the schedule came before it. */
TL_INLINE tl_reason tl_judge_tests(const tl_program *program, int32_t index, const double *copies, int fresh)
{
    const tl_loop_layout *loop = &program->loops[index];
    const tl_rule *rule = &program->rules[index];
    const tl_counts *counts = &program->counts[index];
    const int on_schedule = tl_on_schedule(rule, counts->iterations);
    int32_t passed = 0;
    int diverged = 0, stagnated = on_schedule && rule->stagnation_checks > 0;
    TL_ROLLED
    for (int32_t test = 0; test < loop->test_count; test++) {
        const tl_tolerance *tolerance = &rule->tolerances[test];
        tl_trend *trend = &program->trends[index * TL_MAX_TESTS + test];
        const double value = tl_tested(loop, copies, 2 * test);
        if (fresh) {
            trend->first = value;
            trend->best = (double)INFINITY;
        }
        const double reference =
            loop->tested[2 * test + 1] ? tl_tested(loop, copies, 2 * test + 1) : trend->first;
        if (!isfinite(value) || !isfinite(reference))
            return TL_NON_FINITE;
        const int passes = tl_passes(tolerance, value, reference);
        const int64_t idle =
            on_schedule ? tl_follow_trend(trend, rule->stagnation_factor, counts->samples, value, passes) : 0;
        passed += passes;
        diverged |= !passes && tolerance->divergence > 0 && value > tolerance->divergence * reference;
        stagnated &= passes || idle >= rule->stagnation_checks;
    }
    if (passed >= (rule->needs_all ? loop->test_count : 1))
        return TL_CONVERGED;
    return diverged ? TL_DIVERGED : stagnated ? TL_STAGNATED : TL_NOT_STOPPED;
}

/* Why the loop stops now, or TL_NOT_STOPPED. A read of pinned memory crosses the bus, so the flag is read
 * only where something else than this function can have set it. */
TL_INLINE tl_reason tl_apply_rule(const tl_program *program, int32_t index, const double *copies)
{
    const tl_loop_layout *loop = &program->loops[index];
    const tl_rule *rule = &program->rules[index];
    const tl_counts *counts = &program->counts[index];
    tl_reason reason = TL_NOT_STOPPED;
    if (tl_check_is_due(rule, counts->iterations)) {
        const int fresh = counts->samples == 0;
        tl_record_check(program, index, loop->test_count ? tl_tested(loop, copies, 0) : (double)NAN);
        if (loop->test_count)
            reason = tl_judge_tests(program, index, copies, fresh);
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
