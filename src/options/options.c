#include "options.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_AXIS = 2000000000 };

void options_print(const option_table *table)
{
    for (const option_entry *entry = table->entries; entry < table->entries + table->count; entry++)
        printf("  %s %-*s %s\n", entry->name, 22 - (int)strlen(entry->name), entry->value, entry->help);
}

static const option_entry *find_option(const option_table *table, const char *command, const char *word)
{
    size_t length = strcspn(word, "=");
    const char *similar = NULL;
    for (const option_entry *entry = table->entries; entry < table->entries + table->count; entry++) {
        if (strlen(entry->name) == length && strncmp(word, entry->name, length) == 0)
            return entry;
        if (!similar && strncmp(word, entry->name, strlen("--abc")) == 0)
            similar = entry->name;
    }
    if (similar)
        refuse("unknown option \"%.100s\"; did you mean %s?", word, similar);
    else
        refuse("%s \"%.100s\"; see tailloop %s --help",
               word[0] == '-' ? "unknown option" : "no option comes before", word, command);
    return NULL;
}

bool options_parse(const option_table *table, int argc, char **argv, void *result)
{
    for (int i = 1; i < argc; i++) {
        if (argv[i][0] != '-' && table->take_word) {
            if (!table->take_word(argv[i], result))
                return false;
            continue;
        }
        const option_entry *entry = find_option(table, argv[0], argv[i]);
        if (!entry)
            return false;
        const char *equals = strchr(argv[i], '=');
        const char *text = equals ? equals + 1 : "";
        bool takes_value = entry->value[0] != '\0';
        if (!takes_value && equals)
            return refuse("%s takes no value", entry->name);
        if (takes_value && !equals && i + 1 < argc && strncmp(argv[i + 1], "--", 2) != 0)
            text = argv[++i];
        if (takes_value && !*text)
            return refuse("%s needs a value: %s", entry->name, entry->value);
        if (!table->set((size_t)(entry - table->entries), text, result)) {
            char place[128];
            snprintf(place, sizeof place, "%s %.100s", entry->name, text);
            return fail_in(place);
        }
    }
    return true;
}

bool take(const char **at, const char *word)
{
    if (strncmp(*at, word, strlen(word)) != 0)
        return false;
    *at += strlen(word);
    return true;
}

bool take_finite(const char **at, double *value)
{
    char *end;
    *value = strtod(*at, &end);
    if (end == *at || !isfinite(*value))
        return false;
    /* In the range 1..5, strtod takes the first dot for a decimal point. */
    *at = end[-1] == '.' && end[0] == '.' ? end - 1 : end;
    return true;
}

bool parse_choice(const char *text, const char *const *names, size_t count, int *index)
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
    return refuse("expected %s", list);
}

bool parse_engine(const char *text, tl_engine *engine)
{
#define NAME_ALONE(name, number, text) text,
    static const char *const engines[] = {TL_ENGINES(NAME_ALONE)};
    int index = 0;
    return parse_choice(text, engines, COUNT_OF(engines), &index) &&
           tl_engine_from_name(engines[index], engine) == TL_OK;
}

bool parse_finite(const char *text, double *value)
{
    return (take_finite(&text, value) && !*text) || refuse("expected a finite number, such as 2.5 or 1e-6");
}

bool parse_whole(const char *text, int64_t least, int64_t most, int64_t *value)
{
    double number;
    if (!take_finite(&text, &number) || *text || number != floor(number) || number < (double)least ||
        number > (double)most)
        return refuse("expected a whole number from %" PRId64 " to %" PRId64, least, most);
    *value = (int64_t)number;
    return true;
}

bool parse_int(const char *text, int least, int most, int *value)
{
    int64_t whole = 0;
    bool valid = parse_whole(text, least, most, &whole);
    *value = (int)whole;
    return valid;
}

bool parse_size(const char *text, int *rank, size_t size[3])
{
    const char *form = "NXxNY or NXxNYxNZ, such as 512x256, each from 1 to 2000000000";
    *rank = 0;
    size[2] = 1;
    do {
        char *end;
        unsigned long long points = strtoull(text, &end, 10);
        if (*rank == 3 || !isdigit((unsigned char)*text) || points < 1 || points > LONGEST_AXIS)
            return refuse("expected %s", form);
        size[(*rank)++] = points;
        text = end;
    } while (take(&text, "x") || take(&text, "X"));
    return (*rank >= 2 && !*text) || refuse("expected %s", form);
}
