#include "notices.h"

#include <stdarg.h>
#include <string.h>

enum { LONGEST_PLACE = 150 };

void notice(notice_list *list, notice_kind kind, const char *format, ...)
{
    if (list->count == MOST_NOTICES)
        return;
    char *text = list->items[list->count].text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof list->items->text, format, arguments);
    va_end(arguments);
    /* Quoted paths and file contents must neither break the line nor steer the terminal. */
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == 0x7f)
            *text = '?';
    list->items[list->count++].kind = kind;
}

void notices_place(notice_list *list, size_t first, const char *place)
{
    size_t end = list->count;
    for (list->count = first; list->count < end;) {
        char text[sizeof list->items->text];
        memcpy(text, list->items[list->count].text, sizeof text);
        notice(list, list->items[list->count].kind, "%.*s%s: %s", LONGEST_PLACE, place,
               strlen(place) > LONGEST_PLACE ? "..." : "", text);
    }
}

void notices_print(const notice_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        fprintf(stderr, "tailloop: %s: %s\n", list->items[i].kind == NOTICE_WARNING ? "warning" : "note",
                list->items[i].text);
}

void notices_write(const notice_list *list, json_writer *json)
{
    for (notice_kind kind = NOTICE_WARNING; kind <= NOTICE_NOTE; kind++) {
        json_begin_array(json, kind == NOTICE_WARNING ? "warnings" : "notes");
        for (size_t i = 0; i < list->count; i++)
            if (list->items[i].kind == kind)
                json_string(json, NULL, list->items[i].text);
        json_end_array(json);
    }
}
