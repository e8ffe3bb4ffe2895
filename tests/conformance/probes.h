/* Kernels that report how they were launched. */
#ifndef CONFORMANCE_PROBES_H
#define CONFORMANCE_PROBES_H

#include <tailloop/detail/layout.h>

typedef struct bundle {
    char letter;
    double numbers[37];
} bundle;

typedef struct report {
    unsigned grid[3], block[3];
    char letter;
    float narrow;
    int64_t wide;
    bundle copied;
} report;

typedef struct oversized {
    char bytes[TL_MAX_ARGUMENT_BYTES + 1];
} oversized;

typedef struct __attribute__((aligned(32))) aligned_32 {
    double numbers[4];
} aligned_32;

typedef struct __attribute__((aligned(64))) aligned_64 {
    double numbers[8];
} aligned_64;

TL_EXTERN const tl_kernel set_complex_kernel;
TL_EXTERN const tl_kernel probe_kernel, oversized_kernel, add_aligned_kernel;

#endif
