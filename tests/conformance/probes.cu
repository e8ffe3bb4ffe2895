#include "probes.h"

#include <tailloop/kernel.cuh>

__global__ void probe(char letter, report *out, float narrow, bundle copied, int64_t wide)
{
    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z == 0)
        *out = {{gridDim.x, gridDim.y, gridDim.z},
                {blockDim.x, blockDim.y, blockDim.z},
                letter,
                narrow,
                wide,
                copied};
}
TL_KERNEL(probe);

__global__ void add_aligned(aligned_32 first, char between, aligned_64 second, double *sum, int64_t iteration)
{
    *sum += first.numbers[0] + first.numbers[3] + between + second.numbers[0] + second.numbers[7] +
            (double)iteration;
}
TL_KERNEL(add_aligned);

template <typename Argument> __global__ void ignore(Argument /*unused*/)
{
}
TL_KERNEL_AS(oversized, ignore<oversized>);

__global__ void set_complex(tl_complex *to, tl_complex value)
{
    *to = value;
}
TL_KERNEL(set_complex);
