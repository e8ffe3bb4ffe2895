#include "forks.h"

#include <pthread.h>

static int forks;

static void count_fork(void)
{
    forks++;
}

static void begin_counting(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

int tl_fork_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, begin_counting);
    return forks;
}
