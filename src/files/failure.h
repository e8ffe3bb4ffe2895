/* How the command and its file code say what went wrong. */
#ifndef TAILLOOP_FILES_FAILURE_H
#define TAILLOOP_FILES_FAILURE_H

#include <stdbool.h>

/* The numbers are the command's exit statuses. */
typedef enum { FAILURE_NONE = 0, FAILURE_RUN = 1, FAILURE_INPUT = 2 } failure_kind;

typedef struct {
    failure_kind kind;
    char message[1024];
} failure;

/* These three return false, so that a function can end with `return fail(...)`. */
__attribute__((format(printf, 3, 4))) bool fail(failure *error, failure_kind kind, const char *format, ...);

/* "ACTION: reason". A full disk or exhausted memory is a failed run; a wrong path is bad input. */
bool fail_errno(failure *error, int number, const char *action);

/* Puts "PLACE: " before the message. A long place is shortened, so that the cause always fits. */
bool fail_in(failure *error, const char *place);

/* Prints one line on standard error, and with `json` {"error": "..."} on standard output. Returns the exit
 * status. */
int failure_report(const failure *error, bool json);

#endif
