/* Failures, and structs that cross the ABI. */
#include "build.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

tl_status tl_solve_enter(tl_solver *solver, const char *function)
{
    if (!solver)
        return tl_fail(TL_ERROR_ARGUMENT, "%s: the solver is NULL", function);
    solver->status = TL_OK;
    return TL_OK;
}

tl_status tl_solve_leave(const tl_solver *solver)
{
    return FAILED ? tl_fail(solver->status, "%s", solver->message) : TL_OK;
}

void tl_solve_fail(tl_solver *solver, tl_status status, const char *format, ...)
{
    if (FAILED)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(solver->message, sizeof solver->message, format, arguments);
    va_end(arguments);
    solver->status = status;
}

void tl_solve_note(tl_solver *solver, tl_status status)
{
    if (status != TL_OK)
        tl_solve_fail(solver, status, "%s", tl_error());
}

void *tl_solve_check(tl_solver *solver, void *handle)
{
    if (!handle)
        tl_solve_note(solver, tl_error_status());
    return handle;
}

void *tl_solve_allocate(tl_solver *solver, size_t count, size_t size)
{
    void *memory = FAILED ? NULL : calloc(count ? count : 1, size);
    if (!memory)
        tl_solve_fail(solver, TL_ERROR_MEMORY, "out of memory: the solver could not get %.0f bytes",
                      (double)count * (double)size);
    return memory;
}

void tl_solve_check_struct(tl_solver *solver, const char *type, const void *theirs, size_t least)
{
    if (!theirs)
        REFUSE("the %s is NULL", type);
    else if (*(const size_t *)theirs < least)
        REFUSE("the size member of the %s is %zu: set it to the struct's sizeof", type,
               *(const size_t *)theirs);
}

/* A caller built for a later version may pass a longer struct, as long as it leaves the new members zero. */
void tl_solve_read_struct(tl_solver *solver, const char *type, void *ours, size_t size, const void *theirs)
{
    enum { LONGEST = 4096 };
    tl_solve_check_struct(solver, type, theirs, size);
    if (FAILED)
        return;
    const size_t given = *(const size_t *)theirs;
    if (given > LONGEST)
        REFUSE("the size member of the %s is %zu: set it to the struct's sizeof", type, given);
    for (size_t i = size; i < given && !FAILED; i++)
        if (((const char *)theirs)[i])
            REFUSE("the %s sets a member that tailloop %s does not have", type, tl_version());
    memcpy(ours, theirs, size);
}

void tl_solve_write_struct(void *theirs, const void *ours, size_t size)
{
    memcpy((char *)theirs + sizeof(size_t), (const char *)ours + sizeof(size_t), size - sizeof(size_t));
}

double tl_solve_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#define NAME_CASE(name, number, text) \
    case name:                        \
        return text;

const char *tl_side_name(tl_side side)
{
    switch (side) {
        TL_SIDES(NAME_CASE)
    }
    return NULL;
}

const char *tl_method_name(tl_method method)
{
    switch (method) {
        TL_METHODS(NAME_CASE)
    }
    return NULL;
}

const char *tl_solve_reason_name(tl_solve_reason reason)
{
    switch (reason) {
        TL_SOLVE_REASONS(NAME_CASE)
    }
    return NULL;
}
