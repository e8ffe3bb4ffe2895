/* Draws a reduction along axes, into the world's profile or into a line or plane of an ordinary field. */
#include "use.h"

static struct operand draw_results(struct world *world, const tl_box *box)
{
    if (one_in(world, 3))
        return (struct operand){.field = world->profile};
    struct operand into = {.field = (int)draw(world, world->swappable), .viewed = true};
    const int64_t reduced = draw_axes(world);
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = into.view.size[axis] = reduced >> axis & 1 ? 1 : box->end[axis];
        const int64_t stride = into.view.stride[axis] =
            2 * size <= world->size[axis] ? 1 + draw(world, 2) : 1;
        const int64_t room = world->size[axis] - (size - 1) * stride;
        into.view.origin[axis] = one_in(world, 3) ? draw(world, room) : draw(world, 2) * (room - 1);
    }
    return into;
}

void add_random_profile(struct world *world, tl_loop *block)
{
    static const char *const names[] = {
        [TL_REDUCE_SUM] = "sum", [TL_REDUCE_MAX] = "max", [TL_REDUCE_MIN] = "min"};
    const tl_reduction kind = one_in(world, 2)   ? TL_REDUCE_SUM
                              : one_in(world, 2) ? TL_REDUCE_MAX
                                                 : TL_REDUCE_MIN;
    const tl_declaration terms = {.kind = TL_KIND_READ, .type = one_in(world, 4) ? TL_F32 : TL_F64};
    struct use use;
    struct operand *from = &use.operands[0], into;
    do {
        use = (struct use){.box = draw_box(world, false)};
        into = draw_results(world, &use.box);
    } while (!draw_operand(world, &use, &terms) || from->field == into.field);
    tl_box box = use.box;
    box.colour = TL_ALL_POINTS;
    memcpy(from->view.size, box.end, sizeof box.end);
    tell(world, "%s of [%ld,%ld) [%ld,%ld) [%ld,%ld)", names[kind], box.begin[0], box.end[0], box.begin[1],
         box.end[1], box.begin[2], box.end[2]);
    tl_field *source = handle_of(world, "from", from);
    tl_loop_reduce(block, kind, source, box, handle_of(world, "into", &into));
    tell(world, "\n");
    record(world, (entry){.kind = PROFILE,
                          .holder = block,
                          .reduction = kind,
                          .box = box,
                          .fields = {from->field, into.field},
                          .views = {from->view, into.view}});
}
