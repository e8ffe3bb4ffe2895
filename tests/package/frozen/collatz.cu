/* Kernels of the user's, one of which launches a child of its own. */
#include <tailloop/kernel.cuh>

__global__ void halve_or_triple(int64_t *number)
{
    *number = *number % 2 ? 3 * *number + 1 : *number / 2;
}

#ifdef TL_WITHOUT_CDP
TL_KERNEL_AS(advance, halve_or_triple);
#else
__global__ void advance(int64_t *number)
{
    halve_or_triple<<<1, 1>>>(number);
}
TL_KERNEL(advance);
#endif

__global__ void stop_at_one(const int64_t *number, int *flag)
{
    *flag = *number == 1;
}
TL_KERNEL(stop_at_one);
