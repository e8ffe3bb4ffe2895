/* What the user should know of a run that goes on all the same. */
#ifndef TAILLOOP_FILES_NOTICES_H
#define TAILLOOP_FILES_NOTICES_H

#include "json.h"

/* A warning says that the answer may not be the one meant, and a note only informs. */
typedef enum { NOTICE_WARNING, NOTICE_NOTE } notice_kind;

enum { MOST_NOTICES = 32 };

typedef struct {
    size_t count;
    struct {
        notice_kind kind;
        char text[768];
    } items[MOST_NOTICES];
} notice_list;

__attribute__((format(printf, 3, 4))) void notice(notice_list *list, notice_kind kind, const char *format,
                                                  ...);

/* Puts "PLACE: " before the notices from `first` on. */
void notices_place(notice_list *list, size_t first, const char *place);

/* A line each, on standard error. */
void notices_print(const notice_list *list);

/* The members "warnings" and "notes", each a list of strings. */
void notices_write(const notice_list *list, json_writer *json);

#endif
