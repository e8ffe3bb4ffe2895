/* Places each node of a window as early as its dependences allow.
 *
 * A node may share a stage with those that it depends on at the same point only, and then joins their group.
 * Any other dependence puts it into a later stage. Whether small steps do better inside the wide launches or
 * between them depends on the loop, so both are tried. */
#include "window.h"

#include <stdlib.h>

typedef struct edge {
    uint8_t dependence, declarations[2];
} edge;

static edge edge_between(const tl_window *window, const tl_node *earlier, const tl_node *later)
{
    edge found = {TL_INDEPENDENT_STEPS, {0, 0}};
    const tl_touch *touches = window->touches.items;
    for (int32_t a = earlier->first_touch; a < earlier->first_touch + earlier->touch_count; a++)
        for (int32_t b = later->first_touch; b < later->first_touch + later->touch_count; b++) {
            if (touches[a].space != touches[b].space)
                continue;
            const tl_dependence dependence = tl_dependence_between(&touches[a], &touches[b]);
            if (dependence > found.dependence)
                found = (edge){(uint8_t)dependence,
                               {(uint8_t)touches[a].declaration, (uint8_t)touches[b].declaration}};
            if (dependence == TL_OTHER_POINTS)
                return found;
        }
    return found;
}

/* Row i holds the edges from the nodes before i. */
static edge *row_of(edge *edges, int32_t node)
{
    return edges + (size_t)node * (size_t)(node - 1) / 2;
}

static int compare_slots(tl_slot a, tl_slot b)
{
    return a.phase != b.phase ? a.phase - b.phase : a.level - b.level;
}

static tl_slot slot_after(tl_slot slot)
{
    return slot.phase % 2 ? (tl_slot){slot.phase + 1, 0} : (tl_slot){slot.phase, slot.level + 1};
}

static void move_behind(tl_node *nodes, int32_t index, int32_t cause, tl_cut_kind kind, edge why)
{
    tl_node *node = &nodes[index];
    const tl_slot slot = slot_after(nodes[cause].slot);
    if (compare_slots(slot, node->slot) <= 0)
        return;
    node->slot = slot;
    node->cause = cause;
    node->cut = (tl_cut){kind, {nodes[cause].item, node->item}, {why.declarations[0], why.declarations[1]}};
}

static void find_earliest_slot(tl_node *nodes, int32_t index, const edge *row)
{
    tl_node *node = &nodes[index];
    if (node->finishes)
        move_behind(nodes, index, index - 1, TL_CUT_REDUCTION, row[index - 1]);
    for (int32_t i = 0; i < index; i++) {
        if (row[i].dependence == TL_OTHER_POINTS)
            move_behind(nodes, index, i, TL_CUT_DEPENDENCE, row[i]);
        else if (row[i].dependence == TL_SAME_POINT && nodes[i].module != node->module)
            move_behind(nodes, index, i, TL_CUT_MODULE, row[i]);
        else if (row[i].dependence == TL_SAME_POINT && compare_slots(nodes[i].slot, node->slot) > 0)
            node->slot = nodes[i].slot;
    }
}

/* Merges the node with the groups that it depends on in its stage, unless their hull would be mostly empty,
 * as that of a row and a column is, or too large for the one block of an even phase. */
static bool join_groups(tl_window *window, int32_t index, const edge *row)
{
    tl_node *nodes = window->nodes.items, *node = &nodes[index];
    bool joins[2 * TL_WINDOW_STEPS] = {false};
    int32_t first = index, partner = -1;
    tl_box hull = node->bounds;
    int64_t rounds = node->rounds;
    for (int32_t i = 0; i < index; i++) {
        const int32_t group = nodes[i].group;
        if (row[i].dependence != TL_SAME_POINT || compare_slots(nodes[i].slot, node->slot) != 0 ||
            joins[group])
            continue;
        joins[group] = true;
        partner = i;
        first = group < first ? group : first;
        hull = tl_hull(&hull, &nodes[group].bounds);
        rounds += nodes[group].group_rounds;
    }
    if (partner < 0)
        return true;
    const int64_t hull_rounds = tl_rounds_of(&hull);
    if (hull_rounds > 2 * rounds + 8 ||
        (node->slot.phase % 2 == 0 && hull_rounds > window->schedule->tuning.small_rounds)) {
        move_behind(nodes, index, partner, TL_CUT_SHAPE, row[partner]);
        return false;
    }
    for (int32_t i = first; i <= index; i++)
        if (i == index || joins[nodes[i].group])
            nodes[i].group = first;
    nodes[first].bounds = hull;
    nodes[first].group_rounds = rounds;
    return true;
}

/* A finish that no step waits for goes to the end, where the check needs a block anyway. */
static void delay_finishes(tl_window *window, edge *edges)
{
    tl_node *nodes = window->nodes.items;
    int32_t last_phase = 0;
    for (int32_t i = 0; i < window->nodes.count; i++)
        last_phase = (int32_t)tl_greatest(last_phase, tl_round_up(nodes[i].slot.phase, 2));
    for (int32_t i = 0; i < window->nodes.count; i++) {
        bool free_to_move = nodes[i].finishes && nodes[i].slot.phase < last_phase;
        for (int32_t later = i + 1; free_to_move && later < window->nodes.count; later++)
            free_to_move = row_of(edges, later)[i].dependence == TL_INDEPENDENT_STEPS;
        if (free_to_move)
            nodes[i].slot = (tl_slot){last_phase, 0};
    }
}

static int32_t place_nodes(tl_window *window, edge *edges, bool small_steps_between)
{
    for (int32_t i = 0; i < window->nodes.count; i++) {
        tl_node *node = &window->nodes.items[i];
        const bool wide =
            !node->finishes && (!small_steps_between || node->rounds > window->schedule->tuning.small_rounds);
        node->slot = (tl_slot){0, 0};
        node->group = i;
        node->bounds = node->item->box;
        node->group_rounds = node->rounds;
        node->cause = -1;
        find_earliest_slot(window->nodes.items, i, row_of(edges, i));
        do {
            if (wide && node->slot.phase % 2 == 0)
                node->slot = (tl_slot){node->slot.phase + 1, 0};
        } while (!join_groups(window, i, row_of(edges, i)));
    }
    delay_finishes(window, edges);
    return tl_arrange(window);
}

tl_status tl_place_nodes(tl_window *window)
{
    const int32_t count = window->nodes.count;
    edge *edges = tl_zeroed((size_t)count * (size_t)count / 2, sizeof *edges);
    if (!edges)
        return TL_ERROR_MEMORY;
    for (int32_t later = 0; later < count; later++)
        for (int32_t earlier = 0; earlier < later; earlier++)
            row_of(edges, later)[earlier] =
                edge_between(window, &window->nodes.items[earlier], &window->nodes.items[later]);
    const int32_t inside = place_nodes(window, edges, false);
    if (place_nodes(window, edges, true) > inside)
        place_nodes(window, edges, false);
    free(edges);
    return TL_OK;
}
