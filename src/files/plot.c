#include "plot.h"

#include "canvas.h"
#include "output.h"
#include "scale.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { LEFT = 100, TOP = 60, WIDTH = 640, HEIGHT = 400, MARGIN = 60, LEGEND_KEY = 44, MOST_MARKERS = 50 };

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const colour COLOURS[] = {{0, 114, 178}, {213, 94, 0},   {0, 158, 115}, {204, 121, 167},
                                 {230, 159, 0}, {86, 180, 233}, {0, 0, 0},     {200, 190, 40}};
static const colour GRID = {225, 225, 225};

static scale fit_scale(const line_plot *plot, const plot_axis *axis)
{
    double low = axis->from_zero && !axis->logarithmic ? 0 : INFINITY;
    double high = -low;
    for (size_t s = 0; s < plot->series_count; s++)
        for (size_t i = 0; i < plot->series[s].count; i++) {
            double value = axis == &plot->x ? plot->series[s].x[i] : plot->series[s].y[i];
            if (isfinite(value) && (value > 0 || !axis->logarithmic)) {
                low = fmin(low, value);
                high = fmax(high, value);
            }
        }
    if (axis->logarithmic)
        return scale_logarithmic(low, high, 10);
    if (axis->from_zero)
        high = fmin(high * 1.05, DBL_MAX);
    return scale_linear(low, high, 8, axis->whole ? 1 : 0);
}

static position locate(const scale *across, const scale *up, double x, double y)
{
    return (position){LEFT + WIDTH * scale_share(across, x), TOP + HEIGHT * (1 - scale_share(up, y))};
}

static void draw_axes(canvas *picture, const line_plot *plot, const scale *across, const scale *up)
{
    for (int i = 0; i < across->tick_count; i++) {
        double x = round(locate(across, up, across->ticks[i], up->low).x);
        canvas_line(picture, (position){x, TOP}, (position){x, TOP + HEIGHT + 4}, 1, GRID);
        canvas_text(picture, (position){x, TOP + HEIGHT + 16}, ALIGN_CENTRE, scale_label(across, i).text);
    }
    for (int i = 0; i < up->tick_count; i++) {
        double y = round(locate(across, up, across->low, up->ticks[i]).y);
        canvas_line(picture, (position){LEFT - 4, y}, (position){LEFT + WIDTH, y}, 1, GRID);
        canvas_text(picture, (position){LEFT - 8, y}, ALIGN_RIGHT, scale_label(up, i).text);
    }
    canvas_frame(picture, (position){LEFT, TOP}, (position){LEFT + WIDTH, TOP + HEIGHT});
    canvas_text(picture, (position){LEFT + WIDTH / 2.0, 18}, ALIGN_CENTRE, plot->title);
    canvas_text(picture, (position){LEFT + WIDTH / 2.0, TOP + HEIGHT + 40}, ALIGN_CENTRE, plot->x.label);
    canvas_text(picture, (position){20, TOP - 18}, ALIGN_LEFT, plot->y.label);
}

static void draw_series(canvas *picture, const plot_series *series, const scale *across, const scale *up,
                        colour ink)
{
    position previous = {NAN, NAN};
    for (size_t i = 0; i < series->count; i++) {
        position point = locate(across, up, series->x[i], series->y[i]);
        if (isfinite(point.x + point.y) && isfinite(previous.x + previous.y))
            canvas_line(picture, previous, point, 2, ink);
        if (isfinite(point.x + point.y) && series->count <= MOST_MARKERS)
            canvas_line(picture, point, point, 7, ink);
        previous = point;
    }
}

static bool write_plot(FILE *stream, const void *content)
{
    const line_plot *plot = content;
    int legend_width = 0;
    for (size_t s = 0; s < plot->series_count; s++)
        if (plot->series[s].name)
            legend_width =
                (int)fmax(legend_width, (double)strnlen(plot->series[s].name, 60) * LETTER_WIDTH + 20);
    canvas picture;
    if (!canvas_create(&picture, LEFT + WIDTH + MARGIN + legend_width, TOP + HEIGHT + MARGIN))
        return false;

    scale across = fit_scale(plot, &plot->x);
    scale up = fit_scale(plot, &plot->y);
    draw_axes(&picture, plot, &across, &up);
    for (size_t s = 0; s < plot->series_count; s++) {
        colour ink = COLOURS[s % (sizeof COLOURS / sizeof *COLOURS)];
        position key = {LEFT + WIDTH + LEGEND_KEY, TOP + 8 + 24 * (double)s};
        draw_series(&picture, &plot->series[s], &across, &up, ink);
        if (plot->series[s].name)
            canvas_line(&picture, (position){key.x - 24, key.y}, key, 4, ink);
        canvas_text(&picture, (position){key.x + 8, key.y}, ALIGN_LEFT, plot->series[s].name);
    }
    bool done = canvas_write(&picture, stream);
    canvas_destroy(&picture);
    return done;
}

bool plot_write(const char *path, const line_plot *plot)
{
    return output_write(path, write_plot, plot);
}
