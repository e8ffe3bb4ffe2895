/* Making boxes. */
#include <tailloop/tailloop.h>

tl_box tl_box_3d(int64_t x_begin, int64_t x_end, int64_t y_begin, int64_t y_end, int64_t z_begin,
                 int64_t z_end)
{
    return (tl_box){.begin = {x_begin, y_begin, z_begin}, .end = {x_end, y_end, z_end}};
}

tl_box tl_box_2d(int64_t x_begin, int64_t x_end, int64_t y_begin, int64_t y_end)
{
    return tl_box_3d(x_begin, x_end, y_begin, y_end, 0, 1);
}

tl_box tl_box_1d(int64_t x_begin, int64_t x_end)
{
    return tl_box_2d(x_begin, x_end, 0, 1);
}

tl_box tl_box_of(const tl_field *field, int64_t margin)
{
    tl_box box = {0};
    tl_field_info info;
    if (tl_field_describe(field, &info) != TL_OK || margin < 0)
        return box;
    const int64_t size[3] = {info.shape.x, info.shape.y, info.shape.z};
    for (int axis = 0; axis < 3; axis++) {
        box.begin[axis] = size[axis] > 1 ? margin : 0;
        box.end[axis] = size[axis] - box.begin[axis];
    }
    return box;
}

tl_box tl_box_colour(tl_box box, tl_colour colour)
{
    box.colour = colour;
    return box;
}
