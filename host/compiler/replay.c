#include "replay.h"

#include <inttypes.h>

static bool repeats_on_gpu(const tl_generator *writer)
{
    return writer->schedule->tuning.makes_grids && tl_repeats(writer->schedule, writer->op);
}

static tl_tasks replayed_tasks(const tl_generator *writer)
{
    const tl_schedule *schedule = writer->schedule;
    const tl_op *op = &schedule->ops.items[schedule->layouts.items[writer->op->loop].test];
    tl_tasks tasks;
    tasks.count = 0;
    while (repeats_on_gpu(writer) && (op = tl_next_ordinary(schedule, op))->kind != TL_OP_NEXT) {
        if (!tl_is_work(op))
            continue;
        for (int32_t g = schedule->stages.items[op->first].first_group; g < tl_end_of_groups(schedule, op);
             g++)
            if (tl_is_scalar_group(schedule, g))
                tasks.items[tasks.count++] = schedule->groups.items[g].first_task;
    }
    return tasks;
}

bool tl_replays(const tl_generator *writer)
{
    return replayed_tasks(writer).count > 0;
}

bool tl_replays_group(const tl_generator *writer, int32_t group)
{
    return repeats_on_gpu(writer) && tl_is_scalar_group(writer->schedule, group);
}

bool tl_is_replayed(const tl_generator *writer, const tl_use *use)
{
    if (use->declaration->kind != TL_KIND_SCALAR && use->declaration->kind != TL_KIND_SCALAR_UPDATE)
        return false;
    const tl_tasks tasks = replayed_tasks(writer);
    for (tl_use other = {0}; tl_next_use(writer->schedule, &tasks, &other);)
        if (other.declaration->kind == TL_KIND_SCALAR_UPDATE && other.operand->field == use->operand->field)
            return true;
    return false;
}

/* Goes through the scalars of `now`, as tl_next_use() does. */
static bool next_scalar(const tl_schedule *schedule, const tl_tasks *tasks, tl_use *use)
{
    while (tl_next_use(schedule, tasks, use))
        if (use->declaration->kind == TL_KIND_SCALAR_UPDATE && tl_is_first_use(schedule, tasks, use))
            return true;
    return false;
}

void tl_copy_scalars(tl_generator *writer)
{
    const tl_tasks tasks = replayed_tasks(writer);
    if (tasks.count == 0)
        return;
    tl_begin_line(writer, "scalars_%d now = {", writer->op->first);
    const char *joint = "";
    for (tl_use use = {0}; next_scalar(writer->schedule, &tasks, &use); joint = ", ")
        tl_put(&writer->code, "%s*%s", joint, tl_buffer_of(writer, use.operand->field).text);
    tl_end_line(writer, "};");
}

/* A step may lie in an op of its own. The walk runs one before the launch only for a single iteration, and
 * one after it for the last. */
static tl_phrase condition_of(const tl_generator *writer, int32_t task, const char *repeat)
{
    const tl_schedule *schedule = writer->schedule;
    const tl_group *first = &schedule->groups.items[schedule->stages.items[writer->op->first].first_group],
                   *last = &schedule->groups.items[tl_end_of_groups(schedule, writer->op) - 1];
    if (task < first->first_task)
        return tl_phrase_of("if (at->repeats > 1) ");
    return task > last->first_task ? tl_phrase_of("if (%s < at->repeats - 1) ", repeat) : (tl_phrase){""};
}

void tl_replay_between(tl_generator *writer, int32_t first, int32_t end, const char *repeat)
{
    const tl_tasks tasks = replayed_tasks(writer);
    for (const int32_t *task = tasks.items; task < tasks.items + tasks.count; task++)
        if (*task >= first && *task < end)
            tl_line(writer, "%sreplay_%d(at, now, %s);", condition_of(writer, *task, repeat).text, *task,
                    repeat);
}

static void write_step(tl_generator *writer, int32_t task)
{
    const tl_item *step = writer->schedule->task_items.items[task];
    const tl_tasks one = tl_tasks_from(task, 1);
    tl_blank_line(writer);
    tl_line(writer, "/* %s */", step->step->name);
    tl_line(writer, "TL_INLINE void replay_%d(const tl_scope *at, scalars_%d &now, const int32_t repeat)",
            task, writer->op->first);
    tl_line(writer, "{");
    for (tl_use use = {0}; tl_next_use(writer->schedule, &one, &use);)
        if (!tl_is_replayed(writer, &use))
            tl_declare_input(writer, &one, &use);
    tl_line(writer, "const tl_point here = {%" PRId64 ", %" PRId64 ", %" PRId64 "};", step->box.begin[0],
            step->box.begin[1], step->box.begin[2]);
    tl_call_body(writer, &one, task, "repeat");
    tl_line(writer, "}");
}

static void write_advance(tl_generator *writer, const tl_tasks *tasks)
{
    tl_blank_line(writer);
    tl_line(writer, "TL_INLINE void advance_scalars_%d(const tl_scope *at)", writer->op->first);
    tl_line(writer, "{");
    tl_copy_scalars(writer);
    tl_line(writer, "TL_ROLLED");
    tl_line(writer, "for (int32_t repeat = 0; repeat < at->repeats; repeat++) {");
    tl_replay_between(writer, 0, INT32_MAX, "repeat");
    tl_line(writer, "}");
    for (tl_use use = {0}; next_scalar(writer->schedule, tasks, &use);)
        tl_line(writer, "*%s = now.%s;", tl_buffer_of(writer, use.operand->field).text,
                tl_field_name(writer, use.operand->field).text);
    tl_line(writer, "}");
}

void tl_write_replays(tl_generator *writer)
{
    const tl_tasks tasks = replayed_tasks(writer);
    if (tasks.count == 0)
        return;
    tl_blank_line(writer);
    tl_line(writer, "/* A thread's own copies of the scalars that change from one iteration to the next. */");
    tl_line(writer, "struct scalars_%d {", writer->op->first);
    for (tl_use use = {0}; next_scalar(writer->schedule, &tasks, &use);)
        tl_line(writer, "double %s;", tl_field_name(writer, use.operand->field).text);
    tl_line(writer, "};");
    for (int32_t i = 0; i < tasks.count; i++)
        write_step(writer, tasks.items[i]);
    write_advance(writer, &tasks);
}
