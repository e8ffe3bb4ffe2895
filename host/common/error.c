/* The calling thread's last error, and the names of enumerators. */
#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local tl_failure last, failed_creations[TL_HANDLE_KINDS];

void tl_forget_failed_creations(void)
{
    for (int kind = 0; kind < TL_HANDLE_KINDS; kind++)
        failed_creations[kind].status = TL_OK;
}

const char *tl_error(void)
{
    tl_forget_failed_creations();
    return last.message;
}

tl_status tl_error_status(void)
{
    tl_forget_failed_creations();
    return last.status;
}

/* The arguments may include the last message itself. */
tl_status tl_fail(tl_status status, const char *format, ...)
{
    tl_failure failure = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    for (char *at = failure.message; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    last = failure;
    return status;
}

tl_status tl_keep_failure(tl_failure *kept, tl_status status)
{
    if (status != TL_OK && kept->status == TL_OK)
        *kept = last;
    return status;
}

tl_status tl_raise_failure(const tl_failure *kept)
{
    if (kept->status != TL_OK)
        last = *kept;
    return kept->status;
}

void *tl_created(tl_handle_kind kind, void *handle, tl_status status)
{
    if (status != TL_OK)
        failed_creations[kind] = last;
    return status == TL_OK ? handle : NULL;
}

tl_status tl_report_missing(tl_handle_kind kind, const char *what)
{
    const tl_failure *cause = &failed_creations[kind];
    return cause->status != TL_OK ? tl_fail(cause->status, "%s (so %s is NULL)", cause->message, what)
                                  : tl_missing(what);
}

#define TEXT(number) #number
#define VERSION(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

const char *tl_version(void)
{
    return VERSION(TL_VERSION_MAJOR, TL_VERSION_MINOR, TL_VERSION_PATCH);
}

#define NAME(enumerator, number, name) [number] = (name),
#define RETURN_NAME(LIST, number)                    \
    static const char *const names[] = {LIST(NAME)}; \
    return (unsigned)(number) < sizeof names / sizeof *names ? names[number] : NULL

const char *tl_status_name(tl_status status)
{
    RETURN_NAME(TL_STATUSES, status);
}

const char *tl_engine_name(tl_engine engine)
{
    RETURN_NAME(TL_ENGINES, engine);
}

const char *tl_reason_name(tl_reason reason)
{
    RETURN_NAME(TL_REASONS, reason);
}

const char *tl_compile_name(tl_compile mode)
{
    RETURN_NAME(TL_COMPILE_MODES, mode);
}

tl_status tl_engine_from_name(const char *name, tl_engine *engine)
{
    if (!name || !engine)
        return tl_missing("the engine's name or the place for its number");
    for (tl_engine known = 0; known <= TL_ENGINE_FASTEST; known++)
        if (tl_engine_name(known) && strcmp(name, tl_engine_name(known)) == 0) {
            *engine = known;
            return TL_OK;
        }
#define LISTED(enumerator, number, text) " " text
    return tl_fail(TL_ERROR_ARGUMENT, "there is no engine \"%.100s\"; choose one of:" TL_ENGINES(LISTED),
                   name);
}
