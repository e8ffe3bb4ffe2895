/* The steps files of a plan, made fit to share one translation unit. */
#ifndef TAILLOOP_COMPILER_UNITS_H
#define TAILLOOP_COMPILER_UNITS_H

#include "common/error.h"
#include "sources.h"

typedef struct tl_name {
    const char *start;
    size_t length;
} tl_name;

typedef TL_LIST(tl_name) tl_names;

typedef struct tl_unit {
    const char *text;
    tl_names declared; /* at file scope */
    tl_names renamed;  /* those that an earlier unit declares too */
    tl_names macros;
    /* A compiler rounds sin(constant) better than the maths library does, and so to other bits. */
    bool has_inexact_maths;
} tl_unit;

typedef TL_LIST(tl_unit) tl_units;

/* Gives the number of the unit that has this text, which is added if it is new. */
tl_status tl_find_unit(tl_units *units, const char *text, int32_t *number);
/* What follows a name of the unit in the generated code, which is mostly nothing. */
const char *tl_suffix_in(const tl_units *units, int32_t number, const char *name, char suffix[24]);
/* The unit's text with its new names. It leaves no macro of its own behind. */
void tl_write_unit(tl_text *text, const tl_units *units, int32_t number);
void tl_free_units(tl_units *units);

#endif
