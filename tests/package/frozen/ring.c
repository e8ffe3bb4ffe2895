/* Two rows go round a periodic axis in the user's memory, and are reduced along the other. */
#include "ring_steps.h"

#include <stdio.h>
#include <tailloop/tailloop.h>

int main(void)
{
    double rows[2][5] = {{0, 1, 2, 3, 0}, {0, 10, 20, 30, 0}}, sums[3] = {0}, most = 0;
    const tl_edges edges = {.ghosts = {1}, .periodic = {true}};
    tl_context *context = tl_context_create((tl_options){.engine = TL_ENGINE_CPU});
    tl_field *u = tl_field_wrap_with_edges(context, TL_F64, (tl_shape){.x = 3, .y = 2}, edges,
                                           (tl_memory){.data = rows});
    tl_field *next = tl_field_create_like(u);
    tl_field *columns = tl_field_create_with_edges(context, TL_F64, (tl_shape){.x = 3}, edges);
    tl_field *largest = tl_field_create(context, TL_F64, (tl_shape){.x = 1});
    tl_loop *loop = tl_loop_create(context, "ring");
    TL_ADD_STEP(loop, advect, tl_box_of(u, 0), .u = u, .next = next);
    tl_loop_swap(loop, u, next);
    tl_loop_reduce(loop, TL_REDUCE_SUM, u, tl_box_of(u, 0), columns);
    tl_loop_reduce(loop, TL_REDUCE_MAX, u, tl_box_of(u, 0), largest);
    tl_loop_repeat(loop, 7);
    tl_field_info info;
    const bool ran = tl_run(loop, NULL) == TL_OK && tl_field_download(columns, sums, sizeof sums) == TL_OK &&
                     tl_field_download(largest, &most, sizeof most) == TL_OK &&
                     tl_field_describe(next, &info) == TL_OK;
    printf("%s: %g %g %g\n", ran ? "ran" : tl_error(), sums[0], sums[1], sums[2]);
    tl_context_destroy(context);
    return !(ran && info.edges.periodic[0] && rows[1][1] == 30 && sums[0] == 33 && sums[1] == 11 &&
             most == 30);
}
