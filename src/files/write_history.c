#include "canvas.h"
#include "format.h"
#include "output.h"
#include "path.h"
#include "plot.h"
#include "writers.h"

static bool write_table(FILE *stream, const void *content, failure *error)
{
    (void)error;
    const history_output *history = content;
    fputs("iteration,value\n", stream);
    for (size_t i = 0; i < history->count; i++)
        fprintf(stream, "%.0f,%s\n", history->iterations[i], format_exact(history->values[i], false).text);
    return true;
}

static bool check_format(const char *path, failure *error)
{
    if (path_has_extension(path, ".png"))
        return canvas_can_write(error) || fail_in(error, path);
    if (path_has_extension(path, ".csv"))
        return true;
    fail(error, FAILURE_INPUT, "the name of a history must end in .csv or .png");
    return fail_in(error, path);
}

bool history_probe(const char *path, failure *error)
{
    return check_format(path, error) && output_probe(path, error);
}

bool history_write(const char *path, const history_output *content, failure *error)
{
    if (!check_format(path, error))
        return false;
    if (path_has_extension(path, ".csv"))
        return output_write(path, write_table, content, error);
    plot_series series = {.count = content->count, .x = content->iterations, .y = content->values};
    line_plot plot = {.title = content->title,
                      .x = {.label = "iteration", .whole = true},
                      .y = {.label = content->value_name, .logarithmic = true},
                      .series = &series,
                      .series_count = 1};
    return plot_write(path, &plot, error);
}
