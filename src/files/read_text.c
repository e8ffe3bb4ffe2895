/* A 2D grid as text. One pass finds its shape and decimal mark, and a second converts the numbers. Where two
 * readings are possible, the file is refused. */
#include "readers.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

enum { POINT, COMMA, LONGEST_QUOTE = 40 };
static const char MARKS[] = {[POINT] = '.', [COMMA] = ','};

typedef struct {
    span text;
    size_t line; /* 0 where there is no such cell */
    size_t column;
} place;

/* Columns `first` up to `end` of a row are filled: a spreadsheet pads its rows with empty cells. */
typedef struct {
    size_t first;
    size_t end;
    size_t numbers;
} row_shape;

typedef struct {
    text_lines start; /* at the first row of numbers */
    char separator;
    row_shape shape;
    size_t rows;
    place excludes[2]; /* the first cell that is no number with this decimal mark */
    place contains[2]; /* the first cell with this mark in it */
} text_layout;

static int quoted_length(span text)
{
    return text.end - text.begin < LONGEST_QUOTE ? (int)(text.end - text.begin) : LONGEST_QUOTE;
}

static bool fail_at(place cell, const char *complaint)
{
    return refuse("line %zu, column %zu: \"%.*s\" %s", cell.line, cell.column, quoted_length(cell.text),
                  cell.text.begin, complaint);
}

static row_shape measure_row(span line, char separator, bool count_numbers)
{
    row_shape shape = {0};
    span cell;
    for (size_t column = 0; text_next_cell(&line, separator, &cell); column++) {
        if (cell.begin == cell.end)
            continue;
        if (shape.end == 0)
            shape.first = column;
        shape.end = column + 1;
        shape.numbers += count_numbers && (text_number(cell, '.', NULL) || text_number(cell, ',', NULL));
    }
    return shape;
}

/* Excel's "sep=;" names the separator. */
static char declared_separator(const char *text)
{
    text += *text == '"';
    return (char)(strncmp(text, "sep=", 4) == 0 && text[4] != '\n' ? text[4] : '\0');
}

/* The grid starts at the first line of nothing but numbers. Lines before it are titles, unless they
 * resemble its rows: dropping a row because of a typing mistake would give a wrong answer. */
static bool find_start(const char *text, text_layout *layout)
{
    char declared = declared_separator(text);
    size_t most_numbers = 0;
    for (text_lines lines = {.rest = text}; text_next_line(&lines);) {
        char separator = (char)(declared ? declared : text_separator(lines.line));
        row_shape shape = measure_row(lines.line, separator, true);
        bool complete = shape.numbers > 0 && shape.numbers == shape.end - shape.first;
        if (complete || shape.numbers > most_numbers) {
            *layout = (text_layout){.start = lines, .separator = separator, .shape = shape};
            most_numbers = shape.numbers;
        }
        if (complete)
            break;
    }
    if (most_numbers == 0)
        return false;

    size_t width = layout->shape.end - layout->shape.first;
    for (text_lines lines = {.rest = text}; text_next_line(&lines) && lines.number < layout->start.number;) {
        row_shape shape = measure_row(lines.line, layout->separator, true);
        bool mostly_numbers = shape.numbers > 1 && 2 * shape.numbers >= width;
        if (mostly_numbers || (shape.numbers > 0 && shape.end == layout->shape.end))
            layout->start = lines;
    }
    return true;
}

static bool survey_cell(text_layout *layout, place cell)
{
    size_t length = (size_t)(cell.text.end - cell.text.begin);
    bool readable[2];
    if (length == 0)
        return refuse("line %zu, column %zu is empty; every point needs a value", cell.line, cell.column);
    if (length > LONGEST_NUMBER)
        return fail_at(cell, "and so on is too long for a number");
    for (int mark = POINT; mark <= COMMA; mark++) {
        readable[mark] = text_number(cell.text, MARKS[mark], NULL);
        if (!readable[mark] && !layout->excludes[mark].line)
            layout->excludes[mark] = cell;
        if (!layout->contains[mark].line && memchr(cell.text.begin, MARKS[mark], length))
            layout->contains[mark] = cell;
    }
    if (!readable[POINT] && !readable[COMMA])
        return fail_at(cell, "is not a number; the grid must hold numbers only, with no labels or units");
    if (layout->excludes[POINT].line && layout->excludes[COMMA].line)
        return fail_at(cell, "has a different decimal mark from the numbers before it; use one throughout");
    return true;
}

static bool survey_row(text_layout *layout, const text_lines *lines)
{
    row_shape shape = measure_row(lines->line, layout->separator, false);
    if (shape.first < layout->shape.first)
        return refuse(
            "line %zu, column %zu is empty, but not in line %zu; if the grid has row and column labels, "
            "save it without them (pandas: header=False, index=False)",
            layout->start.number, shape.first + 1, lines->number);
    span rest = lines->line;
    place cell = {.line = lines->number, .column = 1};
    for (; cell.column <= shape.end && text_next_cell(&rest, layout->separator, &cell.text); cell.column++)
        if (cell.column > layout->shape.first && !survey_cell(layout, cell))
            return false;
    if (shape.end != layout->shape.end)
        return refuse("line %zu has %zu columns and line %zu has %zu; every row needs the same number",
                      lines->number, shape.end, layout->start.number, layout->shape.end);
    layout->rows++;
    return true;
}

/* Only 1.234 and 1,234 can be read both ways. If the file holds nothing more telling, its separator decides
 * for the mark that is usual with it: a comma with semicolons, and otherwise a point. */
static bool choose_mark(const text_layout *layout, char *decimal)
{
    int usual = layout->separator == ';' ? COMMA : POINT;
    int unusual = usual == COMMA ? POINT : COMMA;
    *decimal = MARKS[layout->excludes[usual].line ? unusual : usual];
    if (layout->excludes[POINT].line || layout->excludes[COMMA].line || !layout->contains[unusual].line)
        return true;
    return fail_at(layout->contains[unusual],
                   "may have a decimal mark or a thousands separator; remove thousands separators, or add a "
                   "fourth decimal to one number");
}

/* pandas heads its columns 0,1,2 and writes every float with a decimal mark. */
static bool starts_with_column_numbers(const text_layout *layout, const array *grid, char decimal)
{
    const double *values = grid->values;
    text_lines lines = layout->start;
    size_t marks = 0;
    for (size_t x = 0; x < grid->size[0]; x++)
        if (values[x] != (double)x)
            return false;
    if (memchr(lines.line.begin, decimal, (size_t)(lines.line.end - lines.line.begin)) ||
        !text_next_line(&lines))
        return false;
    for (const char *at = lines.line.begin; at < lines.line.end; at++)
        marks += *at == decimal;
    return grid->size[0] >= 3 && marks == grid->size[0];
}

static bool parse(const char *text, array *result)
{
    text_layout layout = {0};
    char decimal;
    if (!find_start(text, &layout))
        return refuse("there is no row of numbers");
    if (!text_check_headings((span){text, layout.start.line.begin}, layout.separator,
                             layout.shape.end - layout.shape.first))
        return false;
    text_lines lines = layout.start;
    do {
        if (!survey_row(&layout, &lines))
            return false;
    } while (text_next_line(&lines));
    *result = (array){.rank = 2, .size = {layout.shape.end - layout.shape.first, layout.rows, 1}};
    if (!choose_mark(&layout, &decimal) || !array_allocate(result))
        return false;

    double *value = result->values;
    lines = layout.start;
    do {
        for (span rest = lines.line, cell; text_next_cell(&rest, layout.separator, &cell);)
            value += text_number(cell, decimal, value);
    } while (text_next_line(&lines));
    if (starts_with_column_numbers(&layout, result, decimal))
        return refuse(
            "line %zu (0, 1, 2, ...) may be column labels; remove it (pandas: header=False), or if it "
            "is data, write its first number as 0%c0",
            layout.start.number, decimal);
    return true;
}

bool read_text(FILE *file, size_t bytes, reading *how, array *result)
{
    char *text = text_load(file, bytes);
    bool done = text && parse(text, result);
    free(text);
    if (done && text_has_coordinates(result))
        notice(how->notices, NOTICE_WARNING,
               "it is read as a grid of %zu columns, but two of them look like coordinates; a table with a "
               "row for each point must be reshaped to a row for each y",
               result->size[0]);
    return done;
}
