/* How generated code names and reaches what a step is given. */
#include "generator.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_BAKED = 256 };

tl_tasks tl_tasks_from(int32_t first, int32_t count)
{
    tl_tasks tasks;
    for (tasks.count = 0; tasks.count < count; tasks.count++)
        tasks.items[tasks.count] = first + tasks.count;
    return tasks;
}

bool tl_next_use(const tl_schedule *schedule, const tl_tasks *tasks, tl_use *use)
{
    if (use->step && use->binding + 1 < use->step->bindings + use->step->binding_count) {
        *use = (tl_use){use->task,        use->number + 1,  use->step, use->declaration + 1,
                        use->binding + 1, use->operand + 1, use->place};
        return true;
    }
    const int32_t place = use->step ? use->place + 1 : 0;
    if (place == tasks->count)
        return false;
    const int32_t task = tasks->items[place], number = schedule->tasks.items[task].first_operand;
    const tl_item *step = schedule->task_items.items[task];
    *use = (tl_use){
        task, number, step, step->step->declarations(), step->bindings, &schedule->operands.items[number],
        place};
    return true;
}

bool tl_is_first_use(const tl_schedule *schedule, const tl_tasks *tasks, const tl_use *use)
{
    for (tl_use earlier = {0}; tl_next_use(schedule, tasks, &earlier) && earlier.number != use->number;)
        if (earlier.binding->field && earlier.operand->field == use->operand->field &&
            (use->declaration->type || earlier.declaration->kind == use->declaration->kind))
            return false;
    return true;
}

#define SPELLING(name, number, type) [name] = #type,

const char *tl_c_type(tl_type type)
{
    static const char *const spellings[] = {TL_TYPES(SPELLING) TL_COMPLEX_TYPES(SPELLING)};
    return spellings[type];
}

const char *tl_kind_name(tl_kind kind)
{
    return kind == TL_KIND_SUM ? "TL_KIND_SUM" : kind == TL_KIND_MAX ? "TL_KIND_MAX" : "TL_KIND_MIN";
}

const char *tl_colour_name(tl_colour colour)
{
    return colour == TL_RED ? "TL_RED" : colour == TL_BLACK ? "TL_BLACK" : "TL_ALL_POINTS";
}

tl_phrase tl_step_name(const tl_generator *writer, int32_t task)
{
    const char *name = writer->schedule->task_items.items[task]->step->name;
    const int32_t unit = writer->unit_of[task];
    return tl_phrase_of("%s%s_%d", name, tl_suffix_in(&writer->units, unit, name, (char[24]){0}), unit);
}

tl_phrase tl_field_name(const tl_generator *writer, int32_t field)
{
    return tl_phrase_of("%s_f%d", writer->name_of[field] ? writer->name_of[field] : "field", field);
}

tl_phrase tl_terms_name(const tl_use *use)
{
    return tl_phrase_of("%s_r%d", use->declaration->name, use->number);
}

/* A launch carries words for its buffers. A driver looks them up. */
tl_phrase tl_buffer_of(const tl_generator *writer, int32_t field)
{
    const tl_schedule *schedule = writer->schedule;
    const char *type = tl_c_type(schedule->fields.items[field].field->type);
    const int32_t to_shadow = schedule->swapped_count - schedule->shadow_count;
    if (writer->op->kind == TL_OP_WIDE && schedule->tuning.makes_grids && !schedule->tuning.resident) {
        const tl_kernel_call *call = &schedule->wides.items[writer->op->wide].call;
        for (int32_t word = 0; word < call->patch_count; word++)
            if (schedule->patches.items[call->first_patch + word].field == field)
                return tl_phrase_of("(%s *)at->words[%d].field", type, word);
    }
    if (field >= schedule->swapped_count)
        return tl_phrase_of("(%s *)tl_buffer(at, %d)", type, field);
    const int32_t own = field < to_shadow ? field : field - to_shadow;
    if (own < schedule->shadow_count && (writer->flipped >> own & 1))
        field = field == own ? own + to_shadow : own;
    return tl_phrase_of("(%s *)tl_swapped_buffer(at, %d)", type, field);
}

const tl_halo_field *tl_on_chip(const tl_generator *writer, int32_t field)
{
    const tl_halo *halo = tl_halo_of(writer->schedule, writer->op);
    for (int32_t i = 0; halo && i < halo->field_count; i++)
        if (halo->fields[i].field == field && halo->fields[i].on_chip)
            return &halo->fields[i];
    return NULL;
}

static void add_term(tl_phrase *sum, int64_t factor, const char *variable)
{
    const size_t length = strlen(sum->text);
    const char *joint = length ? " + " : "";
    if (factor == 1 && *variable)
        snprintf(sum->text + length, sizeof sum->text - length, "%s%s", joint, variable);
    else if (factor != 0)
        snprintf(sum->text + length, sizeof sum->text - length, "%s%" PRId64 "%s%s", joint, factor,
                 *variable ? " * " : "", variable);
}

tl_phrase tl_element_of(const tl_generator *writer, const tl_use *use, bool strides)
{
    static const char *const axes[] = {"x", "y", "z"}, *const halves[] = {"(x >> 1)", "(y >> 1)", "(z >> 1)"};
    const tl_kind kind = use->declaration->kind;
    const tl_field *view = use->binding->field;
    const tl_halo_field *held = tl_on_chip(writer, use->operand->field);
    const tl_phrase name = tl_field_name(writer, use->operand->field);
    int64_t stride[4], first = 0, pitch = 1;
    tl_phrase index = {""};
    for (int axis = 0; axis < 4; axis++) {
        pitch = !held ? view->root->stride[axis] : axis ? pitch * tl_span_of(&held->area, axis - 1) : 1;
        stride[axis] = axis < 3 ? pitch * view->step[axis] : pitch;
        first += axis < 3 ? pitch * view->origin[axis] : 0;
        if (held && axis < 3)
            first -= pitch * tl_lap_of_view(tl_halo_of(writer->schedule, writer->op), view, axis);
        if (axis < 3 && tl_takes_offsets(kind) && view->root->size[axis] > 1)
            add_term(&index, stride[axis] * (kind == TL_KIND_READ_FINE ? 2 : 1),
                     kind == TL_KIND_READ_COARSE ? halves[axis] : axes[axis]);
    }
    add_term(&index, first, "");
    const tl_phrase element = held ? tl_phrase_of("%s[%s - %s_corner]", name.text, index.text, name.text)
                                   : tl_phrase_of("%s[%s]", name.text, *index.text ? index.text : "0");
    return !strides ? element
                    : tl_phrase_of("%s, %" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64, element.text,
                                   stride[0], stride[1], stride[2], stride[3]);
}

static const char *value_of(const tl_use *use)
{
    return use->step->bytes + use->declaration->binding;
}

static bool is_baked(const tl_generator *writer, const tl_use *use)
{
    return use->declaration->kind == TL_KIND_VALUE && use->declaration->size <= LARGEST_BAKED &&
           !writer->units.items[writer->unit_of[use->task]].has_inexact_maths;
}

/* The shortest that reads back as the same bits; empty if the value is not such a number. */
static tl_phrase literal_of(const tl_use *use)
{
    const int type = use->declaration->number_type;
    union {
        double f64;
        float f32;
        int32_t i32;
    } value = {0};
    tl_phrase text = {""};
    if (type == TL_F64 || type == TL_F32 || type == TL_I32)
        memcpy(&value, value_of(use), use->declaration->size);
    if (type == TL_I32)
        return tl_phrase_of("%d", value.i32);
    const double real = type == TL_F64 ? value.f64 : type == TL_F32 ? (double)value.f32 : (double)NAN;
    for (int digits = 15; isnormal(real) && digits <= 17 && strtod(text.text, NULL) != real; digits++)
        text = tl_phrase_of("%.*g", digits, real);
    return text;
}

static void declare_words(tl_generator *writer, const tl_use *use, const char *variable, const char *member)
{
    const size_t size = use->declaration->size;
    tl_begin_line(writer, "TL_VALUE_FROM(%s, %s, %zu", variable, member, (size + 7) / 8);
    for (size_t done = 0; done < size; done += 8) {
        uint64_t word = 0;
        memcpy(&word, value_of(use) + done, (size_t)tl_least(8, (int64_t)(size - done)));
        tl_put(&writer->code, ", %#" PRIx64, word);
    }
    tl_end_line(writer, ");");
}

static tl_phrase variable_of(const tl_use *use)
{
    return tl_phrase_of("%s_v%d", use->declaration->name, use->number);
}

static void declare_scalar(tl_generator *writer, const tl_use *use)
{
    const int32_t field = use->operand->field, copy = writer->schedule->fields.items[field].copy;
    const tl_phrase value = copy && !tl_is_scalar_step(use->step)
                                ? tl_phrase_of("at->scalars[%d]", copy - 1)
                                : tl_phrase_of("*%s", tl_buffer_of(writer, field).text);
    tl_line(writer, "const double %s = %s;", tl_field_name(writer, field).text, value.text);
}

void tl_declare_input(tl_generator *writer, const tl_tasks *tasks, const tl_use *use)
{
    const tl_kind kind = use->declaration->kind;
    const char *name = use->declaration->name;
    if (kind == TL_KIND_SCALAR && tl_is_first_use(writer->schedule, tasks, use))
        declare_scalar(writer, use);
    if (kind != TL_KIND_VALUE && kind != TL_KIND_PARAMETERS)
        return;
    const tl_phrase member =
        tl_phrase_of("%s, %s%s", tl_step_name(writer, use->task).text, name,
                     tl_suffix_in(&writer->units, writer->unit_of[use->task], name, (char[24]){0}));
    if (!is_baked(writer, use))
        tl_line(writer, "const TL_AUTO %s = *(TL_TYPE_OF_BINDING(%s)%s)(at->constants + %" PRId64 ");",
                variable_of(use).text, member.text, kind == TL_KIND_VALUE ? " *" : "", use->operand->offset);
    else if (!*literal_of(use).text)
        declare_words(writer, use, variable_of(use).text, member.text);
}

tl_phrase tl_input_of(const tl_generator *writer, const tl_use *use, const char *repeat)
{
    const tl_schedule *schedule = writer->schedule;
    const tl_loop *loop = use->binding->loop;
    switch (use->declaration->kind) {
    case TL_KIND_SCALAR:
        return tl_field_name(writer, use->operand->field);
    case TL_KIND_SCALAR_UPDATE:
        return tl_buffer_of(writer, use->operand->field);
    case TL_KIND_FLAG:
        return tl_phrase_of("&at->program->loops[%d].board->flag", tl_number_of(schedule, loop));
    case TL_KIND_ITERATION:
        if (tl_repeats(schedule, writer->op) && tl_number_of(schedule, loop) == writer->op->loop)
            return tl_phrase_of("at->frame->iteration[%d] + %s", loop->depth, repeat);
        return tl_phrase_of("at->frame->iteration[%d]", loop->depth);
    default:
        if (!is_baked(writer, use))
            return variable_of(use);
        return *literal_of(use).text ? literal_of(use) : tl_phrase_of("%s.value", variable_of(use).text);
    }
}
