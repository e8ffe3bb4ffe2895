/* The program that docs/porting.md starts from, and the lines that offer its kernels. */
#include <tailloop/kernel.cuh>

__global__ void jacobi(const double *u, double *next, int n, double *change)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1)
        return;
    const int i = y * n + x;
    next[i] = 0.25 * (u[i + 1] + u[i - 1] + u[i + n] + u[i - n]);
    atomicMax((unsigned long long *)change, (unsigned long long)__double_as_longlong(fabs(next[i] - u[i])));
}

/* The device model cannot compile a launch that is written with angle brackets. */
#ifdef __NVCC__
extern "C" int host_loop(double *u, double *next, int n, double *change)
{
    const dim3 block(32, 8), grid((n + 31) / 32, (n + 7) / 8);
    int sweeps = 0;
    for (double last = INFINITY; last > 1e-3 && sweeps < 10000; sweeps++) {
        cudaMemset(change, 0, sizeof(double));
        jacobi<<<grid, block>>>(u, next, n, change);
        cudaMemcpy(&last, change, sizeof last, cudaMemcpyDeviceToHost);
        double *const old = u;
        u = next;
        next = old;
    }
    return sweeps;
}
#endif

__global__ void clear(double *value)
{
    *value = 0;
}

TL_KERNEL(clear);
TL_KERNEL(jacobi);
