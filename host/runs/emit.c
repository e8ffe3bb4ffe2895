/* Writing a loop's generated source, and building it for a card that need not be there. */
#include "plan.h"

#include "compiler/generate.h"
#include "compiler/kernel_names.h"
#include "planner/wording.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of the largest card of each architecture. */
static int multiprocessors_of(int architecture)
{
    static const int cards[][2] = {{75, 72}, {80, 108}, {86, 84}, {89, 142}, {100, 148}, {120, 188}};
    for (size_t i = 0; i < sizeof cards / sizeof *cards; i++)
        if (cards[i][0] == architecture)
            return cards[i][1];
    return 132;
}

static tl_status choose_tuning(const tl_context *context, tl_emit_options *options, tl_tuning *tuning)
{
    if (!tl_engine_name(options->engine) || options->architecture < 0)
        return TL_FAIL(TL_ERROR_ARGUMENT, "there is no engine number %d, or no architecture %d",
                       (int)options->engine, options->architecture);
    if (options->engine == TL_ENGINE_AUTO || options->engine == TL_ENGINE_FASTEST)
        options->engine =
            options->architecture && !context->backend->on_gpu ? TL_ENGINE_CDP : context->engine;
    const tl_engine_class *class = tl_class_of(options->engine);
    if (!class->backend)
        return TL_FAIL(TL_ERROR_UNAVAILABLE, "no code can be written for the %s engine: %s",
                       tl_engine_name(options->engine), (class->probe(0), tl_error()));
    if (options->engine == TL_ENGINE_SERIAL || (options->architecture && !class->backend->on_gpu))
        return TL_FAIL(TL_ERROR_ARGUMENT, "the %s engine has no generated code%s",
                       tl_engine_name(options->engine), options->architecture ? " for a card" : "");
    *tuning = tl_tuning_for(context, (tl_choice){.engine = options->engine});
    tuning->compiled = true;
    if (options->architecture || !tuning->multiprocessors)
        tuning->multiprocessors = multiprocessors_of(options->architecture);
    return TL_OK;
}

/* The number before `unit` in the first report that begins with `title`, or -1. */
static long figure_in(const char *log, const char *title, const char *unit)
{
    const char *report = strstr(log, title), *end = report ? strstr(report, unit) : NULL;
    while (end && end[-1] >= '0' && end[-1] <= '9')
        end--;
    return end ? strtol(end, NULL, 10) : -1;
}

/* The linker knows a kernel's registers, with those of what it calls, and the assembler its spills. */
static void word_kernel(tl_text *text, const char *log, const char *name, bool first)
{
    char title[160];
    snprintf(title, sizeof title, "Function properties for '%s':", name);
    const long registers = figure_in(log, title, " registers");
    snprintf(title, sizeof title, "Function properties for %s\n", name);
    const long spilt = figure_in(log, title, " bytes spill stores");
    if (text->format == TL_FORMAT_JSON)
        tl_put(text, "%s{\"name\": \"%s\", \"registers\": %ld, \"spill_bytes\": %ld}", first ? "" : ", ",
               name, registers, spilt);
    else if (text->format == TL_FORMAT_TEXT)
        tl_put(text, "kernel %s: %ld registers, %ld bytes spilt\n", name, registers, spilt);
}

static void word_kernels(tl_text *text, const tl_schedule *schedule, const char *log)
{
    bool first = !schedule->tuning.drives_in_blocks;
    tl_put(text, text->format == TL_FORMAT_JSON ? ", \"kernels\": [" : "");
    if (!first)
        word_kernel(text, log, TL_DRIVER_KERNEL, true);
    for (const tl_op *op = schedule->ops.items; op < schedule->ops.items + schedule->ops.count; op++)
        if (op->kind == TL_OP_WIDE && !schedule->tuning.resident) {
            word_kernel(text, log, tl_name_kernel(schedule, op).text, first);
            first = false;
        }
    tl_put(text, text->format == TL_FORMAT_JSON ? "]" : "");
}

static tl_status build_for_card(tl_text *text, const tl_schedule *schedule, const tl_sources *sources,
                                tl_emit_options options)
{
    const tl_cuda_target target = {options.architecture, tl_launches_from_device(&schedule->tuning),
                                   schedule->tasks.count};
    tl_blob cubin = {0};
    tl_text log = {0};
    tl_path path;
    TL_TRY(tl_join_path(&path, options.folder, "plan.cubin"));
    tl_status status = tl_build_cuda(sources, target, &cubin, &log);
    if (status == TL_OK)
        status = log.failed ? TL_ERROR_MEMORY : tl_write_file(path.text, cubin.bytes, cubin.size);
    if (status == TL_OK)
        word_kernels(text, schedule, log.characters.items);
    free(cubin.bytes);
    free(log.characters.items);
    return status;
}

static tl_status emit_schedule(tl_text *text, const tl_schedule *schedule, tl_emit_options options)
{
    tl_sources sources = {0};
    tl_status status = tl_generate(schedule, &sources);
    if (status == TL_OK)
        status = tl_write_sources(&sources, options.folder);
    tl_restart_text(text, options.format);
    tl_explain(text, schedule, tl_engine_name(options.engine), schedule->wides.items);
    if (status == TL_OK && options.architecture)
        status = build_for_card(text, schedule, &sources, options);
    tl_free_sources(&sources);
    tl_put(text, text->format == TL_FORMAT_JSON ? "}" : "");
    return status == TL_OK && text->failed ? TL_ERROR_MEMORY : status;
}

static tl_status emit_loop(tl_loop *loop, tl_emit_options options)
{
    tl_tuning tuning;
    tl_schedule *schedule;
    TL_TRY(tl_check_ready(loop));
    TL_TRY(tl_check_format(options.format));
    if (!options.folder || !*options.folder)
        return TL_FAIL(TL_ERROR_ARGUMENT, "the generated source needs a folder");
    TL_TRY(choose_tuning(loop->context, &options, &tuning));
    tl_status status = tl_make_schedule(loop, tuning, &schedule);
    if (status == TL_OK)
        status = emit_schedule(&loop->owner->explanation, schedule, options);
    tl_free_schedule(schedule);
    return status;
}

const char *tl_plan_emit(tl_loop *loop, tl_emit_options options)
{
    return emit_loop(loop, options) == TL_OK ? loop->owner->explanation.characters.items : NULL;
}
