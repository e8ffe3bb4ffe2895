/* The order of device launches, their arguments, and children that are reached only by a pointer. */
#include "probe.cuh"

static __global__ void inner(Log *log, int first)
{
    device_launch({TL_DEVICE_ADDRESS(append)}, cudaStreamTailLaunch, log, first + 1);
    device_launch({TL_DEVICE_ADDRESS(append)}, cudaStreamFireAndForget, log, first);
}

static __global__ void outer(Log *log)
{
    device_launch({TL_DEVICE_ADDRESS(inner)}, cudaStreamTailLaunch, log, 4);
    device_launch({TL_DEVICE_ADDRESS(append)}, cudaStreamTailLaunch, log, 6);
    write_log(log, 1);
    device_launch({TL_DEVICE_ADDRESS(inner)}, cudaStreamFireAndForget, log, 2);
}

ASSUMPTION(tail_order,
           "A tail launch follows its parent, the parent's other children and all earlier tails' descendants")
{
    Log *log = new_on_device<Log>();
    const cudaStream_t stream = new_stream();
    CHECK(host_launch(TL_HOST_ADDRESS(outer), 1, 1, stream, log));
    CHECK(host_launch(TL_HOST_ADDRESS(append), 1, 1, stream, log, 7));
    EXPECT(download(log).is({1, 2, 3, 4, 5, 6, 7}));
}

template <int Size> struct Bytes {
    unsigned char bytes[Size];
};

struct Outcome {
    int error;
    double value;
};

static __global__ void add_mixed(Outcome *outcome, char small, double wide, short middle, Bytes<3> odd,
                                 float last)
{
    outcome->value = small + wide + middle + odd.bytes[2] + last;
}

template <int Size> __global__ void read_last_byte(Outcome *outcome, Bytes<Size> large)
{
    outcome->value = large.bytes[Size - 1];
}

static __global__ void use_large_stack(Outcome *outcome, int step)
{
    volatile int local[4096];
#pragma unroll 1
    for (int i = 0; i < 4096; i++)
        local[i * step % 4096] = int(threadIdx.x);
    int wrong = 0;
#pragma unroll 1
    for (int i = 0; i < 4096; i++)
        wrong += local[i] != int(threadIdx.x);
    atomicAdd(&outcome->error, wrong);
    outcome->value = 1;
}

static __global__ void mark(Outcome *outcome, int)
{
    outcome->value = 1;
}

/* Nothing on the device names these kernels but this table, as with a user's kernels. */
enum { MIXED, FOUR_KILOBYTES, TOO_LARGE, LARGE_STACK, MARK };
static __device__ void *table[] = {TL_DEVICE_ADDRESS(add_mixed), TL_DEVICE_ADDRESS(read_last_byte<4088>),
                                   TL_DEVICE_ADDRESS(read_last_byte<5000>),
                                   TL_DEVICE_ADDRESS(use_large_stack), TL_DEVICE_ADDRESS(mark)};

template <class... Arguments>
__global__ void launch_from_table(Outcome *outcome, int entry, unsigned threads, unsigned shared,
                                  Arguments... arguments)
{
    if (cudaError_t error =
            device_launch({table[entry], threads, shared}, cudaStreamTailLaunch, outcome, arguments...))
        outcome->error = error;
}

template <class... Arguments>
static Outcome by_pointer(int entry, unsigned threads, unsigned shared, Arguments... arguments)
{
    Outcome *outcome = new_on_device<Outcome>();
    CHECK(host_launch(TL_HOST_ADDRESS(launch_from_table<Arguments...>), 1, 1, nullptr, outcome, entry,
                      threads, shared, arguments...));
    return download(outcome);
}

static void report(const char *what, Outcome outcome)
{
    probe_say("%s: the child %s, with error %d", what, outcome.value != 0 ? "ran" : "did not run",
              outcome.error);
}

static cudaFuncAttributes load(const void *kernel)
{
    cudaFuncAttributes attributes;
    CHECK(cudaFuncGetAttributes(&attributes, kernel));
    return attributes;
}

ASSUMPTION(child_by_pointer,
           "A loaded child that is reached by pointer runs, with its arguments packed by alignment")
{
    load(TL_HOST_ADDRESS(add_mixed));
    const Outcome outcome = by_pointer(MIXED, 1, 0, char(1), 20.0, short(300), Bytes<3>{{0, 0, 4}}, 0.5f);
    EXPECT(outcome.error == 0 && outcome.value == 325.5);
}

struct Numbers {
    int values[100];
};

static __device__ __noinline__ int element_of(const Numbers *numbers, int index)
{
    return numbers->values[index];
}

static __global__ void read_through_address(Outcome *outcome, const __grid_constant__ Numbers numbers,
                                            int index)
{
    /* A choice of two addresses cannot be made in the constant bank. */
    const Numbers *chosen = index < 0 ? (const Numbers *)outcome : &numbers;
    atomicAdd(&outcome->error,
              element_of(chosen, index + int(threadIdx.x)) != 3 * (index + int(threadIdx.x)));
    outcome->value = 1;
}

static __global__ void pass_numbers(Outcome *outcome, Numbers numbers)
{
    if (device_launch({TL_DEVICE_ADDRESS(read_through_address), 64}, cudaStreamTailLaunch, outcome, numbers,
                      36))
        outcome->error = -1;
}

ASSUMPTION(grid_constant_address, "A child can read a __grid_constant__ parameter through its address")
{
    Numbers numbers;
    for (int i = 0; i < 100; i++)
        numbers.values[i] = 3 * i;
    Outcome *outcome = new_on_device<Outcome>();
    CHECK(host_launch(TL_HOST_ADDRESS(pass_numbers), 1, 1, nullptr, outcome, numbers));
    EXPECT(download(outcome).error == 0 && download(outcome).value == 1);
}

static __global__ void double_value(Outcome *outcome)
{
    outcome->value *= 2;
}

static __global__ void write_after_launch(Outcome *outcome)
{
    if (threadIdx.x == 0)
        outcome->error = device_launch({TL_DEVICE_ADDRESS(double_value)}, cudaStreamTailLaunch, outcome);
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1)
        outcome->value = 21;
}

ASSUMPTION(late_writes, "A tail launch sees what any thread of its parent wrote after queueing it")
{
    Outcome *outcome = new_on_device<Outcome>();
    CHECK(host_launch(TL_HOST_ADDRESS(write_after_launch), 1, 256, nullptr, outcome));
    EXPECT(download(outcome).error == 0 && download(outcome).value == 42);
}

#if CUDART_VERSION >= 12040
struct alignas(64) Aligned {
    double value;
};

static __global__ void take_aligned(Outcome *outcome, Aligned aligned)
{
    outcome->value = aligned.value;
}

static __global__ void pass_aligned(Outcome *outcome, size_t offset)
{
    char *buffer = (char *)cudaGetParameterBufferV2(TL_DEVICE_ADDRESS(take_aligned), 1, 1, 0);
    if (buffer) {
        pack(buffer, 0, outcome);
        pack(buffer, offset, 2.5);
    }
    outcome->error = buffer ? cudaLaunchDeviceV2(buffer, cudaStreamTailLaunch) : cudaGetLastError();
}

ASSUMPTION(aligned_argument,
           "A child finds an argument aligned to 64 bytes where cudaFuncGetParamInfo puts it")
{
    size_t offset, size;
    CHECK(cudaFuncGetParamInfo(TL_HOST_ADDRESS(take_aligned), 1, &offset, &size));
    probe_say("That is offset %zu", offset);
    Outcome *outcome = new_on_device<Outcome>();
    CHECK(host_launch(TL_HOST_ADDRESS(pass_aligned), 1, 1, nullptr, outcome, offset));
    EXPECT(download(outcome).error == 0 && download(outcome).value == 2.5);
}
#endif

QUESTION(child_not_loaded, "Does such a child run if the host has never touched it?")
{
    report("Untouched", by_pointer(MARK, 1, 0, 0));
}

/* Fills in only the first argument and the last byte of the second. */
static __global__ void pass_bytes(Outcome *outcome, int entry, int size)
{
    char *buffer = (char *)cudaGetParameterBufferV2(table[entry], 1, 1, 0);
    if (buffer)
        buffer[pack(buffer, 0, outcome) + size - 1] = 9;
    outcome->error = buffer ? cudaLaunchDeviceV2(buffer, cudaStreamTailLaunch) : cudaGetLastError();
}

ASSUMPTION(largest_arguments, "A child takes 4096 bytes of arguments")
{
    load(TL_HOST_ADDRESS(read_last_byte<4088>));
    Outcome *outcome = new_on_device<Outcome>();
    CHECK(host_launch(TL_HOST_ADDRESS(pass_bytes), 1, 1, nullptr, outcome, int(FOUR_KILOBYTES), 4088));
    EXPECT(download(outcome).value == 9);
}

QUESTION(too_many_arguments, "What becomes of a child with 5008 bytes of arguments?")
{
    Outcome *outcome = new_on_device<Outcome>();
    CHECK(host_launch(TL_HOST_ADDRESS(pass_bytes), 1, 1, nullptr, outcome, int(TOO_LARGE), 5000));
    report("5008 bytes", download(outcome));
}

ASSUMPTION(child_stack, "A child with a 16 KB stack runs once cudaLimitStackSize allows it")
{
    CHECK(
        cudaDeviceSetLimit(cudaLimitStackSize, load(TL_HOST_ADDRESS(use_large_stack)).localSizeBytes + 1024));
    const Outcome outcome = by_pointer(LARGE_STACK, 256, 0, 3);
    EXPECT(outcome.error == 0 && outcome.value == 1);
}

QUESTION(child_stack_by_default, "Does it run at the default limit?")
{
    load(TL_HOST_ADDRESS(use_large_stack));
    report("Default stack", by_pointer(LARGE_STACK, 256, 0, 3));
}

QUESTION(child_shared_memory, "Does a child get 60 KB of dynamic shared memory?")
{
    constexpr unsigned bytes = 60 << 10;
    load(TL_HOST_ADDRESS(mark));
    report("Before opting in", by_pointer(MARK, 32, bytes, 0));
    CHECK(cudaFuncSetAttribute(TL_HOST_ADDRESS(mark), cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    report("After", by_pointer(MARK, 32, bytes, 0));
}

ASSUMPTION(refusal_is_silent, "A child with too large a block is skipped, and only its parent is told")
{
    load(TL_HOST_ADDRESS(mark));
    const Outcome outcome = by_pointer(MARK, 2048, 0, 0);
    report("2048 threads", outcome);
    EXPECT(outcome.error != 0 && outcome.value == 0);
}

QUESTION(two_addresses, "Does the host refuse a kernel's device address?")
{
    void *addresses[MARK + 1];
    CHECK(cudaMemcpyFromSymbol(addresses, table, sizeof addresses));
    probe_say("It %s the host's", addresses[MARK] == TL_HOST_ADDRESS(mark) ? "equals" : "differs from");
    probe_say("Launching it gave %s",
              cudaGetErrorName(host_launch(addresses[MARK], 1, 1, nullptr, new_on_device<Outcome>(), 0)));
}
