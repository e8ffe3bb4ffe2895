#include "parse.h"

#include "options/options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

input parse_input(const char *text)
{
    char *end;
    double number = strtod(text, &end);
    return end != text && !*end ? (input){.number = number} : (input){.path = text};
}

bool parse_spacing(const char *text, request *result)
{
    const char *form = "H or HX,HY[,HZ], each a number above 0, or the word file";
    result->spacing_from = strcmp(text, "file") == 0 ? SPACING_FILE : SPACING_NUMBERS;
    if (result->spacing_from == SPACING_FILE) {
        result->spacing_count = 1;
        return true;
    }
    result->spacing_count = 0;
    do {
        double spacing;
        if (result->spacing_count == 3 || !take_finite(&text, &spacing) || spacing <= 0)
            return refuse("expected %s", form);
        result->spacing[result->spacing_count++] = spacing;
    } while (take(&text, ","));
    return !*text || refuse("expected %s", form);
}

static bool take_colour(const char **at, double *colour)
{
    static const struct {
        const char *name;
        unsigned colour;
    } named[] = {{"black", 0x000000}, {"white", 0xffffff},  {"red", 0xff0000},  {"green", 0x00ff00},
                 {"blue", 0x0000ff},  {"yellow", 0xffff00}, {"cyan", 0x00ffff}, {"magenta", 0xff00ff}};
    if (**at == '#' && strspn(*at + 1, "0123456789abcdefABCDEF") == 6) {
        *colour = (double)strtoul(*at + 1, NULL, 16);
        *at += strlen("#rrggbb");
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (strncasecmp(*at, named[i].name, strlen(named[i].name)) == 0) {
            *colour = named[i].colour;
            *at += strlen(named[i].name);
            return true;
        }
    return false;
}

bool parse_levels(const char *text, request *result)
{
    const char *form =
        "a list of LO..HI=V or N=V, such as 0..99=1,255=0.5, or of colours, such as '#ff8000=10,blue=1'";
    do {
        level entry;
        text += strspn(text, " ");
        bool is_colour = take_colour(&text, &entry.low);
        if (!is_colour && !take_finite(&text, &entry.low))
            return refuse("expected %s", form);
        entry.high = entry.low;
        if ((!is_colour && take(&text, "..") && !take_finite(&text, &entry.high)) || !take(&text, "=") ||
            !take_finite(&text, &entry.k))
            return refuse("expected %s", form);
        if (result->level_count > 0 && is_colour != result->levels_are_colours)
            return refuse("name either levels or colours; as a colour, the grey level 128 is #808080");
        result->levels_are_colours = is_colour;
        if (entry.low > entry.high)
            return refuse("the range %g..%g is empty; put the low end first", entry.low, entry.high);
        if (entry.k < 0)
            return refuse("k = %g is negative", entry.k);
        if (result->level_count == MOST_LEVELS)
            return refuse("the limit is %d entries", MOST_LEVELS);
        result->levels[result->level_count++] = entry;
    } while (take(&text, ","));
    return !*text || refuse("expected %s", form);
}

bool parse_raw_type(const char *text, sample_type *result)
{
    static const char *const names[] = {"u8",  "u16", "u32", "u64", "i8", "i16",
                                        "i32", "i64", "f16", "f32", "f64"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *order = text;
        if (take(&order, names[i]) && (!*order || strcmp(order, "le") == 0 || strcmp(order, "be") == 0)) {
            *result = (sample_type){.kind = (sample_kind)text[0],
                                    .bits = strtoul(text + 1, NULL, 10),
                                    .big_endian = *order == 'b'};
            return true;
        }
    }
    return refuse("expected u8, u16, u32, u64, i8, i16, i32, i64, f16, f32 or f64, with be after it for "
                  "big-endian samples, as in u16be");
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

bool parse_boundary(const char *text, request *result)
{
    static const char *const sides[] = {TL_SIDES(NAME_BY_NUMBER)};
    size_t side = 0;
    while (side < COUNT_OF(sides) && !take(&text, sides[side]))
        side++;
    if (side == COUNT_OF(sides) || !take(&text, "="))
        return refuse("expected SIDE=KIND, where SIDE is x0, x1, y0, y1, z0, z1 or all");
    tl_boundary boundary = {.side = (tl_side)side};
    if (!parse_kind(text, &boundary))
        return refuse("expected fixed, fixed:V, wall:V, insulated, flux:Q, convective:H,T or periodic, with "
                      "finite numbers");
    if (result->boundary_count == MOST_BOUNDARIES)
        return refuse("the limit is %d of these options", MOST_BOUNDARIES);
    result->boundaries[result->boundary_count++] = boundary;
    return true;
}
