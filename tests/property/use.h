/* One use of a step while it is being drawn. */
#ifndef PROPERTY_USE_H
#define PROPERTY_USE_H

#include "world.h"

struct operand {
    const tl_declaration *declaration;
    int field;
    bool viewed;
    tl_view view;
    int64_t first[3], last[3]; /* the elements of the field that it may touch, ghosts included */
};

struct use {
    step_number number;
    const tl_step *step;
    tl_box box;
    layout at;
    struct operand operands[MOST_OPERANDS];
    int operand_count;
};

/* draw_steps.c */
struct use begin_use(struct world *world, step_number number);

/* draw_operands.c. A draw that returns false did not fit, and leaves nothing in the world. */
tl_box draw_box(struct world *world, bool one_point);
bool draw_operand(struct world *world, struct use *use, const tl_declaration *declaration);
bool crosses_seam(const struct world *world, const struct use *use);
bool points_race(const struct world *world, const struct use *use);
tl_field *handle_of(struct world *world, const char *name, const struct operand *operand);

/* draw_faces.c */
bool draw_face(struct world *world, struct use *use);

#endif
