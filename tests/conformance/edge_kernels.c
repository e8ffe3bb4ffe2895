/* Kernels that take a periodic field. */
#include "common_kernels.h"
#include "fixtures.h"

static void add_transform(tl_loop *loop, tl_field *from, tl_field *to, int n, double factor)
{
    tl_loop_kernel(loop, &transform_kernel, (tl_launch){.threads = {n}}, TL_ARG(from), TL_ARG(to), TL_ARG(n),
                   TL_ARG(factor), TL_ARG(0.0));
}

static tl_field *ring_of(tl_context *context, const double values[3])
{
    tl_field *ring = tl_field_create_with_edges(context, TL_F64, (tl_shape){.x = 3}, (tl_edges){{2}, {true}});
    CHECK_OK(tl_field_upload(ring, values, bytes_of(ring)));
    return ring;
}

SCENARIO(a_kernel_finds_all_ghosts_filled_and_leaves_them_stale, ON_KERNELS)
{
    tl_field *rings[] = {ring_of(context, (double[]){1, 2, 3}), ring_of(context, (double[]){4, 5, 6})},
             *seen[2];
    tl_loop *loop = tl_loop_create(context, NULL);
    add_transform(loop, rings[0], rings[0], 3, 10);
    tl_loop *both = tl_loop_side_by_side(loop);
    for (int i = 0; i < 2; i++) {
        seen[i] = tl_field_create(context, TL_F64, (tl_shape){.x = 7});
        add_transform(both, tl_field_view(rings[i], (tl_view){.origin = {-2}}), seen[i], 7, 1);
    }
    tl_loop_repeat(loop, 1);
    RUN(loop);
    CHECK_FIELD(seen[0], ((double[]){20, 30, 10, 20, 30, 10, 20}));
    CHECK_FIELD(seen[1], ((double[]){5, 6, 4, 5, 6, 4, 5}));
}

SCENARIO(the_persistent_engine_names_the_kernel_that_it_cannot_run, ON_PERSISTENT)
{
    tl_field *ring = ring_of(context, (double[]){1, 2, 3});
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, affine, tl_box_of(ring, 0), .u = ring);
    add_transform(loop, ring, ring, 3, 1);
    tl_loop_repeat(loop, 1);
    CHECK_REFUSED(tl_plan(loop), TL_ERROR_UNSUPPORTED, "transform", "use cdp or graph");
}
