/* Tells a table of points, with a row for each, from a grid. */
#include "text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { WIDEST_TABLE = 5 };

/* "x" matches X, x (m), x_mm and x-coordinate, but not x1. */
static bool names(span cell, const char *name)
{
    size_t length = strlen(name), held = (size_t)(cell.end - cell.begin);
    return held >= length && strncasecmp(cell.begin, name, length) == 0 &&
           (held == length || !isalnum((unsigned char)cell.begin[length]));
}

static bool names_coordinates(span line, char separator, size_t width)
{
    static const char *const pairs[][2] = {
        {"x", "y"},   {"x", "z"},     {"y", "z"},        {"i", "j"},
        {"ix", "iy"}, {"row", "col"}, {"row", "column"}, {"Points:0", "Points:1"}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        bool first = false, second = false;
        size_t columns = 0;
        for (span rest = line, cell; text_next_cell(&rest, separator, &cell);) {
            columns += cell.begin < cell.end && *cell.begin != '(' && *cell.begin != '[';
            first = first || names(cell, pairs[i][0]);
            second = second || names(cell, pairs[i][1]);
        }
        /* pandas gives its index no heading, and a last column may lack its values. */
        if (first && second && columns >= 3 && columns + 1 >= width && columns <= width + 1)
            return true;
    }
    return false;
}

/* Comments count too, as numpy.savetxt writes its header as one. */
bool text_check_headings(span headings, char separator, size_t width)
{
    size_t number = 1;
    for (const char *at = headings.begin; at < headings.end; at = strchrnul(at, '\n') + 1, number++) {
        span line = {at + strspn(at, "#% \t"), strchrnul(at, '\n')};
        if (names_coordinates(line, separator, width) || names_coordinates(line, text_separator(line), width))
            return refuse(
                "line %zu (\"%.*s\") heads a table with a row for each point, and a grid is needed, with "
                "a row for each y (pandas: pivot(index='y', columns='x'), saved with header=False, "
                "index=False)",
                number, line.end - line.begin < 40 ? (int)(line.end - line.begin) : 40, line.begin);
    }
    return true;
}

/* Whether `fast` rises and starts again, the same each time, just where `slow` changes. */
static bool is_lattice(const array *grid, size_t fast, size_t slow)
{
    const double *values = grid->values;
    size_t width = grid->size[0], rows = grid->size[1], period = 1;
    while (period < rows && values[period * width + fast] > values[(period - 1) * width + fast])
        period++;
    if (period < 3 || period == rows || rows % period != 0)
        return false;
    for (size_t row = 1; row < rows; row++)
        if (values[row * width + fast] != values[row % period * width + fast] ||
            (values[row * width + slow] != values[(row - 1) * width + slow]) != (row % period == 0))
            return false;
    return true;
}

bool text_has_coordinates(const array *grid)
{
    for (size_t column = 0; grid->size[0] <= WIDEST_TABLE && column + 2 < grid->size[0]; column++)
        if (is_lattice(grid, column, column + 1) || is_lattice(grid, column + 1, column))
            return true;
    return false;
}
