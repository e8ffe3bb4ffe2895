/* What thread 0 does in a block that drives a program: a relauncher, a graph's driver, or the first block of
 * the persistent kernel. */
#define TL_SCHEDULER
#include "lifecycle.h"
#include <tailloop/detail/module.cuh>

__device__ int32_t tl_next_block(const tl_program *program, int32_t module, bool ran_block)
{
    tl_state *state = program->state;
    if (ran_block)
        tl_advance(state, &program->ops[state->position]);
    while (state->end == TL_RUNNING) {
        const tl_op *op = tl_walk(program);
        if (tl_is_work(op)) {
            const bool mine = module != TL_NO_MODULE && (op->module == module || op->module == TL_NO_MODULE);
            return op->kind == TL_OP_BLOCK && mine ? state->position : -1;
        }
        const double *value = tl_decision_value(program, op), *reference = tl_decision_reference(program, op);
        tl_decide(program, op, value ? *value : 0, reference ? *reference : 0);
    }
    return -1;
}

__device__ bool tl_wake(const tl_program *program, int32_t segment)
{
    tl_state *state = program->state;
    if (segment < 0) {
        tl_begin(program);
        return true;
    }
    if (state->end != TL_RUNNING || state->position != segment)
        return false;
    for (int32_t i = 0; i < program->ops[segment].segment; i++)
        tl_advance(state, &program->ops[segment + i]);
    return true;
}

__device__ void tl_close_if_ended(const tl_program *program)
{
    if (program->state->end == TL_RUNNING)
        return;
    tl_plan_exchanges(program);
    tl_write_report(program);
}

__device__ void tl_exchange_in_grid(const tl_program *program)
{
    tl_do_exchanges(program, blockIdx.x, gridDim.x, threadIdx.x, blockDim.x);
}

__device__ void tl_steer_graph(const tl_program *program)
{
    tl_state *state = program->state;
    state->launches += 1 + (state->end == TL_RUNNING ? program->ops[state->position].segment : 0);
#if CUDART_VERSION >= 12040
    for (int32_t i = 0; i < program->settings->condition_count; i++) {
        const tl_condition *condition = &program->conditions[i];
        cudaGraphSetConditional(condition->handle, state->end == TL_RUNNING &&
                                                       state->position >= condition->first &&
                                                       state->position <= condition->last);
    }
#endif
    tl_close_if_ended(program);
}
