/* Pinned memory, copies, streams and graphs. */
#include "probe.cuh"

void probe_find_device(void)
{
    int count;
    if (cudaError_t error = cudaGetDeviceCount(&count))
        probe_skip(cudaGetErrorString(error));
}

static __global__ void echo(const int32_t *question, int32_t *answer, int32_t last)
{
    for (int32_t heard = 0; heard != last;) {
        heard = tl_load_acquire(question);
        tl_store_release(answer, heard);
    }
}

ASSUMPTION(pinned_words, "A running kernel and a host that keeps querying see each other's pinned words")
{
    int32_t *question = new_pinned<int32_t>(), *answer = new_pinned<int32_t>();
    void *on_device;
    CHECK(cudaHostGetDevicePointer(&on_device, question, 0));
    EXPECT(on_device == question);
    const cudaStream_t stream = new_stream();
    CHECK(host_launch(TL_HOST_ADDRESS(echo), 1, 1, stream, question, answer, 100));
    for (int32_t word = 1; word < 100; word++) {
        __atomic_store_n(question, word, __ATOMIC_RELEASE);
        while (__atomic_load_n(answer, __ATOMIC_ACQUIRE) != word)
            EXPECT(cudaStreamQuery(stream) == cudaErrorNotReady);
    }
    __atomic_store_n(question, 100, __ATOMIC_RELEASE);
    CHECK(cudaStreamSynchronize(stream));
}

ASSUMPTION(
    beside_a_loop,
    "Pinned and stream-ordered allocations, and a launch of a loaded kernel, do not wait for another stream")
{
    if (!attribute(cudaDevAttrMemoryPoolsSupported))
        probe_skip("The device has no memory pools");
    int32_t *question = new_pinned<int32_t>(), *answer = new_pinned<int32_t>();
    const cudaStream_t busy = new_stream(), aside = new_stream();
    CHECK(host_launch(TL_HOST_ADDRESS(append), 1, 1, aside, new_pinned<Log>(), 1));
    CHECK(cudaStreamSynchronize(aside));
    CHECK(host_launch(TL_HOST_ADDRESS(echo), 1, 1, busy, question, answer, 1));
    void *memory;
    CHECK(cudaMallocAsync(&memory, 64 << 20, aside));
    CHECK(cudaMemsetAsync(memory, 0, 64 << 20, aside));
    CHECK(host_launch(TL_HOST_ADDRESS(append), 1, 1, aside, new_pinned<Log>(), 1));
    CHECK(cudaFreeAsync(memory, aside));
    CHECK(cudaStreamSynchronize(aside));
    __atomic_store_n(question, 1, __ATOMIC_RELEASE);
    CHECK(cudaStreamSynchronize(busy));
}

QUESTION(loading_beside_a_loop, "Does the first launch of a kernel wait for another stream?")
{
    Log *log = new_pinned<Log>();
    const cudaStream_t busy = new_stream(), aside = new_stream();
    CHECK(host_launch(TL_HOST_ADDRESS(keep_busy), 1, 1, busy, 500000000LL));
    CHECK(host_launch(TL_HOST_ADDRESS(append), 1, 1, aside, log, 1));
    CHECK(cudaStreamSynchronize(aside));
    probe_say(cudaStreamQuery(busy) == cudaErrorNotReady ? "No" : "Yes");
}

static void hold_up(cudaStream_t stream)
{
    CHECK(host_launch(TL_HOST_ADDRESS(keep_busy), 1, 1, stream, 20000000LL));
}

ASSUMPTION(pageable_source, "An asynchronous copy has read a pageable source when it returns")
{
    int rows[3][2] = {{1, 2}, {3, 4}, {5, 6}}, back[3][2];
    void *device;
    size_t pitch;
    CHECK(cudaMallocPitch(&device, &pitch, sizeof rows[0], 3));
    const cudaStream_t stream = new_stream();
    hold_up(stream);
    CHECK(
        cudaMemcpy2DAsync(device, pitch, rows, sizeof rows[0], sizeof rows[0], 3, cudaMemcpyDefault, stream));
    memset(rows, 0, sizeof rows);
    CHECK(
        cudaMemcpy2DAsync(back, sizeof back[0], device, pitch, sizeof back[0], 3, cudaMemcpyDefault, stream));
    CHECK(cudaStreamSynchronize(stream));
    EXPECT(back[0][0] == 1 && back[1][1] == 4 && back[2][1] == 6);
}

static cudaMemoryType type_of(const void *pointer)
{
    cudaPointerAttributes attributes;
    CHECK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

ASSUMPTION(pointer_kinds,
           "Device, pinned and pageable pointers are told apart, and device memory is aligned to 256")
{
    char pageable = 0, *device = new_on_device<char>(100);
    EXPECT(uintptr_t(device) % 256 == 0);
    EXPECT(type_of(device + 50) == cudaMemoryTypeDevice);
    EXPECT(type_of(new_pinned<char>()) == cudaMemoryTypeHost);
    EXPECT(type_of(&pageable) == cudaMemoryTypeUnregistered);
}

ASSUMPTION(stream_order, "Events order streams, and the legacy stream and blocking streams order each other")
{
    Log *log = new_on_device<Log>();
    const cudaStream_t first = new_stream();
    cudaStream_t blocking;
    cudaEvent_t event;
    CHECK(cudaStreamCreate(&blocking));
    CHECK(cudaEventCreate(&event));
    CHECK(cudaEventQuery(event));
    hold_up(first);
    CHECK(host_launch(TL_HOST_ADDRESS(append), 1, 1, first, log, 1));
    CHECK(cudaEventRecord(event, first));
    CHECK(cudaStreamDestroy(first));
    CHECK(cudaStreamWaitEvent(blocking, event, 0));
    CHECK(host_launch(TL_HOST_ADDRESS(append), 1, 1, blocking, log, 2));
    CHECK(host_launch(TL_HOST_ADDRESS(append), 1, 1, nullptr, log, 3));
    CHECK(host_launch(TL_HOST_ADDRESS(append), 1, 1, blocking, log, 4));
    EXPECT(download(log).is({1, 2, 3, 4}));
}

ASSUMPTION(capture, "Captured work runs only in the graph, and a wait invalidates a capture")
{
    Log *log = new_on_device<Log>();
    const cudaStream_t stream = new_stream();
    cudaStreamCaptureStatus status;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(cudaStreamIsCapturing(stream, &status));
    EXPECT(status == cudaStreamCaptureStatusActive);
    CHECK(host_launch(TL_HOST_ADDRESS(append), 1, 1, stream, log, 1));
    CHECK(host_launch(TL_HOST_ADDRESS(append), 1, 1, stream, log, 2));
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    CHECK(cudaGraphDestroy(graph));
    CHECK(cudaGraphLaunch(executable, stream));
    CHECK(cudaGraphLaunch(executable, stream));
    EXPECT(download(log).is({1, 2, 1, 2}));

    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT(cudaStreamSynchronize(stream) == cudaErrorStreamCaptureUnsupported);
    EXPECT(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);
}

#if CUDART_VERSION >= 12040
static __global__ void set_condition(cudaGraphConditionalHandle handle, unsigned value)
{
    cudaGraphSetConditional(handle, value);
}

/* Goes on after odd calls, so that a loop runs twice each time it is entered. */
static __global__ void count_twice(cudaGraphConditionalHandle handle, unsigned *calls, Log *log, int entry)
{
    write_log(log, entry);
    cudaGraphSetConditional(handle, ++*calls % 2);
}

ASSUMPTION(
    nested_conditionals,
    "Conditional nodes nest, any kernel sets the root graph's handles, and defaults return at each launch")
{
    Log *log = new_on_device<Log>();
    unsigned *calls = new_on_device<unsigned>(2);
    cudaGraph_t graph;
    CHECK(cudaGraphCreate(&graph, 0));
    const cudaGraphConditionalHandle outer = new_handle(graph, 1), inner = new_handle(graph, 0),
                                     once = new_handle(graph, 1);

    const Conditional outer_loop = add_conditional(graph, nullptr, outer, cudaGraphCondTypeWhile);
    CHECK(outer_loop.error);
    cudaGraphNode_t last = add_kernel(outer_loop.body, nullptr, TL_HOST_ADDRESS(set_condition), inner, 1u);
    const Conditional inner_loop = add_conditional(outer_loop.body, last, inner, cudaGraphCondTypeWhile);
    CHECK(inner_loop.error);
    add_kernel(outer_loop.body, inner_loop.node, TL_HOST_ADDRESS(count_twice), outer, calls, log, 1);
    const Conditional first_time = add_conditional(inner_loop.body, nullptr, once, cudaGraphCondTypeIf);
    CHECK(first_time.error);
    add_kernel(inner_loop.body, first_time.node, TL_HOST_ADDRESS(count_twice), inner, calls + 1, log, 2);
    last = add_kernel(first_time.body, nullptr, TL_HOST_ADDRESS(append), log, 3);
    add_kernel(first_time.body, last, TL_HOST_ADDRESS(set_condition), once, 0u);

    cudaGraphExec_t executable;
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    CHECK(cudaGraphLaunch(executable, nullptr));
    CHECK(cudaGraphLaunch(executable, nullptr));
    EXPECT(download(log).is({3, 2, 2, 1, 2, 2, 1, 3, 2, 2, 1, 2, 2, 1}));
}

QUESTION(handle_rules, "Is a handle refused without a node, or with two?")
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaGraphCreate(&graph, 0));
    const cudaGraphConditionalHandle handle = new_handle(graph, 0);
    const cudaError_t unused = cudaGraphInstantiate(&executable, graph, 0);
    probe_say("Without a node: %s", cudaGetErrorName(unused));
    if (unused == cudaSuccess)
        CHECK(cudaGraphExecDestroy(executable));
    CHECK(add_conditional(graph, nullptr, handle, cudaGraphCondTypeIf).error);
    probe_say("A second node: %s",
              cudaGetErrorName(add_conditional(graph, nullptr, handle, cudaGraphCondTypeIf).error));
}
#endif
