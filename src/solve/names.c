/* The names of enumerators. */
#include <tailloop/solve.h>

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
