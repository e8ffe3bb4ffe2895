/* The frame of the generated text: what can be compiled, the steps files, and its head. */
#include "generate.h"

#include "generator.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* Compiling takes some hundredths of a second for each. */
enum { MOST_TASKS = 2000, LONGEST_NAME = 128 };

static tl_status check_step(const tl_step *step)
{
    if (!step->module->text)
        return tl_fail(
            TL_ERROR_UNSUPPORTED,
            "the text of module \"%s\" is not in the program: build it with tailloop_add_steps(), or "
            "with EmbedText.cmake",
            step->module->name);
    bool too_long = strlen(step->name) > LONGEST_NAME;
    for (int i = 0; i < step->declaration_count; i++)
        too_long = too_long || strlen(step->declarations()[i].name) > LONGEST_NAME;
    return too_long ? tl_fail(TL_ERROR_UNSUPPORTED, "step \"%.40s\" has a name of more than %d bytes",
                              step->name, LONGEST_NAME)
                    : TL_OK;
}

tl_status tl_check_compilable(const tl_schedule *schedule)
{
    if (schedule->calls.count > 0)
        return tl_fail(TL_ERROR_UNSUPPORTED, "kernel \"%s\" lives in the program's own device link",
                       tl_item_name(schedule->call_items.items[0]));
    if (schedule->tasks.count > MOST_TASKS)
        return tl_fail(TL_ERROR_UNSUPPORTED, "it has %d steps, and the limit for compiling is %d",
                       schedule->tasks.count, MOST_TASKS);
    for (int32_t task = 0; task < schedule->tasks.count; task++)
        TL_TRY(check_step(schedule->task_items.items[task]->step));
    return TL_OK;
}

static tl_status name_things(tl_generator *writer)
{
    const tl_schedule *schedule = writer->schedule;
    if (!(writer->unit_of = tl_zeroed((size_t)schedule->tasks.count + 1, sizeof *writer->unit_of)) ||
        !(writer->name_of = tl_zeroed((size_t)schedule->fields.count + 1, sizeof *writer->name_of)))
        return TL_ERROR_MEMORY;
    for (int32_t task = 0; task < schedule->tasks.count; task++) {
        const tl_tasks one = tl_tasks_from(task, 1);
        TL_TRY(tl_find_unit(&writer->units, schedule->task_items.items[task]->step->module->text,
                            &writer->unit_of[task]));
        for (tl_use use = {0}; tl_next_use(schedule, &one, &use);)
            if (use.binding->field && !writer->name_of[use.operand->field])
                writer->name_of[use.operand->field] = use.declaration->name;
    }
    return TL_OK;
}

/* 32 bits are much cheaper on a GPU. They must also hold an index in a window that is counted from 0. */
static const char *index_type(const tl_schedule *schedule)
{
    bool small = true;
    for (int32_t i = 0; i < schedule->fields.count; i++) {
        const tl_field *field = schedule->fields.items[i].field;
        small = small && field->root->bytes / tl_type_size(field->type) < INT32_MAX / 2;
        small =
            small && (schedule->halos.count == 0 || tl_greatest(field->size[1], field->size[2]) < 1 << 15);
    }
    for (int32_t task = 0; task < schedule->tasks.count; task++)
        for (int axis = 0; axis < 3; axis++)
            small = small && schedule->tasks.items[task].box.end[axis] < INT32_MAX / 2;
    return small ? "int32_t" : "int64_t";
}

static void write_head(tl_generator *writer)
{
    const tl_tuning *tuning = &writer->schedule->tuning;
    tl_line(writer, "/* A plan of tailloop %s, with its boxes, strides and values written out. */",
            tl_version());
    if (tuning->resident || tuning->orders)
        tl_line(writer, "#define TL_PLAN_IS_%s", tuning->resident ? "PERSISTENT" : "GRAPH");
    if (tuning->makes_grids) {
        tl_line(writer, "#include <stdint.h>");
        tl_line(writer, "typedef %s tl_index;", index_type(writer->schedule));
    }
    tl_line(writer, "#include <compiled/%s>", tuning->makes_grids ? "halo.cuh" : "cpu.h");
    tl_blank_line(writer);
    for (int32_t unit = 0; unit < writer->units.count; unit++)
        tl_line(writer, "#include \"steps_%d.h\"", unit);
}

static tl_status write_all(tl_generator *writer, tl_sources *sources)
{
    const bool on_gpu = writer->schedule->tuning.makes_grids;
    TL_TRY(name_things(writer));
    write_head(writer);
    if (on_gpu)
        tl_write_gpu_plan(writer);
    else
        tl_write_cpu_plan(writer);
    TL_TRY(tl_add_source(sources, on_gpu ? "plan.cu" : "plan.c", &writer->code));
    for (int32_t unit = 0; unit < writer->units.count; unit++) {
        tl_write_unit(&writer->code, &writer->units, unit);
        TL_TRY(tl_add_source(sources, tl_phrase_of("steps_%d.h", unit).text, &writer->code));
    }
    return TL_OK;
}

/* Numbers are written with a decimal point, whatever the program's locale. */
tl_status tl_generate(const tl_schedule *schedule, tl_sources *sources)
{
    TL_TRY(tl_check_compilable(schedule));
    tl_generator writer = {.schedule = schedule};
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), callers = uselocale(plain);
    const tl_status status = write_all(&writer, sources);
    uselocale(callers);
    freelocale(plain);
    tl_free_units(&writer.units);
    free(writer.unit_of);
    free(writer.name_of);
    return status;
}
