#include <tailloop/kernel.cuh>

__global__ void foreign(int *flag)
{
    *flag = 1;
}
TL_KERNEL(foreign);
