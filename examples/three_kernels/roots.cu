/* Ordinary kernels. Only the last three lines know of tailloop. */
#include <tailloop/kernel.cuh>

#include "roots.h"

/* Newton's step towards the square root of i + 1. */
__global__ void refine(double *root, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        root[i] = 0.5 * (root[i] + (i + 1) / root[i]);
}

__global__ void measure(const double *root, int n, double *block_error)
{
    __shared__ double errors[THREADS];
    double error = 0;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += BLOCKS * THREADS)
        error = fmax(error, fabs(root[i] * root[i] / (i + 1) - 1));
    errors[threadIdx.x] = error;
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            errors[threadIdx.x] = fmax(errors[threadIdx.x], errors[threadIdx.x + half]);
    }
    if (threadIdx.x == 0)
        block_error[blockIdx.x] = errors[0];
}

__global__ void decide(const double *block_error, int64_t iteration, summary *record, int *flag)
{
    double error = 0;
    for (int block = 0; block < BLOCKS; block++)
        error = fmax(error, block_error[block]);
    record->rounds = iteration + 1;
    record->error = error;
    *flag = error < 1e-14;
}

TL_KERNEL(refine);
TL_KERNEL(measure);
TL_KERNEL(decide);
