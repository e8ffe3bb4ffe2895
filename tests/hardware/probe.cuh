/* What the probes share. They avoid <<<>>>, so that the device model runs them too. */
#ifndef TAILLOOP_TESTS_PROBE_CUH
#define TAILLOOP_TESTS_PROBE_CUH

#include <string.h>
#include <tailloop/detail/port.cuh>

#include "probe.h"

#define PROBE(name, kind, claim)                               \
    static void probe_##name();                                \
    [[maybe_unused]] static const int registered_##name =      \
        (probe_register(#name, kind, claim, probe_##name), 0); \
    static void probe_##name()
#define ASSUMPTION(name, claim) PROBE(name, PROBE_ASSUMPTION, claim)
#define QUESTION(name, question) PROBE(name, PROBE_QUESTION, question)

#define CHECK(call) check(call, #call)
#define EXPECT(condition) ((condition) ? (void)0 : probe_fail("False: `%s`", #condition))

static inline void check(cudaError_t error, const char *call)
{
    if (error != cudaSuccess)
        probe_fail("`%s` gave %s", call, cudaGetErrorName(error));
}

static inline int attribute(cudaDeviceAttr which)
{
    int value;
    CHECK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

static inline bool on_the_model()
{
    cudaDeviceProp properties;
    CHECK(cudaGetDeviceProperties(&properties, 0));
    return strstr(properties.name, "Device model") != nullptr;
}

static inline cudaStream_t new_stream()
{
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

/* Zeroed, and freed by the end of the process. */
template <class T> T *new_pinned(size_t count = 1)
{
    T *memory;
    CHECK(cudaHostAlloc(&memory, count * sizeof(T), cudaHostAllocMapped));
    memset(memory, 0, count * sizeof(T));
    return memory;
}

template <class T> T *new_on_device(size_t count = 1)
{
    T *memory;
    CHECK(cudaMalloc(&memory, count * sizeof(T)));
    CHECK(cudaMemset(memory, 0, count * sizeof(T)));
    CHECK(cudaDeviceSynchronize());
    return memory;
}

template <class T> T download(const T *device)
{
    T value;
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

/* In both of these, the arguments must have exactly the types of the kernel's parameters. */
template <class... Arguments>
cudaError_t host_launch(const void *kernel, dim3 grid, dim3 block, cudaStream_t stream,
                        Arguments... arguments)
{
    void *addresses[] = {&arguments..., nullptr};
    return cudaLaunchKernel(kernel, grid, block, addresses, 0, stream);
}

#ifndef TL_WITHOUT_CDP
struct Child {
    void *kernel;
    unsigned threads = 1, dynamic_shared = 0;
};

template <class T> __device__ size_t pack(char *buffer, size_t end, const T &argument)
{
    const size_t offset = (end + alignof(T) - 1) / alignof(T) * alignof(T);
    memcpy(buffer + offset, &argument, sizeof argument);
    return offset + sizeof argument;
}

template <class... Arguments>
__device__ cudaError_t device_launch(Child child, cudaStream_t stream, Arguments... arguments)
{
    char *buffer = (char *)cudaGetParameterBufferV2(child.kernel, 1, child.threads, child.dynamic_shared);
    if (!buffer) {
        const cudaError_t error = cudaGetLastError();
        return error != cudaSuccess ? error : cudaErrorUnknown;
    }
    [[maybe_unused]] size_t end = 0;
    ((end = pack(buffer, end, arguments)), ...);
    return cudaLaunchDeviceV2(buffer, stream);
}
#endif

/* Numbers in the order that kernels wrote them. */
struct Log {
    int count, entries[64];

    template <int N> bool is(const int (&expected)[N]) const
    {
        return count == N && memcmp(entries, expected, sizeof expected) == 0;
    }
};

static inline __device__ void write_log(Log *log, int entry)
{
    log->entries[atomicAdd(&log->count, 1) % 64] = entry;
}

[[maybe_unused]] static __global__ void append(Log *log, int entry)
{
    write_log(log, entry);
}

[[maybe_unused]] static __global__ void keep_busy(long long nanoseconds)
{
    for (const int64_t start = tl_device_nanoseconds(); tl_device_nanoseconds() - start < nanoseconds;) {
    }
}

template <class... Arguments>
cudaGraphNode_t add_kernel(cudaGraph_t graph, cudaGraphNode_t after, const void *kernel,
                           Arguments... arguments)
{
    void *addresses[] = {&arguments..., nullptr};
    cudaKernelNodeParams parameters = {};
    parameters.func = const_cast<void *>(kernel);
    parameters.kernelParams = addresses;
    parameters.gridDim = parameters.blockDim = dim3(1);
    cudaGraphNode_t node;
    CHECK(cudaGraphAddKernelNode(&node, graph, after ? &after : nullptr, after ? 1 : 0, &parameters));
    return node;
}

#if CUDART_VERSION >= 12040
struct Conditional {
    cudaError_t error;
    cudaGraphNode_t node;
    cudaGraph_t body;
};

static inline Conditional add_conditional(cudaGraph_t graph, cudaGraphNode_t after,
                                          cudaGraphConditionalHandle handle,
                                          cudaGraphConditionalNodeType type)
{
    cudaGraphNodeParams parameters = {};
    parameters.type = cudaGraphNodeTypeConditional;
    parameters.conditional.handle = handle;
    parameters.conditional.type = type;
    parameters.conditional.size = 1;
    Conditional added = {};
#if CUDART_VERSION >= 13000
    added.error =
        cudaGraphAddNode(&added.node, graph, after ? &after : nullptr, nullptr, after ? 1 : 0, &parameters);
#else
    added.error = cudaGraphAddNode(&added.node, graph, after ? &after : nullptr, after ? 1 : 0, &parameters);
#endif
    if (added.error == cudaSuccess)
        added.body = parameters.conditional.phGraph_out[0];
    return added;
}

static inline cudaGraphConditionalHandle new_handle(cudaGraph_t graph, unsigned default_value)
{
    int driver;
    CHECK(cudaDriverGetVersion(&driver));
    if (driver < 12040)
        probe_skip("Conditional nodes need a 12.4 driver");
    cudaGraphConditionalHandle handle;
    CHECK(cudaGraphConditionalHandleCreate(&handle, graph, default_value, cudaGraphCondAssignDefault));
    return handle;
}
#endif

#endif
