/* Command lines, and the values that several commands take. A failure of a value says what was expected. */
#ifndef TAILLOOP_OPTIONS_OPTIONS_H
#define TAILLOOP_OPTIONS_OPTIONS_H

#include "files/failure.h"

#define COUNT_OF(items) (sizeof(items) / sizeof *(items))
/* Turns a list of the public headers, such as TL_METHODS, into an array of names indexed by number. */
#define NAME_BY_NUMBER(name, number, text) [number] = (text),

/* A command lists its options once, as X(ID, name, the form of the value or "", help). */
#define OPTION_ENUMERATOR(id, name, value, help) OPTION_##id,
#define OPTION_ENTRY(id, name, value, help) {name, value, help},

typedef struct {
    const char *name, *value, *help;
} option_entry;

typedef struct {
    const option_entry *entries;
    size_t count;
    bool (*set)(size_t which, const char *text, void *result);
    bool (*take_word)(const char *word, void *result); /* one that is no option; NULL refuses it */
} option_table;

/* argv[0] is the command's name. A value follows its option as the next word, or after "=". */
bool options_parse(const option_table *table, int argc, char **argv, void *result);
void options_print(const option_table *table);

/* These two move `*at` past what they take. */
bool take(const char **at, const char *word);
bool take_finite(const char **at, double *value);

bool parse_choice(const char *text, const char *const *names, size_t count, int *index);
bool parse_engine(const char *text, tl_engine *engine);
bool parse_finite(const char *text, double *value);
/* 1e6 is a whole number too. */
bool parse_whole(const char *text, int64_t least, int64_t most, int64_t *value);
bool parse_int(const char *text, int least, int most, int *value);
bool parse_size(const char *text, int *rank, size_t size[3]);

#endif
