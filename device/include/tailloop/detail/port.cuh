/* The few things that only nvcc can compile: kernel addresses, PTX and the grid barrier. */
#ifndef TAILLOOP_DETAIL_PORT_CUH
#define TAILLOOP_DETAIL_PORT_CUH

/* NVRTC has the runtime built in, and only a persistent kernel needs a header of the toolkit. */
#if !defined(__CUDACC_RTC__) || defined(TL_PLAN_IS_PERSISTENT)
#include <cooperative_groups.h>
#define TL_HAS_GRID_BARRIER
#endif
#ifndef __CUDACC_RTC__
#include <cuda_runtime.h>
#endif
#include <stdint.h>

#ifndef __CUDACC_RDC__
#error "tailloop needs relocatable device code: use tailloop_add_kernels() in CMake, or nvcc -rdc=true"
#endif

/* A kernel has one address on the host and another on the device, and neither is valid on the other side.
 * The second macro belongs in device code. */
#define TL_HOST_ADDRESS(...) ((const void *)(__VA_ARGS__))
#define TL_DEVICE_ADDRESS(...) ((void *)(__VA_ARGS__))
/* Lets the host find a kernel of a compiled plan by its name, which a card's driver does anyway. */
#define TL_OFFER_KERNEL(name)

/* Pinned words are shared with the CPU, and `volatile` does not synchronise: these have system scope. */
static __device__ __forceinline__ int32_t tl_load_acquire(const int32_t *word)
{
    int32_t value;
    asm volatile("ld.acquire.sys.s32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
}

static __device__ __forceinline__ void tl_store_release(int32_t *word, int32_t value)
{
    asm volatile("st.release.sys.s32 [%0], %1;" : : "l"(word), "r"(value) : "memory");
}

static __device__ __forceinline__ void tl_store_release_64(uint64_t *word, uint64_t value)
{
    asm volatile("st.release.sys.u64 [%0], %1;" : : "l"(word), "l"(value) : "memory");
}

static __device__ __forceinline__ int64_t tl_device_nanoseconds(void)
{
    int64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/* Lets the compiler use the loads and stores of global memory, in place of generic ones. */
template <typename Element> static __device__ __forceinline__ Element *tl_in_global_memory(Element *address)
{
    __builtin_assume(__isGlobal(address));
    return address;
}

/* Starts a copy from global to shared memory. Since Ampere it needs no register, so a thread can have all its
 * copies in flight at once. They have arrived after tl_await_copies(). */
template <typename Element>
static __device__ __forceinline__ void tl_start_copy(Element *to, const Element *from)
{
#if __CUDA_ARCH__ >= 800
    /* A copy must be aligned to its size, and a complex number is aligned only as its parts are. */
    if constexpr (alignof(Element) >= 4) {
#pragma unroll
        for (uint32_t done = 0; done < sizeof(Element); done += alignof(Element))
            asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                         :
                         : "r"((uint32_t)__cvta_generic_to_shared(to) + done),
                           "l"(__cvta_generic_to_global(from) + done), "n"(alignof(Element))
                         : "memory");
    } else
#endif
        *to = *from;
}

static __device__ __forceinline__ void tl_await_copies(void)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

/* Every thread of a cooperative launch must call it. */
static __device__ __forceinline__ void tl_grid_barrier(void)
{
#ifdef TL_HAS_GRID_BARRIER
    cooperative_groups::this_grid().sync();
#else
    __trap();
#endif
}

#endif
