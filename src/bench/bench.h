/* `tailloop bench`. */
#ifndef TAILLOOP_BENCH_BENCH_H
#define TAILLOOP_BENCH_BENCH_H

#include <stdbool.h>

/* argv[0] is "bench". Returns the exit status. */
int command_bench(int argc, char **argv, bool json);
void help_bench(void);

#endif
