/* The CUDA of a launch in tiles with halos, on the classes of compiled/halo.cuh. */
#include "replay.h"

#include <inttypes.h>

int64_t tl_halo_bytes(const tl_schedule *schedule, const tl_halo *halo)
{
    int64_t bytes = 0;
    for (int32_t i = 0; i < halo->field_count; i++)
        bytes += tl_chip_bytes(schedule, &halo->fields[i]);
    return bytes;
}

static tl_phrase area_literal(const tl_area *area)
{
    tl_phrase axes[3];
    for (int axis = 0; axis < 3; axis++)
        axes[axis] = tl_phrase_of("{%" PRId64 ", %" PRId64 ", %" PRId64 "}", area->size[axis],
                                  area->below[axis], area->above[axis]);
    return tl_phrase_of("tl_area{{%s, %s, %s}}", axes[0].text, axes[1].text, axes[2].text);
}

static tl_phrase four_numbers(const int64_t numbers[4])
{
    return tl_phrase_of("{%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 "}", numbers[0], numbers[1],
                        numbers[2], numbers[3]);
}

static void declare_windows(tl_generator *writer, const tl_halo *halo)
{
    int64_t bytes = 0;
    tl_line(writer, "const tl_ring ring = {{%" PRId64 ", %" PRId64 ", %" PRId64 "}};", halo->ring[0],
            halo->ring[1], halo->ring[2]);
    for (const tl_halo_field *held = halo->fields; held < halo->fields + halo->field_count; held++) {
        const tl_field *field = writer->schedule->fields.items[held->field].field;
        const char *type = tl_c_type(field->type);
        if (!held->on_chip)
            continue;
        tl_line(writer, "const tl_window<%s> %s_window = {", type, tl_field_name(writer, held->field).text);
        tl_line(writer, "(%s *)(chip + %" PRId64 "), %s, %s,", type, bytes / (int64_t)sizeof(double),
                tl_buffer_of(writer, held->field).text,
                tl_buffer_of(writer, held->field + writer->op->to_shadow).text);
        tl_line(writer, "%s, ring, %s, %s,", area_literal(&held->area).text, four_numbers(field->size).text,
                four_numbers(field->stride).text);
        tl_line(writer, "};");
        bytes += tl_chip_bytes(writer->schedule, held);
    }
}

/* The pointers of the fields that are written are variables, so that a swap can exchange them. */
static void load_windows(tl_generator *writer, const tl_halo *halo)
{
    for (const tl_halo_field *held = halo->fields; held < halo->fields + halo->field_count; held++) {
        const char *type = tl_c_type(writer->schedule->fields.items[held->field].field->type);
        const tl_phrase name = tl_field_name(writer, held->field);
        if (!held->on_chip) {
            tl_line(writer, "%s *%s = %s;", type, name.text, tl_buffer_of(writer, held->field).text);
            continue;
        }
        tl_line(writer, "%s *%s = %s_window.chip;", type, name.text, name.text);
        tl_line(writer, "const tl_index %s_corner = %s_window.corner(tile);", name.text, name.text);
        tl_line(writer, "%s_window.load(tile, round);", name.text);
    }
    tl_line(writer, "tl_await_copies();");
    tl_line(writer, "__syncthreads();");
}

static bool is_written(const tl_halo *halo, int32_t field)
{
    for (int32_t i = 0; i < halo->field_count; i++)
        if (halo->fields[i].field == field)
            return true;
    return false;
}

/* Opens a test that lets most tiles skip a thin fusion, such as that of a face, and its barrier. */
static bool test_box(tl_generator *writer, const tl_halo *halo, const char *area, const tl_tasks *tasks)
{
    const tl_schedule *schedule = writer->schedule;
    tl_box hull = schedule->tasks.items[tasks->items[0]].box;
    for (tl_use use = {0}; tl_next_use(schedule, tasks, &use);) {
        if (tl_is_reduction(use.declaration->kind))
            return false;
        hull = tl_hull(&hull, &use.step->box);
    }
    bool thin = false;
    for (int axis = 0; halo->depth > 1 && axis < 3; axis++)
        thin |= hull.end[axis] - hull.begin[axis] < (halo->tiles[axis] - 1) * halo->groups[0].size[axis];
    if (!thin)
        return false;
    tl_begin_line(writer, "if (tile.meets(%s, ring, TL_BOX(", area);
    for (int axis = 0; axis < 3; axis++)
        tl_put(&writer->code, "%" PRId64 ", %" PRId64 ", ", hull.begin[axis], hull.end[axis]);
    tl_end_line(writer, "TL_ALL_POINTS))) {");
    return true;
}

/* A sum is folded row by row, in the tree's order. */
static void run_on_area(tl_generator *writer, const tl_halo *halo, const tl_area *area,
                        const tl_fusion *fusion)
{
    const tl_schedule *schedule = writer->schedule;
    const tl_tasks tasks = tl_tasks_from(fusion->first_task, fusion->task_count);
    for (tl_use use = {0}; tl_next_use(schedule, &tasks, &use);)
        if (tl_is_reduction(use.declaration->kind) && use.declaration->kind != TL_KIND_SUM)
            tl_declare_terms(writer, &use);
    const tl_phrase grown =
        tl_phrase_of("%s%s", area_literal(area).text, halo->depth > 1 ? ".grown(growth, left)" : "");
    const bool tests = test_box(writer, halo, grown.text, &tasks);
    tl_line(writer, "tl_each_row(tile, %s, ring, %s, [&](const tl_row &row) {", grown.text,
            tl_colour_name(fusion->colour));
    for (tl_use use = {0}; tl_next_use(schedule, &tasks, &use);) {
        if (use.declaration->kind == TL_KIND_SUM)
            tl_declare_terms(writer, &use);
        if (use.declaration->type && !is_written(halo, use.operand->field) &&
            tl_is_first_use(schedule, &tasks, &use))
            tl_declare_field(writer, use.operand->field);
    }
    tl_call_fusion(writer, fusion);
    for (tl_use use = {0}; tl_next_use(schedule, &tasks, &use);)
        if (use.declaration->kind == TL_KIND_SUM)
            tl_fold_terms(writer, &use);
    tl_line(writer, "});");
    for (tl_use use = {0}; tl_next_use(schedule, &tasks, &use);)
        if (tl_is_reduction(use.declaration->kind) && use.declaration->kind != TL_KIND_SUM)
            tl_line(writer, "%stl_fold_tile(at, tile, %s, %s, %" PRId64 ");",
                    schedule->tasks.items[use.task].lazy ? "if (live) " : "",
                    tl_kind_name(use.declaration->kind), tl_terms_name(&use).text, use.operand->offset);
    tl_line(writer, "__syncthreads();");
    if (tests)
        tl_line(writer, "}");
}

static void write_iterations(tl_generator *writer, const tl_halo *halo)
{
    const tl_schedule *schedule = writer->schedule;
    if (halo->depth > 1) {
        tl_line(writer, "TL_ROLLED");
        tl_line(writer,
                "for (int32_t repeat = round.done, left = round.count() - 1; left >= 0; repeat++, left--) {");
        tl_line(writer, "const int live = at->live && repeat == at->repeats - 1;");
    } else {
        tl_line(writer, "const int live = at->live, repeat = 0;");
    }
    int32_t done = 0;
    for (int32_t group = 0; group < halo->group_count; group++) {
        if (tl_replays_group(writer, halo->first_group + group))
            continue;
        tl_fusions fusions;
        tl_find_fusions(writer, halo->first_group + group, &fusions);
        tl_replay_between(writer, done, fusions.items[0].first_task, "repeat");
        done = fusions.items[0].first_task;
        for (int32_t i = 0; i < fusions.count; i++)
            run_on_area(writer, halo, &halo->groups[group], &fusions.items[i]);
    }
    if (halo->depth == 1)
        return;
    tl_replay_between(writer, done, INT32_MAX, "repeat");
    for (const tl_op *swap = writer->op; (swap = tl_next_ordinary(schedule, swap))->kind != TL_OP_NEXT;)
        if (swap->kind == TL_OP_SWAP && is_written(halo, swap->swapped[0]) &&
            is_written(halo, swap->swapped[1]))
            tl_line(writer, "tl_swap(%s, %s);", tl_field_name(writer, swap->swapped[0]).text,
                    tl_field_name(writer, swap->swapped[1]).text);
    tl_line(writer, "}");
}

void tl_write_halo(tl_generator *writer)
{
    const tl_halo *halo = tl_halo_of(writer->schedule, writer->op);
    tl_fusions fusions;
    for (int32_t group = halo->first_group; group < halo->first_group + halo->group_count; group++)
        if (!tl_replays_group(writer, group))
            tl_write_fusions(writer, group, &fusions);
    tl_blank_line(writer);
    tl_line(writer, "/* An area gives, for each axis, a tile's core and its margins below and above. */");
    tl_line(writer, "TL_INLINE void halo_%d(const tl_scope *at, double *chip)", writer->op->first);
    tl_line(writer, "{");
    declare_windows(writer, halo);
    if (halo->depth > 1)
        tl_line(writer, "const tl_area growth = %s;", area_literal(&halo->growth).text);
    tl_line(writer, "tl_round round = {%s, %d, %" PRId64 "};", halo->depth > 1 ? "at->repeats" : "1",
            halo->depth, tl_tile_count(halo));
    tl_copy_scalars(writer);
    tl_line(writer, "do {");
    if (tl_replays(writer))
        tl_line(writer, "const auto before_round = now;");
    tl_line(writer, "TL_EACH_TILE(number, round) {");
    if (tl_replays(writer))
        tl_line(writer, "now = before_round;");
    tl_line(writer, "const tl_tile tile(number, %" PRId64 ", %" PRId64 ");", halo->tiles[0], halo->tiles[1]);
    load_windows(writer, halo);
    write_iterations(writer, halo);
    for (int32_t i = 0; i < halo->field_count; i++)
        if (halo->fields[i].on_chip)
            tl_line(writer, "%s_window.store(tile, round);",
                    tl_field_name(writer, halo->fields[i].field).text);
    tl_line(writer, "}");
    tl_line(writer, "} while (round.next());");
    tl_line(writer, "}");
}
