/* Numbers as binary files store them. */
#ifndef TAILLOOP_FILES_SAMPLE_H
#define TAILLOOP_FILES_SAMPLE_H

#include "failure.h"

#include <stddef.h>

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* The letters are those of numpy's type codes. */
typedef enum {
    SAMPLE_BOOL = 'b',
    SAMPLE_SIGNED = 'i',
    SAMPLE_UNSIGNED = 'u',
    SAMPLE_FLOAT = 'f'
} sample_kind;

typedef struct {
    sample_kind kind;
    size_t bits; /* those that fill no whole bytes are packed, the first sample in the highest bits */
    bool big_endian;
} sample_type;

bool sample_is_supported(sample_type type);

double sample_at(const unsigned char *samples, size_t index, sample_type type);

#endif
