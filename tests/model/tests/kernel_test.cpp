/* Where the model is stricter or less helpful than a card. What it shares with one is in tests/hardware. */
#include <array>
#include <set>
#include <thread>

#include "fixture.h"

static __global__ void append_own_number(int *log)
{
    append(log, int(blockIdx.x * blockDim.x + threadIdx.x));
}

TEST_F(Model, TheSeedDecidesTheOrderOfBlocksAndThreads)
{
    const auto order = [&](uint64_t seed, unsigned blocks, unsigned threads) {
        clear_words();
        device_model_seed(seed);
        EXPECT_EQ(run(TL_HOST_ADDRESS(append_own_number), blocks, threads, words), cudaSuccess);
        std::vector<int> numbers = log();
        EXPECT_EQ(std::set<int>(numbers.begin(), numbers.end()).size(), blocks * threads);
        return numbers;
    };
    EXPECT_EQ(order(1, 12, 37), order(1, 12, 37));
    EXPECT_NE(order(1, 60, 1), order(2, 60, 1));
    EXPECT_NE(order(1, 1, 60), order(2, 1, 60));
}

template <class T> static __global__ void read_then_write_shared(int *log)
{
    __shared__ T value;
    if (threadIdx.x == 0)
        append(log, int(value));
    __syncthreads();
    value = 7;
}

TEST_F(Model, EachBlockStartsWithPoisonedSharedMemory)
{
    ASSERT_CUDA(run(TL_HOST_ADDRESS(read_then_write_shared<int>), 3, 2, words));
    EXPECT_EQ(log(), (std::vector<int>{-1, -1, -1}));
}

static __global__ void shuffle_from_absent_lane(int *out)
{
    out[threadIdx.x] = __shfl_down_sync(0xF, int(threadIdx.x), 2);
}

TEST_F(Model, ALaneOutsideTheMaskGivesPoison)
{
    ASSERT_CUDA(run(TL_HOST_ADDRESS(shuffle_from_absent_lane), 1, 4, words));
    EXPECT_EQ(std::vector<int>(words, words + 4), (std::vector<int>{2, 3, -1, -1}));
}

static __global__ void two_barriers()
{
    if (threadIdx.x % 2) // NOLINT(bugprone-branch-clone)
        __syncthreads();
    else
        __syncthreads();
}

static __global__ void shuffle_against_barrier()
{
    if (threadIdx.x == 3)
        __syncthreads();
    else
        __syncwarp();
}

static __global__ void grid_barrier_in_block_zero()
{
    if (blockIdx.x == 0)
        tl_grid_barrier();
}

static __global__ void trap_after_barrier()
{
    __syncthreads();
    __trap();
}

static __global__ void recurse(int *out, int depth)
{
    volatile int frame[64] = {depth};
    if (depth < INT32_MAX)
        recurse(out, depth + 1);
    *out = frame[0];
}

static __global__ void store(int *out, int index)
{
    out[index] = 1;
}

TEST_F(Model, KernelFaultsAreStickyAndExplained)
{
    const struct {
        const void *kernel;
        int index;
        cudaError_t error;
        const char *reason;
    } cases[] = {
        {TL_HOST_ADDRESS(two_barriers), 0, cudaErrorLaunchFailure, "divergent barrier"},
        {TL_HOST_ADDRESS(shuffle_against_barrier), 0, cudaErrorLaunchFailure, "deadlock"},
        {TL_HOST_ADDRESS(grid_barrier_in_block_zero), 0, cudaErrorLaunchFailure,
         "needs a cooperative launch"},
        {TL_HOST_ADDRESS(trap_after_barrier), 0, cudaErrorLaunchFailure, "kernel trap_after_barrier"},
        {TL_HOST_ADDRESS(store), int(word_count), cudaErrorIllegalAddress, "illegal address"},
        {TL_HOST_ADDRESS(store), -20000, cudaErrorIllegalAddress, "illegal address"},
        {TL_HOST_ADDRESS(recurse), 0, cudaErrorIllegalAddress, "illegal address"},
    };
    for (const auto &each : cases) {
        SCOPED_TRACE(each.reason);
        EXPECT_EQ(run(each.kernel, 2, 64, words, each.index), each.error);
        EXPECT_TRUE(explained(each.reason)) << device_model_explanation();
        EXPECT_EQ(cudaGetLastError(), each.error);
        EXPECT_EQ(launch(TL_HOST_ADDRESS(append), 1, 1, words, 1), each.error);
        device_model_clear_sticky_error();
        clear_words();
        ASSERT_CUDA(run(TL_HOST_ADDRESS(append), 1, 1, words, 5));
        EXPECT_EQ(log(), std::vector<int>{5});
    }
}

TEST_F(Model, ABlockThatSkipsTheGridBarrierIsReported)
{
    ASSERT_CUDA(
        cudaLaunchCooperativeKernel(TL_HOST_ADDRESS(grid_barrier_in_block_zero), 3, 8, nullptr, 0, stream));
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaErrorLaunchFailure);
    EXPECT_TRUE(explained("a block exited"));
}

static __global__ void take_too_much(std::array<char, 4097>)
{
}

TEST_F(Model, LaunchLimitsFollowTheKernelsResources)
{
    const void *kernel = TL_HOST_ADDRESS(store);
    ASSERT_TRUE(device_model_set_registers(kernel, 96));
    cudaFuncAttributes attributes;
    ASSERT_CUDA(cudaFuncGetAttributes(&attributes, kernel));
    EXPECT_EQ(attributes.maxThreadsPerBlock, 640);
    EXPECT_EQ(run(kernel, 1, 640, words, 0), cudaSuccess);
    EXPECT_EQ(run(kernel, 1, 641, words, 0), cudaErrorLaunchOutOfResources);
    EXPECT_EQ(run(TL_HOST_ADDRESS(take_too_much), 1, 1, std::array<char, 4097>{}),
              cudaErrorLaunchOutOfResources);
    EXPECT_EQ(run(TL_DEVICE_ADDRESS(store), 1, 1, words, 0), cudaErrorInvalidDeviceFunction);
}

static __global__ void chain(int *out, int remaining)
{
    out[0]++;
    if (remaining > 0)
        if (cudaError_t error =
                launch_child(TL_DEVICE_ADDRESS(chain), cudaStreamTailLaunch, out, remaining - 1))
            out[1] = error;
}

TEST_F(Model, AChainHoldsItsSlotsAndARefusalIsSilentOnTheHost)
{
    ASSERT_CUDA(run(TL_HOST_ADDRESS(chain), 1, 1, words, 5000));
    EXPECT_EQ(words[0], 2049);
    EXPECT_EQ(words[1], cudaErrorLaunchPendingCountExceeded);
    EXPECT_EQ(device_model_get_counts().peak_pending_slots, 2048u);
    EXPECT_EQ(device_model_get_counts().peak_depth, 2049u);

    clear_words();
    ASSERT_CUDA(launch(TL_HOST_ADDRESS(chain), 1, 1, words, 0));
    EXPECT_EQ(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 5000), cudaErrorInvalidValue);
    ASSERT_CUDA(cudaDeviceSynchronize());
    ASSERT_CUDA(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 5000));
    ASSERT_CUDA(run(TL_HOST_ADDRESS(chain), 1, 1, words, 5000));
    EXPECT_EQ(words[0], 5002);
}

static __global__ void tree(int *count, int depth)
{
    ++*count;
    for (int child = 0; child < 2 && depth > 0; child++)
        launch_child(TL_DEVICE_ADDRESS(tree), cudaStreamTailLaunch, count, depth - 1);
}

TEST_F(Model, ATreeOfLaunchesNeedsFewSlots)
{
    ASSERT_CUDA(run(TL_HOST_ADDRESS(tree), 1, 1, words, 14));
    EXPECT_EQ(words[0], (1 << 15) - 1);
    const device_model_counts counts = device_model_get_counts();
    EXPECT_EQ(counts.host_launches, 1u);
    EXPECT_EQ(counts.device_launches, (1u << 15) - 2);
    EXPECT_EQ(counts.peak_pending_slots, 28u);
}

static __global__ void launch_four(int *log, cudaStream_t stream)
{
    for (int i = 1; i <= 4; i++)
        launch_child(TL_DEVICE_ADDRESS(append), stream, log, i);
}

TEST_F(Model, TheNthDeviceLaunchFails)
{
    const auto survivors = [&](uint64_t n, device_model_repeat repeat) {
        clear_words();
        device_model_fail_device_launch(n, repeat);
        EXPECT_EQ(run(TL_HOST_ADDRESS(launch_four), 1, 1, words, cudaStreamTailLaunch), cudaSuccess);
        return log();
    };
    EXPECT_EQ(survivors(1, DEVICE_MODEL_ONCE), (std::vector<int>{2, 3, 4}));
    EXPECT_EQ(survivors(2, DEVICE_MODEL_ONCE), (std::vector<int>{1, 3, 4}));
    EXPECT_EQ(survivors(3, DEVICE_MODEL_FROM_THEN_ON), (std::vector<int>{1, 2}));
    EXPECT_EQ(survivors(0, DEVICE_MODEL_ONCE), (std::vector<int>{1, 2, 3, 4}));
}

TEST_F(Model, FireAndForgetChildrenRunInEveryOrder)
{
    std::set<std::vector<int>> orders;
    for (int i = 0; i < 600; i++) {
        clear_words();
        ASSERT_CUDA(run(TL_HOST_ADDRESS(launch_four), 1, 1, words, cudaStreamFireAndForget));
        orders.insert(log());
    }
    EXPECT_EQ(orders.size(), 24u);
}

/* ASan would move `local` off the stack, and catch the misuse itself. */
__attribute__((no_sanitize_address)) static __global__ void launch_given(int *log, void *kernel,
                                                                         bool pass_local)
{
    int local[2] = {};
    log[0] = launch_child(kernel, cudaStreamTailLaunch, pass_local ? local : log, 0);
}

TEST_F(Model, DeviceLaunchesRefuseWhatCudaForbids)
{
    const void *parent = TL_HOST_ADDRESS(launch_given);
    ASSERT_CUDA(run(parent, 1, 1, words, TL_HOST_ADDRESS(store), false));
    EXPECT_EQ(words[0], cudaErrorInvalidDeviceFunction);

    void *child = TL_DEVICE_ADDRESS(store);
    bool pass_local = false;
    void *arguments[] = {&words, &child, &pass_local};
    ASSERT_CUDA(cudaLaunchCooperativeKernel(parent, 1, 1, arguments, 0, stream));
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaErrorNotPermitted);
    device_model_clear_sticky_error();

    ASSERT_TRUE(device_model_set_local_size(TL_HOST_ADDRESS(store), 5000));
    EXPECT_EQ(run(parent, 1, 1, words, child, false), cudaErrorIllegalAddress);
    device_model_clear_sticky_error();
    ASSERT_CUDA(cudaDeviceSetLimit(cudaLimitStackSize, 5000));
    ASSERT_CUDA(run(parent, 1, 1, words, child, false));

    EXPECT_EQ(run(parent, 1, 1, words, child, true), cudaErrorIllegalAddress);
    EXPECT_TRUE(explained("local or shared"));
}

/* Counts in shared memory until it is told to stop, and writes 1 if no other block disturbed the count. */
static __global__ void count_until_cancelled(int *cancel, int *intact)
{
    __shared__ int count, stop;
    if (threadIdx.x == 0)
        count = 0;
    for (int own = 1;; own++) {
        if (threadIdx.x == 0) {
            count++;
            stop = tl_load_acquire(cancel);
        }
        __syncthreads();
        if (stop) {
            *intact = count == own;
            return;
        }
        __syncthreads();
    }
}

TEST_F(Model, HostThreadsShareTheDeviceWithEndlessKernels)
{
    ASSERT_CUDA(launch(TL_HOST_ADDRESS(count_until_cancelled), 1, 64, words, words + 1));
    for (int i = 0; i < 20; i++)
        ASSERT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
    std::thread waiter([&] { EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess); });

    cudaStream_t other;
    int *cancel = words + 2, *intact = words + 3;
    void *arguments[] = {&cancel, &intact};
    EXPECT_EQ(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking), cudaSuccess);
    EXPECT_EQ(cudaLaunchKernel(TL_HOST_ADDRESS(count_until_cancelled), 1, 33, arguments, 0, other),
              cudaSuccess);
    for (int i = 0; i < 20; i++)
        EXPECT_EQ(cudaStreamQuery(other), cudaErrorNotReady);
    __atomic_store_n(cancel, 1, __ATOMIC_RELEASE);
    EXPECT_EQ(cudaStreamSynchronize(other), cudaSuccess);
    __atomic_store_n(words, 1, __ATOMIC_RELEASE);
    waiter.join();
    EXPECT_EQ(words[1], 1);
    EXPECT_EQ(words[3], 1);
    ASSERT_CUDA(cudaStreamDestroy(other));
}
