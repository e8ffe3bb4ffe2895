#include "cases.h"

#include <stdlib.h>
#include <string.h>

static const tl_box *box_of(const tl_schedule *schedule, int32_t task)
{
    return &schedule->tasks.items[task].box;
}

static bool same_operand(const tl_use *a, const tl_use *b)
{
    const size_t place = a->declaration->binding;
    if (a->declaration->kind == TL_KIND_VALUE)
        return memcmp(a->step->bytes + place, b->step->bytes + place, a->declaration->size) == 0;
    if (!a->binding->field)
        return a->binding->loop == b->binding->loop && a->binding->parameters == b->binding->parameters;
    return a->operand->field == b->operand->field && a->operand->offset == b->operand->offset &&
           memcmp(a->binding->field->origin, b->binding->field->origin, sizeof a->binding->field->origin) ==
               0 &&
           memcmp(a->binding->field->step, b->binding->field->step, sizeof a->binding->field->step) == 0;
}

/* Whether the code of the first tasks would do for the second, once this axis is settled. */
static bool are_alike(const tl_schedule *schedule, const tl_tasks *first, const tl_tasks *second, int axis)
{
    if (first->count != second->count)
        return false;
    for (tl_use a = {0}, b = {0}; tl_next_use(schedule, first, &a) && tl_next_use(schedule, second, &b);) {
        const size_t lower = (size_t)axis * sizeof(int64_t);
        if (a.task != b.task && (a.step->step != b.step->step || !same_operand(&a, &b) ||
                                 memcmp(a.step->box.begin, b.step->box.begin, lower) != 0 ||
                                 memcmp(a.step->box.end, b.step->box.end, lower) != 0))
            return false;
    }
    return true;
}

static int compare_cuts(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void find_cuts(tl_cases *cases)
{
    for (int32_t i = 0; i < cases->tasks->count; i++) {
        const tl_box *box = box_of(cases->schedule, cases->tasks->items[i]);
        cases->cuts[cases->cut_count++] = box->begin[cases->axis];
        cases->cuts[cases->cut_count++] = box->end[cases->axis];
    }
    qsort(cases->cuts, (size_t)cases->cut_count, sizeof *cases->cuts, compare_cuts);
}

/* Those between a cut and the next; none if the two are equal. */
static void tasks_after(const tl_cases *cases, int32_t cut, tl_tasks *inside)
{
    inside->count = 0;
    for (int32_t i = 0; i < cases->tasks->count && cases->cuts[cut] < cases->cuts[cut + 1]; i++) {
        const tl_box *box = box_of(cases->schedule, cases->tasks->items[i]);
        if (box->begin[cases->axis] <= cases->cuts[cut] && cases->cuts[cut] < box->end[cases->axis])
            inside->items[inside->count++] = cases->tasks->items[i];
    }
}

static void add_range(tl_case *found, int64_t from, int64_t to)
{
    if (found->range_count == 0 || found->ranges[found->range_count - 1][1] != from)
        found->ranges[found->range_count++][0] = from;
    found->ranges[found->range_count - 1][1] = to;
}

bool tl_next_case(tl_cases *cases, tl_case *found)
{
    if (cases->cut_count == 0)
        find_cuts(cases);
    for (found->range_count = 0; found->range_count == 0 && cases->next + 1 < cases->cut_count;
         cases->next++) {
        tasks_after(cases, cases->next, &found->tasks);
        if (cases->taken[cases->next] || found->tasks.count == 0)
            continue;
        for (int32_t cut = cases->next; cut + 1 < cases->cut_count; cut++) {
            tl_tasks other;
            tasks_after(cases, cut, &other);
            if (cases->taken[cut] || !are_alike(cases->schedule, &found->tasks, &other, cases->axis))
                continue;
            cases->taken[cut] = true;
            add_range(found, cases->cuts[cut], cases->cuts[cut + 1]);
        }
    }
    return found->range_count > 0;
}

int32_t tl_count_cases(const tl_schedule *schedule, const tl_tasks *tasks, int axis)
{
    if (axis < 0 || tasks->count == 1)
        return 1;
    tl_cases cases = {.schedule = schedule, .tasks = tasks, .axis = axis};
    tl_case found;
    int32_t count = 0;
    while (count <= TL_MOST_CASES && tl_next_case(&cases, &found))
        count += tl_count_cases(schedule, &found.tasks, axis - 1);
    return count;
}
