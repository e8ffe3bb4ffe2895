/* The cpu engine. It queues groups as the walk comes to them, and runs a batch when one cannot join or a
 * result is needed. */
#include "batch.h"
#include "team.h"

#include "board.h"
#include "planner/access.h"

#include <stdlib.h>

typedef struct cpu_plan {
    tl_job job;
    tl_batch batch;
    size_t bytes;
} cpu_plan;

static tl_status drain(tl_plan_data *plan)
{
    tl_batch *batch = &((cpu_plan *)plan->engine_data)->batch;
    const tl_program *program = &plan->program;
    if (batch->count == 0)
        return TL_OK;
    tl_sweep(batch);
    program->state->passes++;
    /* The count of work cannot know how slow a step is, so a stop that is waiting brings the next poll
     * forward. */
    if (tl_stop_request(program, program->settings->time_limit ? tl_device_nanoseconds() : 0))
        program->state->work = program->poll_work;
    return TL_OK;
}

static tl_status run(tl_plan_data *plan, const tl_op *op)
{
    tl_batch *batch = &((cpu_plan *)plan->engine_data)->batch;
    tl_state *state = plan->program.state;
    /* A pass is a sweep here, whatever the walk counts. */
    state->passes -= op->kind == TL_OP_WIDE;
    for (const tl_stage *stage = &plan->stages.items[op->first];
         stage < &plan->stages.items[op->first + op->count]; stage++) {
        for (int32_t i = stage->first_finish; i < stage->first_finish + stage->finish_count; i++) {
            if (plan->finishes.items[i].lazy && !state->frame.live)
                continue;
            drain(plan);
            tl_finish_on_host(&plan->finishes.items[i], batch->fold);
        }
        for (int32_t group = stage->first_group; group < stage->first_group + stage->group_count; group++)
            while (!tl_batch_add(batch, group, &state->frame))
                drain(plan);
    }
    return plan->fused ? TL_OK : drain(plan);
}

static bool has_unit_stride(const tl_item *step)
{
    for (int i = 0; i < step->binding_count; i++)
        if (tl_is_near(step->step->declarations()[i].kind) && step->bindings[i].field->step[0] != 1)
            return false;
    return true;
}

static tl_status prepare(tl_plan_data *plan)
{
    static const tl_executor executor = {.run = run, .drain = drain};
    tl_context *context = plan->context;
    const int threads = context->options.threads, bits = context->options.vector_bits;
    const size_t seam_bytes = (size_t)threads * sizeof(tl_seam),
                 front_bytes = (size_t)tl_space_count(plan) * sizeof(tl_front);
    const size_t bytes =
        sizeof(cpu_plan) + seam_bytes + front_bytes + (size_t)plan->tasks.count * sizeof(tl_cpu_task);
    TL_TRY(context->backend->allocate(context, TL_ON_ENGINE, bytes, &plan->engine_data));
    cpu_plan *cpu = plan->engine_data;
    tl_batch *batch = &cpu->batch;
    cpu->bytes = bytes;
    cpu->job = (tl_job){.plan = plan, .executor = &executor};
    batch->plan = plan;
    batch->threads = threads;
    batch->fold = tl_fold_for(bits);
    batch->seams = (tl_seam *)(cpu + 1);
    batch->fronts = (tl_front *)(batch->seams + threads);
    tl_cpu_task *tasks = (tl_cpu_task *)(batch->fronts + tl_space_count(plan));
    for (int32_t i = 0; i < plan->tasks.count; i++) {
        const tl_item *step = plan->task_items.items[i];
        tasks[i] = (tl_cpu_task){step->step->cpu[TL_CPU_PORTABLE + bits / 256], has_unit_stride(step)};
    }
    batch->tasks = tasks;
    batch->slot_bytes = offsetof(tl_frame, slot) + (size_t)plan->swapped_count;
    batch->iteration_bytes = (size_t)plan->program.depth_count * sizeof(int64_t);
    return TL_OK;
}

static void discard(tl_plan_data *plan)
{
    plan->context->backend->release(plan->context, TL_ON_ENGINE, plan->engine_data,
                                    ((cpu_plan *)plan->engine_data)->bytes);
}

static tl_status open_cpu(tl_context *context)
{
    tl_options *options = &context->options;
    options->threads = options->threads ? options->threads : tl_usable_cores();
    options->vector_bits =
        (int)tl_least(options->vector_bits ? options->vector_bits : 512, tl_widest_vectors());
    return tl_team_create(options->threads, &context->team);
}

static void close_cpu(tl_context *context)
{
    tl_team_destroy(context->team);
}

const tl_engine_class tl_cpu_engine = {.backend = &tl_host_backend,
                                       .small_rounds = 288,
                                       .poll_work = (int64_t)1 << 31,
                                       .open = open_cpu,
                                       .close = close_cpu,
                                       .prepare = prepare,
                                       .discard = discard,
                                       .launch = tl_launch_job,
                                       .wait = tl_wait_for_job};
