/* Draws one use of a step: a box, and an argument for each of its declarations, until they are legal. */
#include "use.h"

#define STEP_ADDRESS(name) TL_STEP_OF(name),
static const tl_step *const steps[] = {RANDOM_STEPS(STEP_ADDRESS)};

static bool declares(const tl_step *step, tl_kind kind)
{
    for (int i = 0; i < step->declaration_count; i++)
        if (step->declarations()[i].kind == kind)
            return true;
    return false;
}

struct use begin_use(struct world *world, step_number number)
{
    return (struct use){.number = number,
                        .step = steps[number],
                        .at = {world->size[0] > 1, world->size[1] > 1, world->size[2] > 1,
                               .components = (int)world->components,
                               .salt = random_fraction(&world->random)}};
}

/* So that a field of the world's size can serve as the fine one. */
static void halve(tl_box *box)
{
    for (int axis = 0; axis < 3; axis++) {
        box->begin[axis] = (box->begin[axis] + (box->end[axis] - box->begin[axis] > 1)) / 2;
        box->end[axis] = box->end[axis] / 2 > box->begin[axis] ? box->end[axis] / 2 : box->begin[axis] + 1;
    }
}

/* A world with complex or periodic fields, or a face just written, favours the steps that make something of
 * them. */
static bool draw_number(struct world *world, bool any_step, step_number *number)
{
    if (world->has[COMPLEX] && one_in(world, 8)) {
        *number = STEP_twist;
        return true;
    }
    if ((world->has[PERIODIC] && one_in(world, 12)) || (world->joined >= 0 && one_in(world, 2))) {
        *number = one_in(world, 2) ? STEP_smooth : STEP_lean;
        return true;
    }
    *number = (step_number)draw(world, (int64_t)COUNT_OF(steps) - (world->has[TWO_MODULES] ? 0 : 2));
    return *number != STEP_join && *number != STEP_twist &&
           (any_step || *number == STEP_halt || world->steps >> *number & 1);
}

static bool draw_use(struct world *world, const scope *place, bool any_step, struct use *use)
{
    step_number index;
    if (!draw_number(world, any_step, &index) || (index == STEP_halt && !place->flagged))
        return false;
    const tl_step *step = steps[index];
    const bool stops = index == STEP_halt;
    *use = begin_use(world, index);
    /* A step of more fields fits less often. */
    for (int attempt = 0; attempt < (index == STEP_twist || index == STEP_regrid ? 32 : 8); attempt++) {
        use->box = draw_box(world, stops || declares(step, TL_KIND_SCALAR_UPDATE));
        if (index == STEP_regrid && one_in(world, 2))
            halve(&use->box);
        use->operand_count = 0;
        bool fits = true;
        for (int i = 0; fits && i < step->declaration_count; i++)
            if (step->declarations()[i].type)
                fits = draw_operand(world, use, &step->declarations()[i]);
        if (fits && !points_race(world, use))
            return true;
    }
    return false;
}

/* Fills in the struct that TL_ADD_STEP would. The scalars of one step all differ. */
static entry bind(struct world *world, const scope *place, const struct use *use, char *bindings)
{
    const struct operand *next_operand = use->operands;
    int64_t scalar = draw(world, SCALARS);
    entry added = {.kind = STEP, .holder = place->block, .step = use->number, .box = use->box, .at = use->at};
    int *next_scalar = added.scalars;
    added.field_count = use->operand_count;
    added.crosses = crosses_seam(world, use);
    for (int i = 0; i < use->operand_count; i++) {
        added.fields[i] = use->operands[i].field;
        added.views[i] = use->operands[i].view;
    }
    for (int i = 0; i < use->step->declaration_count; i++) {
        const tl_declaration *declaration = &use->step->declarations()[i];
        const void *handle = &world->bias;
        if (declaration->type) {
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
    return added;
}

void add_random_step(struct world *world, const scope *place, bool stops)
{
    struct use use;
    const bool face = world->has[FACES] && !stops && one_in(world, 2) && draw_face(world, &use);
    for (int attempt = 0;
         !face && (!draw_use(world, place, attempt > 50, &use) || (stops && use.step != &tl_step_halt));)
        attempt++;
    const tl_box box = use.box;
    tell(world, "%s [%ld,%ld) [%ld,%ld) [%ld,%ld) colour %d", use.step->name, box.begin[0], box.end[0],
         box.begin[1], box.end[1], box.begin[2], box.end[2], (int)box.colour);
    _Alignas(layout) char bindings[sizeof(layout) + (MOST_OPERANDS + 2) * sizeof(void *)];
    const entry added = bind(world, place, &use, bindings);
    record(world, added);
    world->joined = face ? added.fields[use.number == STEP_join ? 2 : 0] : -1;
    if (!face && use.number != STEP_regrid && !declares(use.step, TL_KIND_SCALAR_UPDATE) &&
        !declares(use.step, TL_KIND_FLAG))
        world->last = added;
    tell(world, "\n");
    tl_loop_add_step(place->block, use.step, box, bindings);
}
