#include "common_kernels.h"

#include <tailloop/kernel.cuh>

__global__ void transform(const double *from, double *to, int n, double factor, double amount)
{
    const int i = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n)
        to[i] = factor * from[i] + amount;
}
TL_KERNEL(transform);

__global__ void tally(double *count)
{
    *count += 1;
}
TL_KERNEL(tally);

/* Counts as well, so that a loop of this kernel alone ends. */
__global__ void flag_at(double *count, double limit, int *flag)
{
    *count += 1;
    if (*count == limit)
        *flag = 1;
}
TL_KERNEL(flag_at);

/* The hash of the step `stamp`, on one element. */
__global__ void stamp_first(double *u, int tag, int64_t iteration)
{
    *u = (double)(((int64_t)*u * 31 + tag + iteration * 101) % 1000003);
}
TL_KERNEL(stamp_first);

__global__ void crash(const double *count, double when)
{
    if (*count == when)
        __trap();
}
TL_KERNEL(crash);
