/* The arithmetic of tiles with halos: what a block must load and compute for its core to be right.
 *
 * It goes backwards through the groups. A group must run at each point that writes what is needed later, and
 * all that it touches there is needed before it. That includes what it writes, since a body may leave an
 * element as it was. Fields that the launch only reads stay in global memory, and need no area. */
#include "areas.h"

#include "rings.h"

/* The first group's size. Strided views multiply and divide it. */
enum { FIRST_SIZE = 6 * 6 * 64 };

static tl_halo_field *find_field(tl_halo *halo, int32_t field)
{
    for (int32_t i = 0; i < halo->field_count; i++)
        if (halo->fields[i].field == field)
            return &halo->fields[i];
    return NULL;
}

static tl_obstacle_kind add_field(tl_halo_touches *all, int32_t field)
{
    tl_halo *halo = all->halo;
    if (find_field(halo, field))
        return TL_NO_OBSTACLE;
    if (all->schedule->fields.items[field].shared)
        return TL_OBSTACLE_ALIAS;
    if (halo->field_count == TL_HALO_FIELDS)
        return TL_OBSTACLE_COUNT;
    halo->fields[halo->field_count++] = (tl_halo_field){.field = field};
    return TL_NO_OBSTACLE;
}

/* A point may run in several blocks, so it must not write a scalar, a flag or an element of its own choice.
 */
static tl_obstacle note_task(tl_halo_touches *all, int32_t group, int32_t task)
{
    const tl_schedule *schedule = all->schedule;
    const tl_item *step = schedule->task_items.items[task];
    const tl_declaration *declarations = step->step->declarations();
    for (int i = 0; i < step->binding_count; i++) {
        const tl_kind kind = declarations[i].kind;
        const int32_t field = schedule->operands.items[schedule->tasks.items[task].first_operand + i].field;
        if (kind == TL_KIND_SCATTER || kind == TL_KIND_SCALAR_UPDATE || kind == TL_KIND_FLAG)
            return (tl_obstacle){TL_OBSTACLE_DECLARATION, .step = step, .declaration = i};
        if (!declarations[i].type)
            continue;
        const tl_obstacle_kind found = all->count == TL_HALO_TOUCHES ? TL_OBSTACLE_COUNT
                                       : tl_writes(kind)             ? add_field(all, field)
                                                                     : TL_NO_OBSTACLE;
        if (found)
            return (tl_obstacle){found, .step = step, .declaration = i};
        all->items[all->count++] = (tl_halo_touch){group, task, field, tl_touch_of(schedule, step, i, field)};
    }
    return (tl_obstacle){0};
}

/* A launch that repeats replays its scalar steps, which then need no area. */
static tl_obstacle note_groups(tl_halo_touches *all, const tl_body *body)
{
    const tl_schedule *schedule = all->schedule;
    tl_halo *halo = all->halo;
    tl_obstacle found = {.kind = halo->group_count > TL_HALO_GROUPS ? TL_OBSTACLE_COUNT : TL_NO_OBSTACLE};
    for (int32_t g = 0; g < halo->group_count; g++) {
        const tl_group *group = &schedule->groups.items[halo->first_group + g];
        if (body && tl_is_scalar_group(schedule, halo->first_group + g))
            continue;
        for (int32_t task = group->first_task; !found.kind && task < group->first_task + group->task_count;
             task++)
            found = note_task(all, g, task);
    }
    /* What is swapped with a field that is written will be written under that name. */
    for (int32_t i = 0; body && !found.kind && i < halo->field_count; i++)
        if (halo->fields[i].field < schedule->swapped_count)
            found.kind = add_field(all, body->permutation[halo->fields[i].field]);
    return found;
}

static tl_obstacle_kind check_touch(const tl_halo_touches *all, const tl_body *body,
                                    const tl_halo_touch *item)
{
    const int64_t *step = item->touch.step;
    if (!find_field(all->halo, item->field))
        return body && item->field < all->schedule->swapped_count &&
                       body->permutation[item->field] != item->field
                   ? TL_OBSTACLE_RENAMED
                   : TL_NO_OBSTACLE;
    if (item->touch.anywhere)
        return TL_OBSTACLE_DECLARATION;
    return body && (step[0] != 1 || step[1] != 1 || step[2] != 1) ? TL_OBSTACLE_STRIDE : TL_NO_OBSTACLE;
}

static tl_obstacle keep_written(tl_halo_touches *all, const tl_body *body, bool *has_table)
{
    int32_t kept = 0;
    for (const tl_halo_touch *next = all->items; next < all->items + all->count; next++) {
        const tl_item *step = all->schedule->task_items.items[next->task];
        const tl_obstacle_kind found = check_touch(all, body, next);
        if (found)
            return (tl_obstacle){found, .step = step, .declaration = next->touch.declaration};
        *has_table = *has_table || step->step->declarations()[next->touch.declaration].kind == TL_KIND_TABLE;
        if (find_field(all->halo, next->field))
            all->items[kept++] = *next;
    }
    all->count = kept;
    return (tl_obstacle){0};
}

/* A field's core is that of a group times the stride of the view between them. */
static bool spread_sizes(tl_halo_touches *all, int axis)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (const tl_halo_touch *next = all->items; next < all->items + all->count; next++) {
            int64_t *group = &all->halo->groups[next->group].size[axis];
            int64_t *field = &find_field(all->halo, next->field)->area.size[axis];
            const int64_t step = next->touch.step[axis];
            changed = changed || !*group != !*field;
            if (step > FIRST_SIZE || *group > FIRST_SIZE * FIRST_SIZE)
                return false;
            *field = *field ? *field : *group * step;
            *group = *group ? *group : *field / step;
            if (*field != *group * step)
                return false;
        }
    }
    return true;
}

static bool find_sizes(tl_halo_touches *all, bool all_alike)
{
    tl_halo *halo = all->halo;
    for (int axis = 0; axis < 3; axis++) {
        for (int32_t i = 0; all_alike && i < halo->field_count; i++)
            halo->fields[i].area.size[axis] = FIRST_SIZE;
        for (tl_area *group = halo->groups; group < halo->groups + halo->group_count; group++) {
            group->size[axis] = group->size[axis] ? group->size[axis] : FIRST_SIZE;
            if (!spread_sizes(all, axis) || (all_alike && group->size[axis] != FIRST_SIZE))
                return false;
        }
    }
    return true;
}

static int64_t divide_down(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

static void widen(tl_area *area, int axis, int64_t below, int64_t above)
{
    area->below[axis] = tl_greatest(area->below[axis], below);
    area->above[axis] = tl_greatest(area->above[axis], above);
}

/* A group that reduces must also cover its own core, where its points count. */
static void find_margins(tl_halo_touches *all, int32_t index, int axis)
{
    tl_area *group = &all->halo->groups[index];
    const tl_outline *outline = &all->schedule->outlines.items[all->halo->first_group + index];
    bool covers_core = true;
    for (const tl_halo_touch *next = all->items; next < all->items + all->count; next++) {
        if (next->group != index || !next->touch.writes)
            continue;
        const tl_area *field = &find_field(all->halo, next->field)->area;
        const int64_t origin = next->touch.low[axis], step = next->touch.step[axis];
        if (covers_core && !outline->reduces_if_live)
            group->below[axis] = group->above[axis] = -TL_FAR;
        covers_core = false;
        widen(group, axis, divide_down(field->below[axis] + origin, step),
              -divide_down(origin - field->above[axis], step));
    }
    for (const tl_halo_touch *next = all->items; next < all->items + all->count; next++)
        if (next->group == index)
            widen(&find_field(all->halo, next->field)->area, axis,
                  group->below[axis] * next->touch.step[axis] - next->touch.low[axis],
                  (group->above[axis] - 1) * next->touch.step[axis] + next->touch.high[axis] + 1);
}

/* All fields get one area, so that they can be swapped on chip. It holds what the first iteration touches. */
static void deepen(tl_halo_touches *all, int axis, bool may_tighten)
{
    tl_halo *halo = all->halo;
    tl_area *growth = &halo->growth, window = {0};
    for (int32_t i = 0; i < halo->field_count; i++)
        widen(growth, axis, halo->fields[i].area.below[axis], halo->fields[i].area.above[axis]);
    if (halo->ring[axis] && may_tighten)
        tl_tighten_ring(all, axis);
    for (const tl_halo_touch *next = all->items; next < all->items + all->count; next++)
        widen(&window, axis, halo->groups[next->group].below[axis] - next->touch.low[axis],
              halo->groups[next->group].above[axis] + next->touch.high[axis]);
    for (int32_t i = 0; i < halo->field_count; i++) {
        halo->fields[i].area.below[axis] = window.below[axis] + (halo->depth - 1) * growth->below[axis];
        halo->fields[i].area.above[axis] = window.above[axis] + (halo->depth - 1) * growth->above[axis];
        halo->fields[i].on_chip = halo->fields[i].on_chip || halo->ring[axis];
    }
}

tl_obstacle tl_find_areas(const tl_schedule *schedule, const tl_body *body, bool in_rings, tl_halo *halo)
{
    tl_halo_touches all;
    all.schedule = schedule;
    all.halo = halo;
    all.count = 0;
    bool has_table = false;
    tl_obstacle found = note_groups(&all, body);
    if (found.kind || (found = keep_written(&all, body, &has_table)).kind)
        return found;
    if (!find_sizes(&all, body != NULL))
        return (tl_obstacle){.kind = TL_OBSTACLE_STRIDE};
    for (int axis = 0; axis < 3; axis++) {
        if (in_rings)
            tl_close_ring(&all, axis);
        for (int32_t group = halo->group_count - 1; group >= 0; group--)
            find_margins(&all, group, axis);
        /* A value that is not right could be an index outside a table. */
        if (body)
            deepen(&all, axis, !has_table);
    }
    return found;
}
