/* The C of a loop that has only scalar steps. Its scalars stay in registers from one iteration to the next.
 */
#include "generator.h"

#include "compiled/scope.h"

#include <inttypes.h>

static void call_scalar_step(tl_generator *writer, int32_t task)
{
    const tl_tasks one = tl_tasks_from(task, 1);
    const int64_t *point = writer->schedule->tasks.items[task].box.begin;
    for (tl_use use = {0}; tl_next_use(writer->schedule, &one, &use);)
        if (!use.binding->field)
            tl_declare_input(writer, &one, &use);
    tl_begin_line(writer, "tl_body_%s((tl_point){%" PRId64 ", %" PRId64 ", %" PRId64 "}",
                  tl_step_name(writer, task).text, point[0], point[1], point[2]);
    for (tl_use use = {0}; tl_next_use(writer->schedule, &one, &use);) {
        const tl_kind kind = use.declaration->kind;
        if (kind == TL_KIND_SCALAR_UPDATE)
            tl_put(&writer->code, ", &%s", tl_field_name(writer, use.operand->field).text);
        else if (kind == TL_KIND_ITERATION &&
                 tl_number_of(writer->schedule, use.binding->loop) == writer->op->loop)
            tl_put(&writer->code, ", %s + done", tl_input_of(writer, &use, "0").text);
        else
            tl_put(&writer->code, ", %s", tl_input_of(writer, &use, "0").text);
    }
    tl_end_line(writer, ");");
}

/* Whether this is the first of the tasks' uses of its scalar. */
static bool introduces(const tl_schedule *schedule, const tl_tasks *tasks, const tl_use *use)
{
    for (tl_use earlier = {0}; tl_next_use(schedule, tasks, &earlier) && earlier.number != use->number;)
        if (earlier.binding->field == use->binding->field)
            return false;
    return use->binding->field;
}

static tl_phrase tested_value(const tl_generator *writer, const tl_tasks *tasks, const tl_field *scalar)
{
    const int32_t field = tl_number_of(writer->schedule, scalar);
    for (tl_use use = {0}; tl_next_use(writer->schedule, tasks, &use);)
        if (use.binding->field == scalar)
            return tl_field_name(writer, field);
    return tl_phrase_of("*%s", tl_buffer_of(writer, field).text);
}

static void write_condition(tl_generator *writer, const tl_tasks *tasks)
{
    const int32_t number = writer->op->loop;
    const tl_loop *loop = writer->schedule->loops.items[number];
    tl_begin_line(writer, "} while (++done < at->repeats");
    for (size_t test = 0; test < (size_t)loop->test_count; test++)
        tl_put(&writer->code, " && tl_lies_in(spans[%zu], %s)", test,
               tested_value(writer, tasks, loop->tested[2 * test]).text);
    if (writer->schedule->layouts.items[number].flag_is_shared)
        tl_put(&writer->code, " && !at->program->loops[%d].board->flag", number);
    tl_end_line(writer, ");");
}

static void write_sprint(tl_generator *writer)
{
    const tl_schedule *schedule = writer->schedule;
    const int32_t first = schedule->stages.items[writer->op->first].first_group;
    const tl_tasks tasks = tl_tasks_from(schedule->groups.items[first].first_task,
                                         tl_end_of_groups(schedule, writer->op) - first);
    tl_blank_line(writer);
    tl_line(writer, "static int32_t sprint_%d(const tl_scope *at, const tl_span *spans)", writer->op->loop);
    tl_line(writer, "{");
    for (tl_use use = {0}; tl_next_use(schedule, &tasks, &use);)
        if (introduces(schedule, &tasks, &use))
            tl_line(writer, "double %s = *%s;", tl_field_name(writer, use.operand->field).text,
                    tl_buffer_of(writer, use.operand->field).text);
    tl_line(writer, "int32_t done = 0;");
    tl_line(writer, "do {");
    for (int32_t i = 0; i < tasks.count; i++)
        call_scalar_step(writer, tasks.items[i]);
    write_condition(writer, &tasks);
    for (tl_use use = {0}; tl_next_use(schedule, &tasks, &use);)
        if (use.declaration->kind == TL_KIND_SCALAR_UPDATE && tl_is_first_use(schedule, &tasks, &use))
            tl_line(writer, "*%s = %s;", tl_buffer_of(writer, use.operand->field).text,
                    tl_field_name(writer, use.operand->field).text);
    tl_line(writer, "return done;");
    tl_line(writer, "}");
}

void tl_write_sprints(tl_generator *writer)
{
    const tl_schedule *schedule = writer->schedule;
    const tl_op *end = schedule->ops.items + schedule->ops.count;
    for (writer->op = schedule->ops.items; writer->op < end; writer->op++)
        if (schedule->notes.items[writer->op - schedule->ops.items].sprints)
            write_sprint(writer);
    tl_blank_line(writer);
    tl_line(writer, "TL_EXPORTED tl_sprint_function *const " TL_SPRINT_TABLE "[%d] = {",
            schedule->loops.count);
    for (const tl_op *op = schedule->ops.items; op < end; op++)
        if (schedule->notes.items[op - schedule->ops.items].sprints)
            tl_line(writer, "[%d] = sprint_%d,", op->loop, op->loop);
    tl_line(writer, "};");
}
