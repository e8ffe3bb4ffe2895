#include "calls.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_STRUCT = 4096 };

fenv_t tl_solve_enter(void)
{
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

tl_status tl_solve_leave(const fenv_t *callers, bool succeeded)
{
    fesetenv(callers);
    return succeeded ? TL_OK : tl_error_status();
}

tl_status tl_solve_no_solver(const char *function)
{
    return tl_fail(TL_ERROR_ARGUMENT, "%s: the solver is NULL", function);
}

void *tl_solve_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        tl_fail(TL_ERROR_MEMORY, "out of memory: the solver could not get %.0f bytes",
                (double)count * (double)size);
    return memory;
}

static size_t size_of(const void *theirs)
{
    return *(const size_t *)theirs;
}

static size_t shared_size(solve_struct type, const void *theirs)
{
    return size_of(theirs) < type.size ? size_of(theirs) : type.size;
}

static bool refuse_size(solve_struct type, const void *theirs)
{
    return REFUSE("the size member of the %s is %zu: set it to the struct's sizeof", type.name,
                  size_of(theirs));
}

bool tl_solve_check_struct(solve_struct type, const void *theirs)
{
    if (!theirs)
        return REFUSE("the %s is NULL", type.name);
    return size_of(theirs) >= type.first_size || refuse_size(type, theirs);
}

/* A caller built for a later version may pass a longer struct, as long as it leaves the new members zero. */
bool tl_solve_read_struct(solve_struct type, void *ours, const void *theirs)
{
    if (!tl_solve_check_struct(type, theirs))
        return false;
    if (size_of(theirs) > LONGEST_STRUCT)
        return refuse_size(type, theirs);
    for (size_t i = type.size; i < size_of(theirs); i++)
        if (((const char *)theirs)[i])
            return REFUSE("the %s sets a member that tailloop %s does not have", type.name, tl_version());
    memset(ours, 0, type.size);
    memcpy(ours, theirs, shared_size(type, theirs));
    return true;
}

void tl_solve_write_struct(solve_struct type, void *theirs, const void *ours)
{
    memcpy((char *)theirs + sizeof(size_t), (const char *)ours + sizeof(size_t),
           shared_size(type, theirs) - sizeof(size_t));
}
