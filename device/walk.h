/* Walking a program, for the CPU and the GPU alike.
 *
 * tl_walk() goes as far as it can without any result of the work that it has passed, and stops at an op that
 * is either work or a decision. The engine runs or queues work and calls tl_advance(). Before a decision it
 * lets all earlier work finish, and then calls tl_decide(). */
#ifndef TAILLOOP_WALK_H
#define TAILLOOP_WALK_H

#include "stop_rule.h"

TL_INLINE void tl_advance(tl_state *state, const tl_op *op)
{
    state->position++;
    state->work += op->work * (op->kind == TL_OP_WIDE ? state->frame.repeats : 1);
    state->passes += op->kind == TL_OP_BLOCK ? 0 : op->count;
    if (op->flips && (state->frame.repeats - 1) / op->depth % 2 == 0)
        for (uint32_t rest = op->flips, field = 0; rest; rest >>= 1, field++)
            if (rest & 1)
                tl_swap_slots(&state->frame, (int32_t)field, (int32_t)field + op->to_shadow);
}

TL_ROUTINE void tl_enter_loop(const tl_program *program, int32_t index)
{
    tl_counts *counts = &program->counts[index];
    counts->entries++;
    counts->iterations = counts->checks = counts->samples = 0;
    counts->sample_stride = 1;
    counts->last = tl_no_sample(0);
    counts->reason = TL_NOT_STOPPED;
    program->state->frame.iteration[program->loops[index].depth] = 0;
    program->state->frame.live = 1;
    program->state->position++;
}

TL_INLINE void tl_leave_loop(const tl_program *program, int32_t index, tl_reason reason)
{
    program->counts[index].reason = reason;
    program->state->frame.live = 1;
    program->state->position = program->loops[index].exit;
}

/* The iterations from number `next` on that pass before an every-block is due. */
TL_INLINE int64_t tl_until_due(const tl_op *block, int64_t next)
{
    return next <= block->phase ? block->phase - next
                                : block->period - 1 - (next - block->phase - 1) % block->period;
}

/* Repeats end before an every-block, and are live if the loop could stop after them or a block may look. */
TL_ROUTINE void tl_look_ahead(const tl_program *program, int32_t index)
{
    tl_state *state = program->state;
    const tl_loop_layout *loop = &program->loops[index];
    const int64_t done = program->counts[index].iterations;
    const int64_t left = tl_until_next_stop(&program->rules[index], done);
    int64_t count = state->stopping ? 1 : left < loop->most_repeats ? left : loop->most_repeats;
    for (int32_t at = loop->rare; at && count > 1; at = program->ops[at].next_rare) {
        const int64_t quiet = tl_until_due(&program->ops[at], done);
        count = quiet < count ? quiet + (at > loop->launch || quiet == 0) : count;
    }
    int live = !loop->lazy || count == left || state->stopping;
    for (int32_t at = loop->rare; at && !live; at = program->ops[at].next_rare) {
        const tl_op *block = &program->ops[at];
        live = ((block->sees & TL_SEES_THIS) && tl_until_due(block, done + count - 1) == 0) ||
               ((block->sees & TL_SEES_LAST) && tl_until_due(block, done + count) == 0);
    }
    state->frame.repeats = (int32_t)count;
    state->frame.live = live;
    if (count > 1)
        state->position = loop->launch;
}

TL_INLINE void tl_begin_iteration(const tl_program *program, const tl_op *test)
{
    program->state->work += test->work;
    program->state->position++;
    if (program->loops[test->loop].lazy || program->loops[test->loop].launch)
        tl_look_ahead(program, test->loop);
}

TL_INLINE void tl_count_iterations(const tl_program *program, int32_t index, int32_t count)
{
    tl_counts *counts = &program->counts[index];
    counts->iterations += count;
    counts->total_iterations += count;
    program->state->frame.iteration[program->loops[index].depth] = counts->iterations;
}

/* Behind a launch that has repeated: counts all its iterations but the last, and does their swaps, which
 * follow `op`. What is left is an ordinary iteration. */
TL_INLINE void tl_catch_up(const tl_program *program, const tl_op *op)
{
    tl_frame *frame = &program->state->frame;
    tl_count_iterations(program, op->loop, frame->repeats - 1);
    for (int32_t turns = (frame->repeats - 1) % program->loops[op->loop].period; turns > 0; turns--)
        for (const tl_op *swap = op; (swap = tl_past_rare(program->ops, swap))->kind != TL_OP_NEXT; swap++)
            if (swap->kind == TL_OP_SWAP)
                tl_swap_slots(frame, swap->swapped[0], swap->swapped[1]);
    frame->repeats = 1;
}

TL_ROUTINE const tl_op *tl_walk(const tl_program *program)
{
    tl_state *state = program->state;
    for (;;) {
        const tl_op *op = &program->ops[state->position];
        if (state->frame.repeats > 1 && op->kind != TL_OP_WIDE)
            tl_catch_up(program, op);
        const tl_rule *rule = &program->rules[op->loop];
        const int64_t done = program->counts[op->loop].iterations;
        switch (op->kind) {
        case TL_OP_SWAP:
            tl_swap_slots(&state->frame, op->swapped[0], op->swapped[1]);
            state->position++;
            break;
        case TL_OP_ENTER:
            if (program->loops[op->loop].flag_is_shared)
                return op;
            tl_enter_loop(program, op->loop);
            break;
        case TL_OP_TEST:
            if (state->work >= program->poll_work || state->stopping || tl_check_is_due(rule, done))
                return op;
            if (done < rule->cap)
                tl_begin_iteration(program, op);
            else if (op->loop > 0 && rule->check_every == 0)
                tl_leave_loop(program, op->loop, TL_COMPLETED);
            else
                return op;
            break;
        case TL_OP_NEXT:
            tl_count_iterations(program, op->loop, 1);
            state->position = program->loops[op->loop].test;
            break;
        case TL_OP_EVERY:
            state->position = tl_until_due(op, done) == 0 ? state->position + 1 : op->target;
            break;
        default:
            if (!op->lazy || state->frame.live)
                return op;
            state->position++;
        }
    }
}

/* The position stays at the TEST, so that a resume decides again. */
TL_INLINE void tl_halt(tl_state *state, int32_t loop, tl_reason reason)
{
    state->end = TL_STOPPED;
    state->reason = reason;
    state->stopped_by = loop;
}

TL_ROUTINE void tl_decide_at_test(const tl_program *program, const tl_op *op, const double *copies)
{
    tl_state *state = program->state;
    const tl_reason reason = tl_apply_rule(program, op->loop, copies);
    const int succeeded = reason == TL_CONVERGED || reason == TL_COMPLETED;
    const int allowed = op->loop > 0 && (program->rules[op->loop].allowed >> reason & 1);
    if (allowed)
        program->counts[op->loop].allowed_failures++;
    tl_poll_if_due(program);
    if (allowed || (succeeded && op->loop > 0))
        tl_leave_loop(program, op->loop, reason);
    else if (reason != TL_NOT_STOPPED)
        tl_halt(state, op->loop, reason);
    else if (state->stopping && state->frame.live)
        tl_halt(state, 0, state->stopping);
    else if (state->pausing)
        state->end = TL_PAUSED;
    else
        tl_begin_iteration(program, op);
}

/* The decision that is due reads tl_decision_scalar(program, op, i) for each i below this, but for those
 * that are NULL. */
TL_INLINE int32_t tl_decision_scalars(const tl_program *program, const tl_op *op)
{
    if (op->kind != TL_OP_TEST)
        return op->kind == TL_OP_WHEN;
    const int due = tl_check_is_due(&program->rules[op->loop], program->counts[op->loop].iterations);
    return due ? 2 * program->loops[op->loop].test_count : 0;
}

TL_INLINE const double *tl_decision_scalar(const tl_program *program, const tl_op *op, int32_t i)
{
    return op->kind == TL_OP_TEST ? program->loops[op->loop].tested[i] : op->condition;
}

/* `copies` holds the values of those scalars, or is NULL if they can be read where they lie. */
TL_ROUTINE void tl_decide(const tl_program *program, const tl_op *op, const double *copies)
{
    tl_state *state = program->state;
    if (op->kind == TL_OP_TEST) {
        tl_decide_at_test(program, op, copies);
    } else if (op->kind == TL_OP_WHEN) {
        state->position = *(copies ? copies : op->condition) != 0 ? state->position + 1 : op->target;
    } else if (op->kind == TL_OP_ENTER) {
        tl_store_release(&program->loops[op->loop].board->flag, 0);
        tl_enter_loop(program, op->loop);
    } else {
        state->end = TL_PARKED;
        state->position++;
    }
}

#endif
