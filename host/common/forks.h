/* Threads and CUDA do not survive fork(). What has either keeps this count, to notice that it was inherited.
 */
#ifndef TAILLOOP_COMMON_FORKS_H
#define TAILLOOP_COMMON_FORKS_H

/* How many forks lie between the process that first called this and the present one. */
int tl_fork_count(void);

#endif
