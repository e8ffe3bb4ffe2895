/* Draws boxes, and fields and views that hold them, and says if a step may take them together. */
#include "use.h"

static void draw_range(struct world *world, int axis, tl_box *box)
{
    const int64_t size = world->size[axis], cut = draw(world, size);
    const int64_t margin = world->edges.periodic[axis] && !one_in(world, 4) ? 0 : draw(world, 3);
    const int64_t ranges[][2] = {{margin, size - margin},
                                 {0, 1},
                                 {size - 1, size},
                                 {0, cut + 1},
                                 {cut, size},
                                 {cut, cut + 1 + draw(world, size - cut)}};
    const int64_t *range = ranges[world->has[BOXES] && one_in(world, 2) ? draw(world, COUNT_OF(ranges)) : 0];
    box->begin[axis] = range[0] < range[1] ? range[0] : 0;
    box->end[axis] = range[0] < range[1] ? range[1] : size;
}

tl_box draw_box(struct world *world, bool one_point)
{
    tl_box box = world->last.box;
    if (box.end[0] == 0 || one_in(world, 2))
        for (int axis = 0; axis < 3; axis++)
            draw_range(world, axis, &box);
    for (int axis = 0; one_point && axis < 3; axis++) {
        box.begin[axis] += draw(world, box.end[axis] - box.begin[axis]);
        box.end[axis] = box.begin[axis] + 1;
    }
    box.colour = world->has[COLOURS] && !one_point ? (tl_colour)draw(world, 3) : TL_ALL_POINTS;
    return box;
}

static bool writes(const struct operand *operand)
{
    const tl_kind kind = operand->declaration->kind;
    return kind == TL_KIND_WRITE || kind == TL_KIND_UPDATE || kind == TL_KIND_SCATTER;
}

static int64_t centre(const struct operand *operand, int64_t index)
{
    const tl_kind kind = operand->declaration->kind;
    return kind == TL_KIND_READ_FINE ? 2 * index : kind == TL_KIND_READ_COARSE ? index / 2 : index;
}

/* False if the box, with its reach, leaves the field. It may reach below a view's origin, and a read may go
 * into the ghosts. */
static bool place_axis(struct world *world, const struct use *use, struct operand *operand, int axis,
                       bool moved)
{
    const world_field *field = &world->fields[operand->field];
    const int64_t ghosts = writes(operand) ? 0 : field->ghosts[axis], end = field->size[axis] + ghosts;
    const int *reach = operand->declaration->reach[axis];
    const int64_t low = centre(operand, use->box.begin[axis]) + (end > 1 ? reach[0] : 0);
    const int64_t high = centre(operand, use->box.end[axis] - 1) + (end > 1 ? reach[1] : 0);
    const int64_t stride = operand->viewed && end > 2 && 2 * high < end && one_in(world, 2) ? 2 : 1;
    const int64_t room = end - (high > 1 ? high : 1) * stride;
    int64_t origin = moved && room > 0 ? draw(world, one_in(world, 2) && room > 2 ? 2 : room) : 0;
    if (moved && low * stride + ghosts > 0)
        origin -= draw(world, ghosts + 1);
    operand->view.origin[axis] = origin;
    operand->view.stride[axis] = stride;
    operand->first[axis] = origin + low * stride;
    operand->last[axis] = origin + high * stride;
    return operand->first[axis] >= -ghosts && operand->last[axis] < end;
}

/* A table or a scatter takes a whole field, and a view of a table its ghosts too. */
static void place_anywhere(const struct world *world, struct use *use, struct operand *operand)
{
    const world_field *field = &world->fields[operand->field];
    for (int axis = 0; axis < 3; axis++) {
        const int64_t ghosts = operand->viewed ? field->ghosts[axis] : 0;
        operand->first[axis] = operand->view.origin[axis] = -ghosts;
        operand->last[axis] = field->size[axis] + ghosts - 1;
        use->at.size[axis] = operand->view.size[axis] = field->size[axis] + 2 * ghosts;
    }
}

/* Steps meet more often where they favour a few fields: those that are swapped, or those that come last,
 * which are the two aliases or the finer grid. */
static int draw_field(struct world *world)
{
    if (!world->has[FEW_FIELDS] || one_in(world, 5))
        return (int)draw(world, world->usable);
    if (world->has[VIEWS] && !world->has[ALIASES] && one_in(world, 3))
        return world->usable - 1;
    return (world->has[ALIASES] ? world->usable - 2 : 0) + (int)draw(world, 2);
}

bool draw_operand(struct world *world, struct use *use, const tl_declaration *declaration)
{
    struct operand *operand = &use->operands[use->operand_count++];
    *operand = (struct operand){.declaration = declaration};
    do
        operand->field = draw_field(world);
    while ((int)world->fields[operand->field].type != declaration->type);
    if (declaration->kind == TL_KIND_READ && declaration->type == TL_F64 && world->joined >= 0 &&
        !one_in(world, 4))
        operand->field = world->joined;
    if (declaration->kind == TL_KIND_TABLE && world->has[PROFILES] && one_in(world, 2))
        operand->field = world->profile;
    operand->viewed = world->has[VIEWS] && declaration->kind != TL_KIND_SCATTER &&
                      one_in(world, use->number == STEP_twist ? 5 : 2);
    if (declaration->kind == TL_KIND_TABLE || declaration->kind == TL_KIND_SCATTER) {
        place_anywhere(world, use, operand);
        return true;
    }
    const bool moved = operand->viewed && !one_in(world, 3);
    return place_axis(world, use, operand, 0, moved) && place_axis(world, use, operand, 1, moved) &&
           place_axis(world, use, operand, 2, moved);
}

static bool crosses_along(const struct world *world, const struct operand *operand, int axis)
{
    return operand->first[axis] < 0 || operand->last[axis] >= world->fields[operand->field].size[axis];
}

bool crosses_seam(const struct world *world, const struct use *use)
{
    bool crosses = false;
    for (int i = 0; i < use->operand_count; i++)
        for (int axis = 0; axis < 3; axis++)
            crosses |= crosses_along(world, &use->operands[i], axis);
    return crosses;
}

static bool operands_race(const struct world *world, const struct use *use, const struct operand *out,
                          const struct operand *other)
{
    const world_field *field = &world->fields[out->field];
    if (field->memory != world->fields[other->field].memory)
        return false;
    if (out->field != other->field)
        return true;
    const bool coloured = use->box.colour != TL_ALL_POINTS;
    bool apart = false;
    for (int axis = 0; axis < 3; axis++) {
        const bool crosses = crosses_along(world, other, axis);
        const int64_t stride = other->view.stride[axis] ? other->view.stride[axis] : 1;
        if (crosses && coloured && field->size[axis] % (2 * stride) != 0)
            return true;
        apart |= !crosses && (out->last[axis] < other->first[axis] || other->last[axis] < out->first[axis]);
    }
    const bool reads_faces =
        use->number == STEP_smooth || use->number == STEP_diffuse || use->number == STEP_twist;
    const bool in_place = use->number == STEP_blend || (reads_faces && coloured);
    return !apart && (!in_place || memcmp(&out->view, &other->view, sizeof out->view) != 0);
}

bool points_race(const struct world *world, const struct use *use)
{
    const struct operand *end = use->operands + use->operand_count;
    for (const struct operand *out = use->operands; out < end; out++)
        for (const struct operand *other = use->operands; writes(out) && other < end; other++)
            if (other != out && operands_race(world, use, out, other))
                return true;
    return false;
}

tl_field *handle_of(struct world *world, const char *name, const struct operand *operand)
{
    const int64_t *origin = operand->view.origin, *stride = operand->view.stride, *size = operand->view.size;
    tl_field *field = world->fields[operand->field].handle;
    tell(world, " %s=field %d", name, operand->field);
    if (!operand->viewed)
        return field;
    tell(world, "(from %ld,%ld,%ld by %ld,%ld,%ld", origin[0], origin[1], origin[2], stride[0], stride[1],
         stride[2]);
    if (size[0])
        tell(world, " for %ld,%ld,%ld", size[0], size[1], size[2]);
    tell(world, ")");
    return tl_field_view(field, operand->view);
}
