/* A benchmark's results as a table, as JSON and as a plot. */
#ifndef TAILLOOP_BENCH_REPORT_H
#define TAILLOOP_BENCH_REPORT_H

#include "measure.h"

#include "files/failure.h"

typedef struct bench_machine {
    char cpu[128];
    int threads, vector_bits;
    size_t free_memory;
    char gpu[256]; /* empty if there is none */
    double
        copy_speed[2]; /* bytes read and written a second, by the CPU and by the GPU; NaN if not measured */
} bench_machine;

/* Such as 256x256. */
void name_size(grid size, char name[64]);

void print_heading(const bench_machine *machine);
/* The rows of one workload at one size. */
void print_rows(const bench_machine *machine, const bench_row *rows, int count);
void print_json(const bench_machine *machine, const bench_row *rows, int count);
/* The speed of each variant of 2D Jacobi against the size. */
bool plot_jacobi(const char *path, const bench_row *rows, int count);

#endif
