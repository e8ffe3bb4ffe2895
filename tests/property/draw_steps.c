/* Draws one use of a step: a box, and an argument for each of its declarations, until they are legal. */
#include "world.h"

#define STEP_ADDRESS(name) TL_STEP_OF(name),
static const tl_step *const steps[] = {RANDOM_STEPS(STEP_ADDRESS)};

struct operand {
    const tl_declaration *declaration;
    int field;
    bool viewed;
    tl_view view;
    int64_t first[3], last[3]; /* the elements of the field that it may touch */
};

struct use {
    step_number number;
    const tl_step *step;
    tl_box box;
    layout at;
    struct operand operands[2];
    int operand_count;
};

static bool declares(const tl_step *step, tl_kind kind)
{
    for (int i = 0; i < step->declaration_count; i++)
        if (step->declarations()[i].kind == kind)
            return true;
    return false;
}

static void draw_range(struct world *world, int axis, tl_box *box)
{
    const int64_t size = world->size[axis], margin = draw(world, 3), cut = draw(world, size);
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

static tl_box draw_box(struct world *world, bool one_point)
{
    tl_box box = world->last_box;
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

/* False if the box, with its reach, leaves the field. It may reach below a view's origin. */
static bool place_axis(struct world *world, const struct use *use, struct operand *operand, int axis,
                       bool moved)
{
    const int64_t size = world->fields[operand->field].size[axis];
    const int *reach = operand->declaration->reach[axis];
    const bool may_stride = operand->viewed && size > 2 && 2 * (use->box.end[axis] - 1 + reach[1]) < size;
    const int64_t stride = may_stride && one_in(world, 2) ? 2 : 1;
    const int64_t low = (use->box.begin[axis] + (size > 1 ? reach[0] : 0)) * stride;
    const int64_t high = (use->box.end[axis] - 1 + (size > 1 ? reach[1] : 0)) * stride;
    const int64_t room = size - (high > stride ? high : stride);
    const int64_t origin = moved && room > 0 ? draw(world, one_in(world, 2) && room > 2 ? 2 : room) : 0;
    operand->view.origin[axis] = origin;
    operand->view.stride[axis] = stride;
    operand->first[axis] = origin + low;
    operand->last[axis] = origin + high;
    return operand->first[axis] >= 0 && operand->last[axis] < size;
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

static bool draw_operand(struct world *world, struct use *use, const tl_declaration *declaration)
{
    struct operand *operand = &use->operands[use->operand_count++];
    operand->declaration = declaration;
    do
        operand->field = draw_field(world);
    while ((int)world->fields[operand->field].type != declaration->type);
    const int64_t *size = world->fields[operand->field].size;
    const bool anywhere = declaration->kind == TL_KIND_TABLE || declaration->kind == TL_KIND_SCATTER;
    operand->viewed = world->has[VIEWS] && !anywhere && one_in(world, 2);
    const bool moved = operand->viewed && !one_in(world, 3);
    for (int axis = 0; axis < 3; axis++) {
        if (anywhere) {
            use->at.size[axis] = size[axis];
            operand->last[axis] = size[axis] - 1;
        } else if (!place_axis(world, use, operand, axis, moved)) {
            return false;
        }
    }
    return true;
}

/* The first operand is the one that a step writes. */
static bool points_race(const struct world *world, const struct use *use)
{
    const struct operand *out = &use->operands[0], *in = &use->operands[1];
    if (use->operand_count < 2 || world->fields[out->field].memory != world->fields[in->field].memory)
        return false;
    if (out->field != in->field)
        return true;
    for (int axis = 0; axis < 3; axis++)
        if (out->last[axis] < in->first[axis] || in->last[axis] < out->first[axis])
            return false;
    const bool reads_faces = use->step == &tl_step_smooth || use->step == &tl_step_diffuse;
    const bool in_place = use->step == &tl_step_blend || (reads_faces && use->box.colour != TL_ALL_POINTS);
    return !in_place || memcmp(&out->view, &in->view, sizeof in->view) != 0;
}

static bool draw_use(struct world *world, const scope *place, bool any_step, struct use *use)
{
    const int64_t index = draw(world, (int64_t)COUNT_OF(steps) - (world->has[TWO_MODULES] ? 0 : 2));
    const tl_step *step = steps[index];
    const bool stops = declares(step, TL_KIND_FLAG);
    if ((stops && !place->flagged) || !(any_step || stops || world->steps >> index & 1))
        return false;
    *use = (struct use){.number = (step_number)index,
                        .step = step,
                        .at = {world->size[0] > 1, world->size[1] > 1, world->size[2] > 1,
                               .components = (int)world->components}};
    use->at.salt = random_fraction(&world->random);
    for (int attempt = 0; attempt < 8; attempt++) {
        use->box = draw_box(world, stops || declares(step, TL_KIND_SCALAR_UPDATE));
        use->operand_count = 0;
        memset(use->operands, 0, sizeof use->operands);
        bool fits = true;
        for (int i = 0; fits && i < step->declaration_count; i++)
            if (step->declarations()[i].kind <= TL_KIND_SCATTER)
                fits = draw_operand(world, use, &step->declarations()[i]);
        if (fits && !points_race(world, use))
            return true;
    }
    return false;
}

/* Carries a few layers from one side of a field to the other, as a periodic axis that is written by hand. */
static bool draw_face(struct world *world, struct use *use)
{
    const int axis = (int)draw(world, 3), field = (int)draw(world, 2);
    const int64_t size = world->size[axis], depth = 1 + draw(world, 2), inset = draw(world, 3);
    const bool upwards = one_in(world, 2);
    *use = (struct use){.number = STEP_blend,
                        .step = steps[STEP_blend],
                        .box = tl_box_3d(0, world->size[0], 0, world->size[1], 0, world->size[2]),
                        .at = {.components = (int)world->components, .salt = random_fraction(&world->random)},
                        .operands = {{.field = field, .viewed = true}, {.field = field, .viewed = true}},
                        .operand_count = 2};
    use->box.end[axis] = depth;
    use->operands[0].view.origin[axis] = upwards ? size - depth : 0;
    use->operands[1].view.origin[axis] = upwards ? inset : size - depth - inset;
    return size >= 2 * depth + inset;
}

static tl_field *handle_of(struct world *world, const char *name, const struct operand *operand)
{
    const int64_t *origin = operand->view.origin, *stride = operand->view.stride;
    tl_field *field = world->fields[operand->field].handle;
    tell(world, " %s=field %d", name, operand->field);
    if (!operand->viewed)
        return field;
    tell(world, "(from %ld,%ld,%ld by %ld,%ld,%ld)", origin[0], origin[1], origin[2], stride[0], stride[1],
         stride[2]);
    return tl_field_view(field, operand->view);
}

/* Fills in the struct that TL_ADD_STEP would. The scalars of one step all differ. */
static void bind(struct world *world, const scope *place, const struct use *use, char *bindings)
{
    const struct operand *next_operand = use->operands;
    int64_t scalar = draw(world, SCALARS);
    entry added = {.kind = STEP, .holder = place->block, .step = use->number, .box = use->box, .at = use->at};
    int *next_scalar = added.scalars;
    for (int i = 0; i < use->operand_count; i++) {
        added.fields[i] = use->operands[i].field;
        added.views[i] = use->operands[i].view;
    }
    for (int i = 0; i < use->step->declaration_count; i++) {
        const tl_declaration *declaration = &use->step->declarations()[i];
        const void *handle = &world->bias;
        if (declaration->kind <= TL_KIND_SCATTER) {
            handle = handle_of(world, declaration->name, next_operand++);
        } else if (declaration->kind >= TL_KIND_SCALAR) {
            scalar = (scalar + 1 + draw(world, SCALARS - 1)) % SCALARS;
            handle = world->scalars[scalar];
            *next_scalar++ = (int)scalar;
            tell(world, " %s=scalar %ld", declaration->name, scalar);
        } else if (declaration->kind == TL_KIND_ITERATION) {
            const int64_t depth = draw(world, place->loop_count);
            handle = added.counted = place->loops[depth];
            tell(world, " n=depth %ld", depth);
        } else if (declaration->kind == TL_KIND_FLAG) {
            handle = added.flagged = place->flagged;
        }
        if (declaration->kind == TL_KIND_VALUE)
            memcpy(bindings + declaration->binding, &use->at, sizeof use->at);
        else
            memcpy(bindings + declaration->binding, &handle, sizeof handle);
    }
    record(world, added);
}

void add_random_step(struct world *world, const scope *place, bool stops)
{
    struct use use;
    const bool face = world->has[FACES] && !stops && one_in(world, 2) && draw_face(world, &use);
    for (int attempt = 0;
         !face && (!draw_use(world, place, attempt > 50, &use) || (stops && use.step != &tl_step_halt));)
        attempt++;
    const tl_box box = use.box;
    if (!face && !declares(use.step, TL_KIND_SCALAR_UPDATE) && !declares(use.step, TL_KIND_FLAG))
        world->last_box = box;
    tell(world, "%s [%ld,%ld) [%ld,%ld) [%ld,%ld) colour %d", use.step->name, box.begin[0], box.end[0],
         box.begin[1], box.end[1], box.begin[2], box.end[2], (int)box.colour);
    _Alignas(layout) char bindings[sizeof(layout) + 4 * sizeof(void *)];
    bind(world, place, &use, bindings);
    tell(world, "\n");
    tl_loop_add_step(place->block, use.step, box, bindings);
}
