/* `tailloop bench`. */
#ifndef TAILLOOP_BENCH_BENCH_H
#define TAILLOOP_BENCH_BENCH_H

/* argv[0] is "bench". Returns the exit status. */
int tl_bench_command(int argc, char **argv);

#endif
