#include "text.h"

#include <string.h>

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

static span trim(span text)
{
    while (text.begin < text.end && is_blank(*text.begin))
        text.begin++;
    while (text.begin < text.end && is_blank(text.end[-1]))
        text.end--;
    return text;
}

bool text_next_line(text_lines *lines)
{
    while (*lines->rest) {
        span line = {lines->rest, strchrnul(lines->rest, '\n')};
        lines->rest = line.end + (*line.end == '\n');
        lines->number++;
        const char *first = line.begin + strspn(line.begin, " \t,;|\"");
        /* A spreadsheet's error values, such as #N/A and #DIV/0!, are damaged rows and not comments. */
        size_t capitals = *first == '#' ? strspn(first + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0") : 0;
        bool error_value =
            capitals > 0 && (first[capitals + 1] == '!' || first[capitals + 1] == '?' || first[2] == '/');
        bool comment = (*first == '#' || *first == '%') && !error_value &&
                       strspn(line.begin, " \t\"") == (size_t)(first - line.begin);
        if (first < line.end && !comment) {
            lines->line = line;
            return true;
        }
    }
    return false;
}

bool text_next_cell(span *rest, char separator, span *cell)
{
    if (separator == ' ')
        *rest = trim(*rest);
    if (rest->begin == rest->end)
        return false;
    const char *at = rest->begin;
    for (bool quoted = false; at < rest->end; at++) {
        quoted ^= *at == '"';
        if (!quoted && (separator == ' ' ? is_blank(*at) : *at == separator))
            break;
    }
    *cell = trim((span){rest->begin, at});
    if (cell->end - cell->begin >= 2 && *cell->begin == '"' && cell->end[-1] == '"')
        *cell = trim((span){cell->begin + 1, cell->end - 1});
    rest->begin = at + (at < rest->end);
    return true;
}

char text_separator(span line)
{
    char separator = ',';
    bool quoted = false;
    line = trim(line);
    /* A comma may be a decimal mark, so any other separator outranks it. Blanks beside a comma only pad. */
    for (const char *at = line.begin; at < line.end; at++) {
        quoted ^= *at == '"';
        if (quoted)
            continue;
        if (*at == ';' || *at == '|')
            return *at;
        if (!is_blank(*at))
            continue;
        size_t gap = strspn(at, " \t");
        if (at[-1] != ',' && at[gap] != ',' && separator != '\t')
            separator = memchr(at, '\t', gap) ? '\t' : ' ';
        at += gap - 1;
    }
    return separator;
}
