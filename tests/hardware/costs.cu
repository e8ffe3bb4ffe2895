/* What each way of starting an empty kernel costs. */
#include <algorithm>

#include "probe.cuh"

constexpr int repeats = 1000;

/* `queue` queues `repeats` of something. The model runs it, to test this code, but its times mean nothing. */
template <class Queue> static void measure(const char *what, Queue queue)
{
    const cudaStream_t stream = new_stream();
    double seconds[10]; /* the first is a warm-up */
    for (double &each : seconds) {
        const double start = probe_seconds();
        queue(stream);
        CHECK(cudaStreamSynchronize(stream));
        each = probe_seconds() - start;
        if (on_the_model())
            return probe_say("%s: not timed on the model", what);
    }
    std::sort(seconds + 1, seconds + 10);
    probe_say("%s: %.2f us", what, seconds[5] / repeats * 1e6);
}

static __global__ void nothing()
{
}

QUESTION(cost_of_host_launch, "What does a launch by the host cost?")
{
    for (bool waits : {false, true})
        measure(waits ? "With a wait" : "Queued", [=](cudaStream_t stream) {
            for (int i = 0; i < repeats; i++) {
                CHECK(host_launch(TL_HOST_ADDRESS(nothing), 1, 1, stream));
                CHECK(waits ? cudaStreamSynchronize(stream) : cudaSuccess);
            }
        });
}

#ifndef TL_WITHOUT_CDP
static __global__ void launch_batch(int *refused, bool by_tail)
{
    for (int i = 0; i < repeats; i++)
        if (device_launch({TL_DEVICE_ADDRESS(nothing)},
                          by_tail ? cudaStreamTailLaunch : cudaStreamFireAndForget))
            *refused = 1;
}

static __global__ void launch_self(int *refused, int remaining)
{
    if (remaining > 1 &&
        device_launch({TL_DEVICE_ADDRESS(launch_self)}, cudaStreamTailLaunch, refused, remaining - 1))
        *refused = 1;
}

QUESTION(cost_of_device_launch, "What does a launch by the device cost?")
{
    int *refused = new_on_device<int>();
    for (bool by_tail : {true, false})
        measure(by_tail ? "Tail, in a batch" : "Fire-and-forget", [=](cudaStream_t stream) {
            CHECK(host_launch(TL_HOST_ADDRESS(launch_batch), 1, 1, stream, refused, by_tail));
        });
    measure("Tail, in a chain", [=](cudaStream_t stream) {
        CHECK(host_launch(TL_HOST_ADDRESS(launch_self), 1, 1, stream, refused, repeats));
    });
    EXPECT(download(refused) == 0);
}
#endif

static void measure_graph(const char *what, cudaGraph_t graph)
{
    cudaGraphExec_t executable;
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    measure(what, [=](cudaStream_t stream) { CHECK(cudaGraphLaunch(executable, stream)); });
}

QUESTION(cost_of_graph_node, "What does a kernel node in a replayed graph cost?")
{
    cudaGraph_t graph;
    CHECK(cudaGraphCreate(&graph, 0));
    cudaGraphNode_t last = nullptr;
    for (int i = 0; i < repeats; i++)
        last = add_kernel(graph, last, TL_HOST_ADDRESS(nothing));
    measure_graph("A node", graph);
}

#if CUDART_VERSION >= 12040
static __global__ void count_round(cudaGraphConditionalHandle handle, int *rounds)
{
    cudaGraphSetConditional(handle, ++*rounds % repeats != 0);
}

QUESTION(cost_of_while_node, "What does one round of a WHILE node with one kernel cost?")
{
    cudaGraph_t graph;
    CHECK(cudaGraphCreate(&graph, 0));
    const cudaGraphConditionalHandle handle = new_handle(graph, 1);
    const Conditional loop = add_conditional(graph, nullptr, handle, cudaGraphCondTypeWhile);
    CHECK(loop.error);
    add_kernel(loop.body, nullptr, TL_HOST_ADDRESS(count_round), handle, new_on_device<int>());
    measure_graph("A round", graph);
}
#endif

static __global__ void pass_barriers()
{
    for (int i = 0; i < repeats; i++)
        tl_grid_barrier();
}

QUESTION(cost_of_grid_barrier, "What does a grid barrier cost, with 256 threads on each multiprocessor?")
{
    const auto blocks = unsigned(attribute(cudaDevAttrMultiProcessorCount));
    measure("A barrier", [=](cudaStream_t stream) {
        CHECK(cudaLaunchCooperativeKernel(TL_HOST_ADDRESS(pass_barriers), blocks, 256, nullptr, 0, stream));
    });
}

/* The word is zero. Each address depends on the last value, so the reads cannot overlap. */
static __global__ void read_pinned(int32_t *word)
{
    int32_t value = 0;
    for (int i = 0; i < repeats; i++)
        value = tl_load_acquire(word + value);
    *word = value;
}

QUESTION(cost_of_pinned_read, "What does the device's read of a pinned word cost?")
{
    int32_t *word = new_pinned<int32_t>();
    measure("A read", [=](cudaStream_t stream) {
        CHECK(host_launch(TL_HOST_ADDRESS(read_pinned), 1, 1, stream, word));
    });
}
