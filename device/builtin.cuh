/* The library's own kernels. */
#ifndef TAILLOOP_BUILTIN_CUH
#define TAILLOOP_BUILTIN_CUH

#include <tailloop/detail/module.cuh>

typedef struct tl_fork_argument {
    const tl_program *program;
    const tl_op *op;
    tl_frame frame;
} tl_fork_argument;

extern "C" __global__ void tl_launcher(const tl_program *program);
__global__ void tl_fork(const __grid_constant__ tl_fork_argument fork);

#endif
