/* Timing and verifying all the variants of one workload at one size. */
#ifndef TAILLOOP_BENCH_MEASURE_H
#define TAILLOOP_BENCH_MEASURE_H

#include "variant.h"

enum { MOST_VARIANTS = 24, MOST_RUNS = 101 };

typedef struct bench_options {
    grid size;      /* all 0 for the workload's own sizes */
    int iterations; /* 0 for the workload's own */
    int runs, threads, device;
    bool cpu, gpu;    /* which side's variants run */
    bool compiled;    /* engines also run with their plans compiled */
    tl_engine engine; /* the only one to run beside the baselines, unless it is auto */
} bench_options;

typedef struct bench_row {
    const bench_workload *workload;
    grid size;
    const char *variant;
    bool on_gpu, verified;
    int64_t iterations;
    double microseconds; /* the median, for an iteration */
    double spread;       /* the slowest run less the fastest, over the median */
    double launches;
    double cost; /* of the additions: the median of its time over the plain loop's in the same turn, or NaN */
} bench_row;

/* Appends up to MOST_VARIANTS rows. A variant that fails gets none: it is named on standard error, and
 * counted in `failures`. */
tl_status measure(const bench_workload *workload, grid size, const bench_options *options, bench_row *rows,
                  int *count, int *failures);

#endif
