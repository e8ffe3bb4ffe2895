/* How long and how deep device launches can go, and what happens when the pending pool is full. */
#include "probe.cuh"

constexpr long long million = 1000000;

struct Run {
    long long wanted, checks, work;
    int error, out_of_order, depth;
};

static __device__ void note(Run *run, cudaError_t error)
{
    if (error != cudaSuccess && run->error == cudaSuccess)
        run->error = error;
}

static __global__ void work(Run *run)
{
    run->work++;
}

/* One check of a loop: it sees all earlier work, and queues the next. */
static __device__ bool check_and_queue(Run *run)
{
    if (run->error != cudaSuccess || run->checks == run->wanted)
        return false;
    run->out_of_order += run->work != run->checks++;
    note(run, device_launch({TL_DEVICE_ADDRESS(work)}, cudaStreamTailLaunch, run));
    return true;
}

template <class... Arguments>
static Run run_from(const void *kernel, long long wanted, Arguments... arguments)
{
    Run *run = new_on_device<Run>();
    CHECK(cudaMemcpy(&run->wanted, &wanted, sizeof wanted, cudaMemcpyHostToDevice));
    CHECK(host_launch(kernel, 1, 1, nullptr, run, arguments...));
    return download(run);
}

static const char *ending(const Run &run)
{
    return run.error == cudaSuccess ? "no error" : cudaGetErrorName(cudaError_t(run.error));
}

/* Work queued after the child keeps each level open, so that the runtime cannot flatten the nest. */
static __global__ void nest(Run *run, cudaStream_t stream, int depth)
{
    run->depth = depth;
    if (depth == run->wanted)
        return;
    note(run, device_launch({TL_DEVICE_ADDRESS(nest)}, stream, run, stream, depth + 1));
    note(run, device_launch({TL_DEVICE_ADDRESS(work)}, cudaStreamTailLaunch, run));
}

static __global__ void start_nest(Run *run, bool by_tail)
{
    const cudaStream_t stream = by_tail ? cudaStreamTailLaunch : cudaStreamFireAndForget;
    note(run, device_launch({TL_DEVICE_ADDRESS(nest)}, stream, run, stream, 2));
}

ASSUMPTION(nesting_depth, "Tail launches nest at least 128 deep")
{
    const Run tail = run_from(TL_HOST_ADDRESS(start_nest), 512, true);
    probe_say("Tail launches reached depth %d of 512, with %s", tail.depth, ending(tail));
    EXPECT(tail.depth >= 128);
    const Run forgotten = run_from(TL_HOST_ADDRESS(start_nest), 512, false);
    probe_say("Fire-and-forget reached %d, with %s", forgotten.depth, ending(forgotten));
}

static __global__ void chain(Run *run)
{
    if (check_and_queue(run))
        note(run, device_launch({TL_DEVICE_ADDRESS(chain)}, cudaStreamTailLaunch, run));
}

QUESTION(plain_chain, "Does a plain chain, with a sibling at each link, reach a million checks?")
{
    const Run run = run_from(TL_HOST_ADDRESS(chain), million);
    probe_say("%lld checks, %d out of order, with %s", run.checks, run.out_of_order, ending(run));
}

static __global__ void branch(Run *run, int depth)
{
    if (!check_and_queue(run))
        return;
    for (int child = 0; child < 2 && depth > 0; child++)
        note(run, device_launch({TL_DEVICE_ADDRESS(branch)}, cudaStreamTailLaunch, run, depth - 1));
}

static __global__ void spine(Run *run, int depth)
{
    if (!check_and_queue(run))
        return;
    note(run, device_launch({TL_DEVICE_ADDRESS(branch)}, cudaStreamTailLaunch, run, depth));
    note(run, device_launch({TL_DEVICE_ADDRESS(spine)}, cudaStreamTailLaunch, run, depth + 1));
}

ASSUMPTION(tree, "A tree of relaunchers makes a million checks, in order, with the default pool")
{
    const Run run = run_from(TL_HOST_ADDRESS(spine), million, 0);
    probe_say("%lld checks, %d out of order, with %s", run.checks, run.out_of_order, ending(run));
    EXPECT(run.work == million && run.out_of_order == 0 && run.error == cudaSuccess);
}

static __global__ void lone_chain(Run *run)
{
    if (++run->checks < run->wanted)
        note(run, device_launch({TL_DEVICE_ADDRESS(lone_chain)}, cudaStreamTailLaunch, run));
}

QUESTION(lone_chain, "Does a kernel that tail-launches only itself reach 100,000 links?")
{
    const Run run = run_from(TL_HOST_ADDRESS(lone_chain), 100000);
    probe_say("%lld links, with %s", run.checks, ending(run));
}

static __global__ void flood(Run *run)
{
    for (long long i = 0; i < run->wanted; i++) {
        const cudaError_t error = device_launch({TL_DEVICE_ADDRESS(work)}, cudaStreamTailLaunch, run);
        run->checks += error == cudaSuccess;
        note(run, error);
    }
}

ASSUMPTION(pool_overflow, "A full pool refuses the launching thread, and every accepted launch still runs")
{
    size_t slots;
    CHECK(cudaDeviceGetLimit(&slots, cudaLimitDevRuntimePendingLaunchCount));
    for (int round = 0; round < 2; round++) {
        const Run run = run_from(TL_HOST_ADDRESS(flood), 20000);
        probe_say("With %zu slots, %lld of 20000 were accepted, with %s", slots, run.checks, ending(run));
        EXPECT(run.work == run.checks);
        EXPECT(run.checks >= (long long)slots * 9 / 10);
        slots *= 4;
        CHECK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, slots));
    }
}

static __global__ void slow_chain(Run *run)
{
    if (run->checks++ == run->wanted)
        return;
    note(run, device_launch({TL_DEVICE_ADDRESS(keep_busy)}, cudaStreamTailLaunch, 100 * million));
    note(run, device_launch({TL_DEVICE_ADDRESS(slow_chain)}, cudaStreamTailLaunch, run));
}

QUESTION(watchdog, "Does a display watchdog let a 12 s chain of 0.1 s kernels finish?")
{
    if (!attribute(cudaDevAttrKernelExecTimeout))
        probe_skip("This device has no watchdog");
    probe_say("It finished, with %s", ending(run_from(TL_HOST_ADDRESS(slow_chain), 120)));
}

static __global__ void append_by_child(Log *log)
{
    device_launch({TL_DEVICE_ADDRESS(keep_busy)}, cudaStreamTailLaunch, 20 * million);
    device_launch({TL_DEVICE_ADDRESS(append)}, cudaStreamTailLaunch, log, 1);
}

QUESTION(captured_children, "In a captured graph, does the next node wait for a kernel's children?")
{
    Log *log = new_on_device<Log>();
    const cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(host_launch(TL_HOST_ADDRESS(append_by_child), 1, 1, stream, log));
    CHECK(host_launch(TL_HOST_ADDRESS(append), 1, 1, stream, log, 2));
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    CHECK(cudaGraphLaunch(executable, stream));
    probe_say(download(log).is({1, 2}) ? "Yes" : "No");
}

#if CUDART_VERSION >= 12040
QUESTION(children_in_conditional, "Is a kernel with children refused in a conditional body?")
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaGraphCreate(&graph, 0));
    const Conditional once = add_conditional(graph, nullptr, new_handle(graph, 1), cudaGraphCondTypeIf);
    CHECK(once.error);
    add_kernel(once.body, nullptr, TL_HOST_ADDRESS(append_by_child), new_on_device<Log>());
    cudaError_t error = cudaGraphInstantiate(&executable, graph, 0);
    if (error == cudaSuccess)
        error = cudaGraphLaunch(executable, nullptr);
    probe_say("It gave %s", cudaGetErrorName(error == cudaSuccess ? cudaDeviceSynchronize() : error));
}
#endif
