#include "parse.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_AXIS = 2000000000 };

static bool take(const char **at, const char *word)
{
    if (strncmp(*at, word, strlen(word)) != 0)
        return false;
    *at += strlen(word);
    return true;
}

static bool take_finite(const char **at, double *value)
{
    char *end;
    *value = strtod(*at, &end);
    if (end == *at || !isfinite(*value))
        return false;
    /* In the range 1..5, strtod takes the first dot for a decimal point. */
    *at = end[-1] == '.' && end[0] == '.' ? end - 1 : end;
    return true;
}

static bool expected(failure *error, const char *form)
{
    return fail(error, FAILURE_INPUT, "expected %s", form);
}

bool parse_choice(const char *text, const char *const *names, size_t count, int *index, failure *error)
{
    char list[200] = "";
    for (size_t i = 0; i < count; i++) {
        if (strcmp(text, names[i]) == 0) {
            *index = (int)i;
            return true;
        }
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s",
                 i == 0          ? ""
                 : i + 1 < count ? ", "
                                 : " or ",
                 names[i]);
    }
    return expected(error, list);
}

bool parse_finite(const char *text, double *value, failure *error)
{
    return (take_finite(&text, value) && !*text) || expected(error, "a finite number, such as 2.5 or 1e-6");
}

bool parse_whole(const char *text, int64_t least, int64_t most, int64_t *value, failure *error)
{
    double number;
    if (!take_finite(&text, &number) || *text || number != floor(number) || number < (double)least ||
        number > (double)most)
        return fail(error, FAILURE_INPUT, "expected a whole number from %" PRId64 " to %" PRId64, least,
                    most);
    *value = (int64_t)number;
    return true;
}

input parse_input(const char *text)
{
    char *end;
    double number = strtod(text, &end);
    return end != text && !*end ? (input){.number = number} : (input){.path = text};
}

bool parse_size(const char *text, request *result, failure *error)
{
    const char *form = "NXxNY or NXxNYxNZ, such as 512x256, each from 1 to 2000000000";
    result->rank = 0;
    result->size[2] = 1;
    do {
        char *end;
        unsigned long long points = strtoull(text, &end, 10);
        if (result->rank == 3 || !isdigit((unsigned char)*text) || points < 1 || points > LONGEST_AXIS)
            return expected(error, form);
        result->size[result->rank++] = points;
        text = end;
    } while (take(&text, "x") || take(&text, "X"));
    return (result->rank >= 2 && !*text) || expected(error, form);
}

bool parse_spacing(const char *text, request *result, failure *error)
{
    const char *form = "H or HX,HY[,HZ], each a number above 0";
    result->spacing_count = 0;
    do {
        double spacing;
        if (result->spacing_count == 3 || !take_finite(&text, &spacing) || spacing <= 0)
            return expected(error, form);
        result->spacing[result->spacing_count++] = spacing;
    } while (take(&text, ","));
    return !*text || expected(error, form);
}

bool parse_levels(const char *text, request *result, failure *error)
{
    const char *form = "a list of LO..HI=V or N=V, such as 0..99=1,255=0.5";
    do {
        level entry;
        if (!take_finite(&text, &entry.low))
            return expected(error, form);
        entry.high = entry.low;
        if ((take(&text, "..") && !take_finite(&text, &entry.high)) || !take(&text, "=") ||
            !take_finite(&text, &entry.k))
            return expected(error, form);
        if (entry.low > entry.high)
            return fail(error, FAILURE_INPUT, "the range %g..%g is empty; put the low end first", entry.low,
                        entry.high);
        if (entry.k < 0)
            return fail(error, FAILURE_INPUT, "k = %g is negative", entry.k);
        if (result->level_count == MOST_LEVELS)
            return fail(error, FAILURE_INPUT, "the limit is %d entries", MOST_LEVELS);
        result->levels[result->level_count++] = entry;
    } while (take(&text, ","));
    return !*text || expected(error, form);
}

static bool parse_kind(const char *text, tl_boundary *boundary)
{
    static const char *const names[] = {TL_BOUNDARY_KINDS(NAME_BY_NUMBER)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        tl_boundary_kind kind = (tl_boundary_kind)i;
        const char *at = text;
        bool matches = take(&at, names[kind]);
        *boundary = (tl_boundary){.side = boundary->side, .kind = kind};
        if (kind == TL_CONVECTIVE)
            matches = matches && take(&at, ":") && take_finite(&at, &boundary->transfer) && take(&at, ",") &&
                      take_finite(&at, &boundary->value);
        else if (kind == TL_FIXED_AT || kind == TL_WALL || kind == TL_FLUX)
            matches = matches && take(&at, ":") && take_finite(&at, &boundary->value);
        if (matches && !*at)
            return true;
    }
    return false;
}

bool parse_boundary(const char *text, request *result, failure *error)
{
    static const char *const sides[] = {TL_SIDES(NAME_BY_NUMBER)};
    size_t side = 0;
    while (side < COUNT_OF(sides) && !take(&text, sides[side]))
        side++;
    if (side == COUNT_OF(sides) || !take(&text, "="))
        return expected(error, "SIDE=KIND, where SIDE is x0, x1, y0, y1, z0, z1 or all");
    tl_boundary boundary = {.side = (tl_side)side};
    if (!parse_kind(text, &boundary))
        return expected(
            error,
            "fixed, fixed:V, wall:V, insulated, flux:Q, convective:H,T or periodic, with finite numbers");
    if (result->boundary_count == MOST_BOUNDARIES)
        return fail(error, FAILURE_INPUT, "the limit is %d of these options", MOST_BOUNDARIES);
    result->boundaries[result->boundary_count++] = boundary;
    return true;
}
