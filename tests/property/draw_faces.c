/* Draws steps that carry a few layers from one side of a grid to the other, as a periodic axis that is
 * written by hand. */
#include "use.h"

/* Adds an operand whose view puts the box's first layer at `layer`. False if it does not fit. */
static bool add_layers(const struct world *world, struct use *use, int field, int axis, int64_t layer)
{
    struct operand *operand = &use->operands[use->operand_count];
    *operand = (struct operand){&use->step->declarations()[use->operand_count], field, .viewed = true};
    use->operand_count++;
    operand->view.origin[axis] = layer - use->box.begin[axis];
    for (int along = 0; along < 3; along++) {
        operand->first[along] = operand->view.origin[along] + use->box.begin[along];
        operand->last[along] = operand->view.origin[along] + use->box.end[along] - 1;
    }
    return operand->view.origin[axis] >= 0 && operand->last[axis] < world->size[axis];
}

/* It reads at the very points that the last step wrote, so the two can fuse, and it writes far from them. */
static bool draw_fused_face(struct world *world, struct use *use, int to, int axis, int64_t depth)
{
    const entry *last = &world->last;
    *use = begin_use(world, STEP_blend);
    use->box = last->box;
    if (use->box.end[axis] > use->box.begin[axis] + depth)
        use->box.end[axis] = use->box.begin[axis] + depth;
    if (!add_layers(world, use, to, axis, world->size[axis] - depth - draw(world, 2)))
        return false;
    struct operand *in = &use->operands[use->operand_count++];
    *in = (struct operand){&use->step->declarations()[1], last->fields[0], world->has[VIEWS],
                           .view = last->views[0]};
    for (int along = 0; along < 3; along++) {
        in->first[along] = in->view.origin[along] + use->box.begin[along] * in->view.stride[along];
        in->last[along] = in->view.origin[along] + (use->box.end[along] - 1) * in->view.stride[along];
    }
    return true;
}

static bool follows_stencil(const struct world *world)
{
    const step_number step = world->last.step;
    return step == STEP_smooth || step == STEP_lean || step == STEP_diffuse;
}

/* A CPU shares out the last axis first, so that one is favoured. */
static int draw_axis(struct world *world)
{
    if (one_in(world, 2))
        return (int)draw(world, 3);
    return world->size[2] > 1 ? 2 : world->size[1] > 1 ? 1 : 0;
}

static bool draw_any_face(struct world *world, struct use *use)
{
    const int axis = draw_axis(world), field = (int)draw(world, 2);
    const int other = one_in(world, 2) ? field : 1 - field;
    const int64_t depth = 1 + draw(world, 2), inset = draw(world, 3), top = world->size[axis] - depth;
    if (follows_stencil(world) && one_in(world, 2))
        return draw_fused_face(world, use, field, axis, depth);
    const bool both = one_in(world, 2), upwards = one_in(world, 2), outwards = one_in(world, 2);
    const int64_t written = outwards ? 0 : inset, read = outwards ? inset : 0;
    *use = begin_use(world, both ? STEP_join : STEP_blend);
    use->box = tl_box_3d(0, world->size[0], 0, world->size[1], 0, world->size[2]);
    use->box.end[axis] = depth;
    return add_layers(world, use, field, axis, upwards ? top - written : written) &&
           add_layers(world, use, field, axis, upwards ? read : top - read) &&
           (!both || (add_layers(world, use, other, axis, upwards ? written : top - written) &&
                      add_layers(world, use, other, axis, upwards ? top - read : read)));
}

bool draw_face(struct world *world, struct use *use)
{
    return draw_any_face(world, use) && !points_race(world, use);
}
