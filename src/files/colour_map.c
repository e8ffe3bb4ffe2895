#include "colour_map.h"

#include "canvas.h"
#include "scale.h"
#include "writers.h"

#include <math.h>
#include <string.h>

enum { LEFT = 80, TOP = 44, LONG_SIDE = 640, SHORT_SIDE = 160, BAR_GAP = 24, BAR_WIDTH = 20, MARGIN = 56 };

/* Every 15th colour of viridis (Nathaniel Smith and Stefan van der Walt, CC0): its lightness rises evenly. */
static const colour VIRIDIS[] = {
    {68, 1, 84},    {72, 23, 105},  {71, 42, 122},  {67, 61, 132},  {61, 78, 138},  {53, 94, 141},
    {46, 109, 142}, {41, 123, 142}, {35, 137, 142}, {31, 151, 139}, {33, 165, 133}, {46, 179, 124},
    {70, 192, 111}, {101, 203, 94}, {137, 213, 72}, {176, 221, 47}, {216, 226, 25}, {253, 231, 37}};
static const colour NOT_FINITE = {200, 200, 200};

typedef struct {
    const array *grid;
    size_t first; /* the index of the slice's first point */
    int width;
    int height;
    scale values;
} map_layout;

static colour colour_at(double share)
{
    enum { LAST = sizeof VIRIDIS / sizeof *VIRIDIS - 1 };
    if (!isfinite(share))
        return NOT_FINITE;
    int index = (int)fmin(share * LAST, LAST - 1);
    double weight = share * LAST - index;
    colour below = VIRIDIS[index];
    colour above = VIRIDIS[index + 1];
    return (colour){(uint8_t)lround(below.red + (above.red - below.red) * weight),
                    (uint8_t)lround(below.green + (above.green - below.green) * weight),
                    (uint8_t)lround(below.blue + (above.blue - below.blue) * weight)};
}

/* The picture has the domain's proportions, unless that would make it too thin to read. */
static map_layout lay_out(const grid_output *output)
{
    const array *grid = &output->grid;
    size_t points = grid->size[0] * grid->size[1];
    double aspect = (double)grid->size[0] / (double)grid->size[1] * (output->spacing[0] / output->spacing[1]);
    map_layout map = {.grid = grid,
                      .first = grid->size[2] / 2 * points,
                      .width = (int)fmax(LONG_SIDE * fmin(aspect, 1), SHORT_SIDE),
                      .height = (int)fmax(LONG_SIDE * fmin(1 / aspect, 1), SHORT_SIDE)};
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < points; i++) {
        double value = array_at(grid, map.first + i);
        low = isfinite(value) && value < low ? value : low;
        high = isfinite(value) && value > high ? value : high;
    }
    map.values = scale_linear(low, high, (int)fmin(map.height / 26.0, 10), 0);
    return map;
}

/* y = 0 is at the top, as in the images and text grids that are read. */
static void draw_field(canvas *picture, const map_layout *map)
{
    const size_t *size = map->grid->size;
    for (int row = 0; row < map->height; row++)
        for (int column = 0; column < map->width; column++) {
            size_t x = (size_t)((column + 0.5) / map->width * (double)size[0]);
            size_t y = (size_t)((row + 0.5) / map->height * (double)size[1]);
            double value = array_at(map->grid, map->first + y * size[0] + x);
            picture->pixels[(TOP + row) * picture->width + LEFT + column] =
                colour_at(scale_share(&map->values, value));
        }
    canvas_frame(picture, (position){LEFT - 1, TOP - 1}, (position){LEFT + map->width, TOP + map->height});
}

static void draw_indices(canvas *picture, const map_layout *map)
{
    scale across = scale_linear(-0.5, (double)map->grid->size[0] - 0.5, map->width / 70, 1);
    scale down = scale_linear(-0.5, (double)map->grid->size[1] - 0.5, map->height / 50, 1);
    double bottom = TOP + map->height;
    for (int i = 0; i < across.tick_count; i++) {
        double x = floor(LEFT + map->width * scale_share(&across, across.ticks[i]));
        canvas_line(picture, (position){x, bottom}, (position){x, bottom + 4}, 1, INK);
        canvas_text(picture, (position){x, bottom + 16}, ALIGN_CENTRE, scale_label(&across, i).text);
    }
    for (int i = 0; i < down.tick_count; i++) {
        double y = floor(TOP + map->height * scale_share(&down, down.ticks[i]));
        canvas_line(picture, (position){LEFT - 5, y}, (position){LEFT - 1, y}, 1, INK);
        canvas_text(picture, (position){LEFT - 8, y}, ALIGN_RIGHT, scale_label(&down, i).text);
    }
    canvas_text(picture, (position){LEFT + map->width / 2.0, bottom + 38}, ALIGN_CENTRE, "x index");
    canvas_text(picture, (position){6, TOP - 22}, ALIGN_LEFT, "y index");
}

static void draw_bar(canvas *picture, const map_layout *map)
{
    int left = LEFT + map->width + BAR_GAP;
    double right = left + BAR_WIDTH;
    double last_row = map->height - 1;
    for (int row = 0; row < map->height; row++)
        for (int column = left; column < left + BAR_WIDTH; column++)
            picture->pixels[(TOP + row) * picture->width + column] = colour_at(1 - row / last_row);
    canvas_frame(picture, (position){left - 1, TOP - 1}, (position){right, TOP + map->height});
    for (int i = 0; i < map->values.tick_count; i++) {
        double y = round(TOP + last_row * (1 - scale_share(&map->values, map->values.ticks[i])));
        canvas_line(picture, (position){right, y}, (position){right + 4, y}, 1, INK);
        canvas_text(picture, (position){right + 8, y}, ALIGN_LEFT, scale_label(&map->values, i).text);
    }
}

bool write_colour_map(FILE *stream, const void *content)
{
    const grid_output *output = content;
    map_layout map = lay_out(output);
    size_t longest_label = 4;
    for (int i = 0; i < map.values.tick_count; i++) {
        size_t length = strlen(scale_label(&map.values, i).text);
        longest_label = length > longest_label ? length : longest_label;
    }
    int width = LEFT + map.width + BAR_GAP + BAR_WIDTH + ((int)longest_label + 2) * LETTER_WIDTH;
    canvas picture;
    if (!canvas_create(&picture, width, TOP + map.height + MARGIN))
        return false;

    char title[100];
    if (output->grid.rank == 3)
        snprintf(title, sizeof title, "%s at z = %zu", output->name, output->grid.size[2] / 2);
    else
        snprintf(title, sizeof title, "%s", output->name);
    canvas_text(&picture, (position){LEFT + map.width / 2.0, TOP - 22}, ALIGN_CENTRE, title);
    draw_field(&picture, &map);
    draw_indices(&picture, &map);
    draw_bar(&picture, &map);
    bool done = canvas_write(&picture, stream);
    canvas_destroy(&picture);
    return done;
}
