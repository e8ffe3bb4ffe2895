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

template <typename Argument> __global__ void ignore(Argument /*unused*/)
{
}
TL_KERNEL_AS(oversized, ignore<oversized>);
