#include "failure.h"

#include "json.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_PLACE = 300 };

bool fail(failure *error, failure_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    /* Messages quote paths and file contents, which must neither break the line nor steer the terminal. */
    for (char *at = error->message; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';
    error->kind = kind;
    return false;
}

bool fail_errno(failure *error, int number, const char *action)
{
    bool exhausted = number == ENOSPC || number == EDQUOT || number == EFBIG || number == EIO ||
                     number == ENOMEM || number == EMFILE || number == ENFILE;
    return fail(error, exhausted ? FAILURE_RUN : FAILURE_INPUT, "%s: %s", action, strerror(number));
}

bool fail_in(failure *error, const char *place)
{
    failure cause = *error;
    return fail(error, cause.kind, "%.*s%s: %s", LONGEST_PLACE, place,
                strlen(place) > LONGEST_PLACE ? "..." : "", cause.message);
}

int failure_report(const failure *error, bool json)
{
    fprintf(stderr, "tailloop: %s\n", error->message);
    if (json) {
        json_writer writer = json_start(stdout);
        json_string(&writer, "error", error->message);
        json_finish(&writer);
    }
    return (int)error->kind;
}
