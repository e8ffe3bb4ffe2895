#ifndef TAILLOOP_COMMON_CORES_H
#define TAILLOOP_COMMON_CORES_H

#include <sched.h>
#include <unistd.h>

/* The cores that the process may use. */
static inline int tl_usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

#endif
