/* Two large steps and forty small ones, with no hint of how to run them. Neighbouring slabs share a line, so
 * their order matters. */
#ifndef SLABS_LOOP_H
#define SLABS_LOOP_H

#include <tailloop/tailloop.h>

#include "slabs_steps.h"

/* The fields are at least 101 by 301 points. The caller gives the loop its count. */
static inline tl_loop *slabs_loop(tl_context *context, tl_field *a, tl_field *b, tl_field *c)
{
    const tl_box all = tl_box_of(a, 0);
    const int64_t width = all.end[0], height = all.end[1];
    tl_loop *loop = tl_loop_create(context, "slabs");

    TL_ADD_STEP(loop, add_product, all, .sum = a, .left = c, .right = b);
    for (int x = 0; x < 100; x += 10)
        TL_ADD_STEP(loop, scale_slab, tl_box_2d(x, x + 11, 0, height), .field = a, .factor = 0.9);
    TL_ADD_STEP(loop, add_product, all, .sum = b, .left = c, .right = a);
    for (int y = 0; y < 300; y += 10)
        TL_ADD_STEP(loop, scale_slab, tl_box_2d(0, width, y, y + 11), .field = b, .factor = 1.1);
    return loop;
}

#endif
