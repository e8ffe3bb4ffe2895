/* Lays the program's tables out in one block of memory, and on a GPU copies that to the device. */
#include "planner.h"

#include <string.h>

typedef struct cursor {
    char *base; /* NULL while only measuring */
    size_t used;
    bool fill;
} cursor;

static void *place(cursor *at, const void *source, size_t bytes)
{
    char *address = at->base ? at->base + at->used : NULL;
    if (address && at->fill && source && bytes)
        memcpy(address, source, bytes);
    at->used += (size_t)tl_round_up((int64_t)bytes, 64);
    return address;
}

#define PLACE_LIST(at, list) place(at, (list).items, (size_t)(list).count *TL_ITEM_SIZE(list))
#define PLACE_ROOM(at, count, type) place(at, NULL, (size_t)(count) * sizeof(type))

/* Points `program` at its tables, and gives the place of the program itself. */
static tl_program *lay_out(tl_plan_data *plan, cursor *at, tl_program *program)
{
    program->settings = PLACE_ROOM(at, 1, tl_settings);
    program->tables.buffers = PLACE_ROOM(at, plan->fields.count, void *);
    program->rules = PLACE_ROOM(at, plan->loops.count, tl_rule);
    program->swapped = PLACE_ROOM(at, plan->swapped_count, tl_swapped);
    program->reloads = PLACE_ROOM(at, plan->fields.count, tl_reload);
    program->unrolling = PLACE_ROOM(at, plan->loops.count, int32_t);
    program->tables.constants = PLACE_LIST(at, plan->constants);
    plan->settings_bytes = at->used;
    program->tables.groups = PLACE_LIST(at, plan->groups);
    program->tables.tasks = PLACE_LIST(at, plan->tasks);
    program->tables.operands = PLACE_LIST(at, plan->operands);
    program->ops = PLACE_LIST(at, plan->ops);
    program->stages = PLACE_LIST(at, plan->stages);
    program->finishes = PLACE_LIST(at, plan->finishes);
    program->calls = PLACE_LIST(at, plan->calls);
    program->wides = PLACE_LIST(at, plan->wides);
    program->passes = PLACE_LIST(at, plan->passes);
    program->patches = PLACE_LIST(at, plan->patches);
    program->loops = PLACE_LIST(at, plan->layouts);
    program->relaunchers = PLACE_LIST(at, plan->relaunchers);
    program->conditions =
        PLACE_ROOM(at, plan->context->engine == TL_ENGINE_GRAPH ? plan->ops.count : 0, tl_condition);
    program->state = PLACE_ROOM(at, 1, tl_state);
    program->counts = PLACE_ROOM(at, plan->loops.count, tl_counts);
    program->exchanges = PLACE_ROOM(at, plan->swapped_count, tl_exchange);
    program->ticket = PLACE_ROOM(at, 1, uint32_t);
    program->report = PLACE_ROOM(at, 1, tl_report);
    return PLACE_ROOM(at, 1, tl_program);
}

static uint32_t block_threads_of(const tl_plan_data *plan)
{
    int64_t threads = TL_LANES;
    for (const tl_op *op = plan->ops.items; op < plan->ops.items + plan->ops.count; op++)
        if (op->kind == TL_OP_BLOCK)
            threads = tl_greatest(threads, tl_threads_for(plan, op->first, op->count));
    return (uint32_t)threads;
}

static int32_t depth_count_of(const tl_plan_data *plan)
{
    int64_t count = 0;
    for (int32_t i = 0; i < plan->loops.count; i++)
        count = tl_greatest(count, plan->loops.items[i]->depth + 1);
    return (int32_t)count;
}

static uint32_t restore_blocks_of(const tl_plan_data *plan)
{
    int64_t bytes = 1;
    for (int32_t i = 0; i < plan->swapped_count; i++)
        bytes = tl_greatest(bytes, (int64_t)plan->fields.items[i].field->bytes);
    return (uint32_t)tl_least(tl_divide_up(bytes, 1 << 15), 2048);
}

tl_status tl_allocate_image(tl_plan_data *plan)
{
    tl_context *context = plan->context;
    TL_TRY(TL_EXTEND(plan->relaunchers, (size_t)tl_module_count(plan)));
    plan->program = (tl_program){.loop_count = plan->loops.count,
                                 .swapped_count = plan->swapped_count,
                                 .depth_count = depth_count_of(plan),
                                 .block_threads = block_threads_of(plan),
                                 .restore_blocks = restore_blocks_of(plan),
                                 .poll_work = context->class->poll_work};
    cursor measured = {0};
    lay_out(plan, &measured, &plan->program);
    plan->image_bytes = measured.used;
    TL_TRY(context->backend->allocate(context, TL_PINNED, plan->image_bytes, (void **)&plan->image));
    if (context->backend->on_gpu)
        TL_TRY(context->backend->allocate(context, TL_ON_ENGINE, plan->image_bytes,
                                          (void **)&plan->engine_image));
    else
        plan->engine_image = plan->image;
    lay_out(plan, &(cursor){.base = plan->image, .fill = true}, &plan->program);
    plan->on_engine = plan->program;
    plan->engine_program = lay_out(plan, &(cursor){.base = plan->engine_image}, &plan->on_engine);
    plan->on_engine.report = plan->program.report;
    return TL_OK;
}

tl_status tl_send_image(tl_plan_data *plan, const void *in_image, size_t bytes)
{
    if (plan->engine_image == plan->image || bytes == 0)
        return TL_OK;
    char *to = plan->engine_image + ((const char *)in_image - plan->image);
    return plan->context->backend->copy(plan->context, (tl_copy){to, in_image, bytes, bytes, bytes, 1});
}

/* Fills the tables again, with what the engine has added to them.
 * The copy reads the pinned image only when the stream comes to it. By then a start may have written its
 * settings there, which does no harm: that start sends them again. */
tl_status tl_fill_image(tl_plan_data *plan)
{
    *lay_out(plan, &(cursor){.base = plan->image, .fill = true}, &plan->program) = plan->on_engine;
    return tl_send_image(plan, plan->image, plan->image_bytes);
}
