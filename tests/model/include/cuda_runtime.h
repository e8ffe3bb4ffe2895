/* What nvcc gives every .cu file, for a C++ compiler. Like nvcc, the build includes it ahead of each one. */
#ifndef DEVICE_MODEL_CUDA_RUNTIME_H
#define DEVICE_MODEL_CUDA_RUNTIME_H

#include "cuda_runtime_api.h"

#ifdef __cplusplus

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "device_model/intrinsics.h"
#include "device_model/registration.h"

#define __CUDACC__ 1
#define __CUDACC_RDC__ 1

#define __host__
#define __device__
#define __global__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))

/* libstdc++ writes __attribute__((__noinline__)), which survives only an empty expansion. */
#define __noinline__

/* The tag lands in the variable's section name, by which shared_memory.ld gathers all shared memory into one
 * range that the model swaps between blocks. GCC would ignore a section attribute inside a template.
 * Without `used`, Clang assumes that the variable starts as zero. */
#ifdef __clang__
#define __shared__ static __attribute__((abi_tag("block_shared"), used))
#else
#define __shared__ static __attribute__((abi_tag("block_shared")))
#endif

#define cudaStreamTailLaunch ((cudaStream_t)0x3)
#define cudaStreamFireAndForget ((cudaStream_t)0x4)

extern "C" {
void *cudaGetParameterBufferV2(void *function, dim3 grid, dim3 block, unsigned int dynamic_shared);
cudaError_t cudaLaunchDeviceV2(void *parameter_buffer, cudaStream_t stream);
void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned int value);
}

template <class T> cudaError_t cudaMalloc(T **pointer, size_t size)
{
    return cudaMalloc((void **)pointer, size);
}

template <class T>
cudaError_t cudaMallocManaged(T **pointer, size_t size, unsigned int flags = cudaMemAttachGlobal)
{
    return cudaMallocManaged((void **)pointer, size, flags);
}

template <class T> cudaError_t cudaHostAlloc(T **pointer, size_t size, unsigned int flags)
{
    return cudaHostAlloc((void **)pointer, size, flags);
}

/* As in CUDA, C++ passes the variable itself: given `&variable`, this overload reads from a temporary. */
template <class T>
cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t size, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
{
    return cudaMemcpyFromSymbol(to, (const void *)&symbol, size, offset, kind);
}

#endif
#endif
