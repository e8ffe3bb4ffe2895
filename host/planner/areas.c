/* The arithmetic of tiles with halos: what a block must load and compute for its core to be right.
 *
 * It goes backwards through the groups. A group must run at each point that writes what is needed later, and
 * all that it touches there is needed before it. That includes what it writes, since a body may leave an
 * element as it was. Fields that the launch only reads stay in global memory, and need no area. */
#include "window.h"

#include <string.h>

/* The first group's size. Strided views multiply and divide it. */
enum { FIRST_SIZE = 6 * 6 * 64 };

typedef struct use {
    int32_t group, field;
    tl_touch touch;
} use;

enum { MOST_USES = 256 };

typedef struct survey {
    const tl_schedule *schedule;
    tl_halo *halo;
    use uses[MOST_USES];
    int32_t count;
} survey;

static tl_halo_field *find_field(tl_halo *halo, int32_t field)
{
    for (int32_t i = 0; i < halo->field_count; i++)
        if (halo->fields[i].field == field)
            return &halo->fields[i];
    return NULL;
}

static bool add_field(survey *all, int32_t field)
{
    tl_halo *halo = all->halo;
    if (find_field(halo, field))
        return true;
    if (halo->field_count == TL_HALO_FIELDS || all->schedule->fields.items[field].shared)
        return false;
    halo->fields[halo->field_count++] = (tl_halo_field){.field = field};
    return true;
}

/* A point may run in several blocks, so it must not write a scalar, a flag or an element of its own choice.
 */
static bool note_task(survey *all, int32_t group, int32_t task)
{
    const tl_schedule *schedule = all->schedule;
    const tl_item *step = schedule->task_items.items[task];
    const tl_declaration *declarations = step->step->declarations();
    for (int i = 0; i < step->binding_count; i++) {
        const tl_kind kind = declarations[i].kind;
        const int32_t field = schedule->operands.items[schedule->tasks.items[task].first_operand + i].field;
        if (kind == TL_KIND_SCATTER || kind == TL_KIND_SCALAR_UPDATE || kind == TL_KIND_FLAG)
            return false;
        if (!declarations[i].type)
            continue;
        if (all->count == MOST_USES || (tl_writes(kind) && !add_field(all, field)))
            return false;
        all->uses[all->count++] = (use){group, field, tl_touch_of(schedule, step, i, field)};
    }
    return true;
}

static bool note_uses(survey *all, const uint8_t *permutation)
{
    tl_halo *halo = all->halo;
    for (int32_t g = 0; g < halo->group_count; g++) {
        const tl_group *group = &all->schedule->groups.items[halo->first_group + g];
        for (int32_t task = group->first_task; task < group->first_task + group->task_count; task++)
            if (!note_task(all, g, task))
                return false;
    }
    /* What is swapped with a field that is written will be written under that name. */
    for (int32_t i = 0; permutation && i < halo->field_count; i++)
        if (halo->fields[i].field < all->schedule->swapped_count &&
            !add_field(all, permutation[halo->fields[i].field]))
            return false;
    int32_t kept = 0;
    for (const use *next = all->uses; next < all->uses + all->count; next++) {
        const bool written = find_field(halo, next->field);
        const bool renamed = permutation && next->field < all->schedule->swapped_count &&
                             permutation[next->field] != next->field;
        if (written ? next->touch.anywhere : renamed)
            return false;
        if (written)
            all->uses[kept++] = *next;
    }
    all->count = kept;
    return true;
}

/* A field's core is that of a group times the stride of the view between them. */
static bool spread_sizes(survey *all, int axis)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (const use *next = all->uses; next < all->uses + all->count; next++) {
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

static bool find_sizes(survey *all, bool all_alike)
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
static void find_margins(survey *all, int32_t index, int axis)
{
    tl_area *group = &all->halo->groups[index];
    const tl_outline *outline = &all->schedule->outlines.items[all->halo->first_group + index];
    bool covers_core = true;
    for (const use *next = all->uses; next < all->uses + all->count; next++) {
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
    for (const use *next = all->uses; next < all->uses + all->count; next++)
        if (next->group == index)
            widen(&find_field(all->halo, next->field)->area, axis,
                  group->below[axis] * next->touch.step[axis] - next->touch.low[axis],
                  (group->above[axis] - 1) * next->touch.step[axis] + next->touch.high[axis] + 1);
}

bool tl_find_areas(const tl_schedule *schedule, const uint8_t *permutation, tl_halo *halo)
{
    survey all;
    all.schedule = schedule;
    all.halo = halo;
    all.count = 0;
    if (halo->group_count > TL_HALO_GROUPS || !note_uses(&all, permutation) ||
        !find_sizes(&all, permutation != NULL))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        for (int32_t group = halo->group_count - 1; group >= 0; group--)
            find_margins(&all, group, axis);
        for (int32_t i = 0; permutation && i < halo->field_count; i++)
            widen(&halo->growth, axis, halo->fields[i].area.below[axis], halo->fields[i].area.above[axis]);
    }
    return true;
}
