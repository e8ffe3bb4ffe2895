/* What a translation unit needs to fill in a tl_gpu_code. */
#ifndef TAILLOOP_DETAIL_GPU_CODE_CUH
#define TAILLOOP_DETAIL_GPU_CODE_CUH

#include <tailloop/detail/layout.h>
#include <tailloop/detail/port.cuh>

/* Defined once in each device link that holds the library. A device address means nothing in another link,
 * and two units share a link exactly when they see this variable at one address. */
extern __device__ int tl_link_anchor;

/* Without CDP nothing is launched from the device, and MPS must find no trace of it. */
#ifdef TL_WITHOUT_CDP
#define TL_LAUNCHABLE(...) NULL
#else
#define TL_LAUNCHABLE(...) TL_DEVICE_ADDRESS(__VA_ARGS__)
#endif

/* Defines the `lister` of a tl_gpu_code. ptxas records every kernel whose device address a file takes as used
 * by that file's last static function. If a step's helper were that function, a graph's nodes and the
 * cooperative kernel would refer to Dynamic Parallelism, which CUDA forbids them. So this one is static, and
 * comes last. */
#define TL_LISTER(name, ...)                                      \
    static __global__ void name(void **list)                      \
    {                                                             \
        void *const addresses[] = {&tl_link_anchor, __VA_ARGS__}; \
        for (void *address : addresses)                           \
            *list++ = address;                                    \
    }

#endif
