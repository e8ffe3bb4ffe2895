#include "levels.h"

#include "format.h"

#include <math.h>
#include <string.h>

enum { MOST_LISTED = 8 };

typedef struct {
    size_t count; /* one more than MOST_LISTED stands for any larger number */
    double values[MOST_LISTED + 1];
} value_set;

typedef struct {
    char text[240];
} list_text;

static void remember(value_set *set, double value)
{
    if (set->count > MOST_LISTED)
        return;
    size_t at = 0;
    while (at < set->count && set->values[at] < value)
        at++;
    if (at < set->count && set->values[at] == value)
        return;
    memmove(set->values + at + 1, set->values + at, (set->count++ - at) * sizeof value);
    set->values[at] = value;
}

/* With every digit, since a float's 0.1 is not the 0.1 that was typed. */
static short_text name_of(double value, bool is_colour)
{
    short_text name = format_exact(value, false);
    if (is_colour)
        snprintf(name.text, sizeof name.text, "#%06x", (unsigned)value);
    else if (value == floor(value))
        snprintf(name.text, sizeof name.text, "%.17g", value);
    return name;
}

static void append(list_text *list, const char *separator, const char *word)
{
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? separator : "", word);
}

static list_text list_values(const value_set *set, bool are_colours)
{
    list_text list = {""};
    for (size_t i = 0; i < set->count; i++)
        append(&list, ", ", i < MOST_LISTED ? name_of(set->values[i], are_colours).text : "and more");
    return list;
}

static list_text list_unmatched(const level *levels, size_t count, const bool *matched, bool are_colours)
{
    list_text list = {""};
    size_t listed = 0;
    for (size_t i = 0; i < count && listed <= MOST_LISTED; i++) {
        if (matched[i])
            continue;
        append(&list, ", ", listed++ < MOST_LISTED ? name_of(levels[i].low, are_colours).text : "and more");
        if (levels[i].high > levels[i].low && listed <= MOST_LISTED)
            append(&list, "..", name_of(levels[i].high, are_colours).text);
    }
    return list;
}

void levels_apply(const level *levels, size_t count, bool are_colours, array *grid, notice_list *notices)
{
    double *values = grid->values;
    bool matched[MOST_LEVELS] = {false};
    value_set present = {0}, left_out = {0};
    double previous = NAN, k = 0;
    for (size_t i = 0; i < array_count(grid); i++) {
        /* NaN stays, so that the solver names the point. */
        if (isnan(values[i]))
            continue;
        if (values[i] != previous) {
            const level *winner = NULL;
            previous = values[i];
            for (size_t entry = 0; entry < count; entry++)
                if (previous >= levels[entry].low && previous <= levels[entry].high) {
                    matched[entry] = true;
                    winner = &levels[entry];
                }
            remember(&present, previous);
            if (!winner)
                remember(&left_out, previous);
            k = winner ? winner->k : 0;
        }
        values[i] = k;
    }
    list_text unmatched = list_unmatched(levels, count, matched, are_colours);
    if (unmatched.text[0])
        notice(notices, NOTICE_WARNING, "--k-map names %s, which no point has; the file holds %s",
               unmatched.text, list_values(&present, are_colours).text);
    /* Smoothed edges and lossy formats make colours that the eye does not tell apart. */
    if (are_colours && left_out.count > 0)
        notice(notices, NOTICE_WARNING,
               "--k-map leaves out %s, where k becomes 0; if that is meant, add '%s=0'",
               list_values(&left_out, true).text, name_of(left_out.values[0], true).text);
}
