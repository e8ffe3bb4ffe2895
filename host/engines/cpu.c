/* The cpu engine. It queues groups as the walk comes to them, and runs a batch when one cannot join or a
 * result is needed. */
#include "batch.h"
#include "team.h"

#include "board.h"
#include "common/cores.h"
#include <dlfcn.h>
#include <stdlib.h>

typedef struct cpu_part {
    tl_job job;
    tl_batch batch;
    size_t bytes;
} cpu_part;

static tl_status drain(tl_executable *executable)
{
    tl_batch *batch = &((cpu_part *)executable->engine_data)->batch;
    const tl_program *program = &executable->program;
    if (batch->count == 0)
        return TL_OK;
    tl_sweep(batch);
    program->state->passes++;
    tl_compile_if_it_repays(executable, batch);
    /* The count of work cannot know how slow a step is, so a stop that is waiting brings the next poll
     * forward. */
    if (tl_stop_request(program, program->settings->time_limit ? tl_device_nanoseconds() : 0))
        program->state->work = program->poll_work;
    return TL_OK;
}

static tl_status run(tl_executable *executable, const tl_op *op)
{
    const tl_schedule *schedule = executable->schedule;
    tl_batch *batch = &((cpu_part *)executable->engine_data)->batch;
    tl_state *state = executable->program.state;
    /* A pass is a sweep here, whatever the walk counts. */
    state->passes -= op->kind == TL_OP_WIDE;
    for (const tl_stage *stage = &schedule->stages.items[op->first];
         stage < &schedule->stages.items[op->first + op->count]; stage++) {
        for (int32_t i = stage->first_finish; i < stage->first_finish + stage->finish_count; i++) {
            if (schedule->finishes.items[i].lazy && !state->frame.live)
                continue;
            drain(executable);
            tl_finish_on_host(&executable->program, &schedule->finishes.items[i], batch->fold);
        }
        for (int32_t group = stage->first_group; group < stage->first_group + stage->group_count; group++)
            while (!tl_batch_add(batch, group, stage->depth, &state->frame))
                drain(executable);
    }
    return schedule->tuning.fuses ? TL_OK : drain(executable);
}

static bool has_unit_stride(const tl_item *step)
{
    for (int i = 0; i < step->binding_count; i++)
        if (step->bindings[i].field && step->bindings[i].field->step[0] != 1)
            return false;
    return true;
}

static tl_status prepare(tl_executable *executable)
{
    const tl_schedule *schedule = executable->schedule;
    static const tl_executor executor = {.run = run, .drain = drain};
    tl_context *context = executable->context;
    const int threads = schedule->tuning.threads, bits = context->options.vector_bits;
    const size_t seam_bytes = (size_t)threads * sizeof(tl_seam),
                 front_bytes = (size_t)tl_space_count(schedule) * sizeof(tl_front);
    const size_t bytes =
        sizeof(cpu_part) + seam_bytes + front_bytes + (size_t)schedule->tasks.count * sizeof(tl_cpu_task);
    TL_TRY(context->backend->allocate(context, TL_ON_ENGINE, bytes, &executable->engine_data));
    cpu_part *cpu = executable->engine_data;
    tl_batch *batch = &cpu->batch;
    cpu->bytes = bytes;
    cpu->job = (tl_job){.executable = executable, .executor = &executor};
    batch->executable = executable;
    batch->threads = threads;
    batch->fold = tl_fold_for(bits);
    batch->seams = (tl_seam *)(cpu + 1);
    batch->fronts = (tl_front *)(batch->seams + threads);
    tl_cpu_task *tasks = (tl_cpu_task *)(batch->fronts + tl_space_count(schedule));
    for (int32_t i = 0; i < schedule->tasks.count; i++) {
        const tl_item *step = schedule->task_items.items[i];
        tasks[i] = (tl_cpu_task){step->step->cpu[TL_CPU_PORTABLE + bits / 256], has_unit_stride(step)};
    }
    batch->tasks = tasks;
    batch->slot_bytes = offsetof(tl_frame, slot) + (size_t)schedule->swapped_count;
    batch->iteration_bytes = (size_t)executable->program.depth_count * sizeof(int64_t);
    return tl_compile_before_run(executable, batch);
}

static void discard(tl_executable *executable)
{
    void *library = ((cpu_part *)executable->engine_data)->batch.loaded;
    if (library)
        dlclose(library);
    executable->context->backend->release(executable->context, TL_ON_ENGINE, executable->engine_data,
                                          ((cpu_part *)executable->engine_data)->bytes);
}

static tl_status launch(tl_executable *executable, bool blocking)
{
    TL_TRY(tl_team_renew(&executable->context->team));
    return tl_launch_job(executable, blocking);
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

const tl_engine_class tl_cpu_engine = {
    .backend = &tl_cpu_backend,
    /* A tile is a quarter of a small L2 cache, which also holds what lies around it. */
    .tuning = {.fuses = true, .tile_bytes = 128 << 10, .small_rounds = 288, .poll_work = (int64_t)1 << 31},
    .open = open_cpu,
    .close = close_cpu,
    .prepare = prepare,
    .discard = discard,
    .launch = launch,
    .wait = tl_wait_for_job};
