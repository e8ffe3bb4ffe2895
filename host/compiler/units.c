/* Two steps files may both define `real` or `square`, and C has no namespaces. So this finds what each
 * declares, from its words and brackets alone, and renames what an earlier one has. A name that it misses
 * makes the compiler refuse the plan; it cannot change a result. */
#include "units.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RENAMED "_in_unit%d"

typedef struct scanner {
    const char *next;
    bool at_line_start;
    tl_name directive; /* the one that the last token lies in, or none */
} scanner;

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' || (character & 0x80);
}

static bool is_one_of(tl_name name, const char *words)
{
    for (const char *at = words; name.length && (at = strchr(at, *name.start)); at++)
        if ((at == words || at[-1] == ' ') && strncmp(at, name.start, name.length) == 0 &&
            (at[name.length] == ' ' || !at[name.length]))
            return true;
    return false;
}

static void skip_space(scanner *scan)
{
    for (const char *at; *(at = scan->next);) {
        if (at[0] == '/' && at[1] == '*')
            scan->next = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : strchr(at, 0);
        else if (at[0] == '/' && at[1] == '/')
            scan->next += strcspn(at, "\n");
        else if (at[0] == '\\' && at[1 + (at[1] == '\r')] == '\n')
            scan->next += 2 + (at[1] == '\r');
        else if (*at == '\n')
            *scan = (scanner){at + 1, true, {0}};
        else if (isspace((unsigned char)*at))
            scan->next++;
        else
            return;
    }
}

/* A word, a literal or one character; of length 0 at the end. The name of a directive is passed over. */
static tl_name next_token(scanner *scan)
{
    skip_space(scan);
    const char *start = scan->next, *end = start + (*start != 0);
    if (is_word_character(*start))
        while (is_word_character(*end))
            end++;
    if (*start == '"' || *start == '\'') {
        while (*end && *end != *start && *end != '\n')
            end += 1 + (end[0] == '\\' && end[1]);
        end += *end == *start;
    }
    const bool opens_directive = scan->at_line_start && *start == '#';
    scan->next = end;
    scan->at_line_start = false;
    if (!opens_directive)
        return (tl_name){start, (size_t)(end - start)};
    scan->directive = next_token(scan);
    if (is_one_of(scan->directive, "include"))
        scan->next += strcspn(scan->next, ">\n");
    return next_token(scan);
}

static bool has_name(const tl_names *names, tl_name name)
{
    for (int32_t i = 0; i < names->count; i++)
        if (names->items[i].length == name.length &&
            memcmp(names->items[i].start, name.start, name.length) == 0)
            return true;
    return false;
}

static tl_status add_name(tl_names *names, tl_name name)
{
    const bool reserved = strncmp(name.start, "TL_", 3) == 0 || strncmp(name.start, "tl_", 3) == 0 ||
                          strncmp(name.start, "__", 2) == 0;
    if (!is_word_character(*name.start) || isdigit((unsigned char)*name.start) || reserved ||
        has_name(names, name))
        return TL_OK;
    return TL_APPEND(*names, name);
}

static bool is_inexact(tl_name name)
{
    static const char functions[] =
        "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 exp10 "
        "expm1 hypot j0 j1 lgamma log log10 log1p log2 pow sin sinh tan tanh tgamma "
        "tl_carg tl_cexp tl_clog tl_cpolar _Complex complex I";
    return is_one_of(name, functions) || (name.start[name.length - 1] == 'f' &&
                                          is_one_of((tl_name){name.start, name.length - 1}, functions));
}

/* A declared name lies outside all brackets and initialisers and before one of ( [ { = , ; or opens an item
 * of an enumeration. */
static tl_status survey_unit(tl_unit *unit)
{
    static const char keywords[] =
        "char const double enum float int long short signed struct union unsigned void "
        "static_assert _Static_assert _Alignas _Pragma typeof";
    scanner scan = {unit->text, true, {0}};
    tl_name before = {";", 1}, defining = {0};
    int depth = 0;
    bool in_initialiser = false, in_enumeration = false;
    for (tl_name token; (token = next_token(&scan)).length;) {
        unit->has_inexact_maths = unit->has_inexact_maths || is_inexact(token);
        if (scan.directive.length) {
            if (scan.directive.start != defining.start && is_one_of(scan.directive, "define"))
                TL_TRY(add_name(&unit->macros, token));
            defining = scan.directive;
            continue;
        }
        if (depth == 0 && !in_initialiser && strchr("([{=,;", *token.start) && !is_one_of(before, keywords))
            TL_TRY(add_name(&unit->declared, before));
        if (depth == 1 && in_enumeration && strchr("{,", *before.start))
            TL_TRY(add_name(&unit->declared, token));
        if (depth == 0) {
            in_initialiser = *token.start == '=' || (in_initialiser && !strchr(",;", *token.start));
            in_enumeration = is_one_of(token, "enum") || (in_enumeration && !strchr("(;", *token.start));
        }
        depth += (strchr("([{", *token.start) != NULL) - (strchr(")]}", *token.start) != NULL);
        before = token;
    }
    return TL_OK;
}

tl_status tl_find_unit(tl_units *units, const char *text, int32_t *number)
{
    for (*number = 0; *number < units->count; ++*number)
        if (units->items[*number].text == text)
            return TL_OK;
    TL_TRY(TL_APPEND(*units, (tl_unit){.text = text}));
    tl_unit *unit = &TL_LAST(*units);
    TL_TRY(survey_unit(unit));
    for (const tl_unit *earlier = units->items; earlier < unit; earlier++)
        for (int32_t i = 0; i < unit->declared.count; i++)
            if (has_name(&earlier->declared, unit->declared.items[i]) &&
                !has_name(&unit->macros, unit->declared.items[i]))
                TL_TRY(add_name(&unit->renamed, unit->declared.items[i]));
    return TL_OK;
}

const char *tl_suffix_in(const tl_units *units, int32_t number, const char *name, char suffix[24])
{
    snprintf(suffix, 24, RENAMED, number);
    return has_name(&units->items[number].renamed, (tl_name){name, strlen(name)}) ? suffix : "";
}

void tl_write_unit(tl_text *text, const tl_units *units, int32_t number)
{
    const tl_unit *unit = &units->items[number];
    scanner scan = {unit->text, true, {0}};
    const char *written = unit->text;
    tl_put(text, "#define TL_UNIT %d\n", number);
    for (tl_name token; unit->renamed.count && (token = next_token(&scan)).length;)
        if (has_name(&unit->renamed, token)) {
            tl_put_all(text, written, (size_t)(scan.next - written));
            tl_put(text, RENAMED, number);
            written = scan.next;
        }
    tl_put_all(text, written, strlen(written));
    tl_put(text, "\n#undef TL_UNIT\n");
    for (int32_t i = 0; i < unit->macros.count; i++)
        tl_put(text, "#undef %.*s\n", (int)unit->macros.items[i].length, unit->macros.items[i].start);
}

void tl_free_units(tl_units *units)
{
    for (int32_t i = 0; i < units->count; i++) {
        free(units->items[i].declared.items);
        free(units->items[i].renamed.items);
        free(units->items[i].macros.items);
    }
    free(units->items);
}
