#ifndef ROOTS_H
#define ROOTS_H

enum { BLOCKS = 8, THREADS = 128 };

/* What the last kernel tells the host. */
typedef struct summary {
    long long rounds;
    double error;
} summary;

#endif
