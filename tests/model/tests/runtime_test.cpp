/* The host's side of the model: lazy streams, guarded memory, graphs and injected failures. */
#include <set>

#include "fixture.h"

TEST_F(Model, OnlyWhatIsWaitedForRuns)
{
    cudaEvent_t event;
    ASSERT_CUDA(cudaEventCreate(&event));
    ASSERT_CUDA(launch(TL_HOST_ADDRESS(append), 1, 1, words, 1));
    ASSERT_CUDA(cudaEventRecord(event, stream));
    ASSERT_CUDA(launch(TL_HOST_ADDRESS(append), 1, 1, words, 2));
    ASSERT_CUDA(cudaStreamSynchronize(nullptr));
    EXPECT_EQ(log(), std::vector<int>{});
    ASSERT_CUDA(cudaEventSynchronize(event));
    EXPECT_EQ(log(), std::vector<int>{1});
    while (cudaStreamQuery(stream) == cudaErrorNotReady) {
    }
    EXPECT_EQ(log(), (std::vector<int>{1, 2}));
    ASSERT_CUDA(cudaEventDestroy(event));
}

TEST_F(Model, AQueryDoesBoundedWork)
{
    device_model_set_query_work(10);
    ASSERT_CUDA(launch(TL_HOST_ADDRESS(append), 10, 100, words, 1));
    for (int before = 0; cudaStreamQuery(stream) == cudaErrorNotReady; before = words[0])
        ASSERT_LE(words[0] - before, 10);
    EXPECT_EQ(words[0], 1000);
}

TEST_F(Model, NewMemoryIsPoisonedAndABlockingUploadMayNotHaveLanded)
{
    int *device, value = 5;
    ASSERT_CUDA(cudaMalloc(&device, sizeof value));
    ASSERT_CUDA(cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice));
    ASSERT_CUDA(cudaMemcpyAsync(words, device, sizeof value, cudaMemcpyDefault, stream));
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    EXPECT_EQ(words[0], -1);
    ASSERT_CUDA(cudaMemcpy(words, device, sizeof value, cudaMemcpyDeviceToHost));
    EXPECT_EQ(words[0], 5);
    ASSERT_CUDA(cudaFree(device));
}

TEST_F(Model, CopiesCheckTheirRangeAndDirection)
{
    char *device, pageable[32] = {};
    ASSERT_CUDA(cudaMalloc(&device, 16));
    EXPECT_EQ(cudaMemcpy(device + 1, pageable, 16, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    EXPECT_EQ(cudaMemcpy(device, pageable, 16, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
    EXPECT_EQ(cudaMemcpy2D(device, 4, pageable, 8, 8, 2, cudaMemcpyDefault), cudaErrorInvalidPitchValue);
    EXPECT_EQ(cudaMemset(pageable, 0, 4), cudaErrorInvalidValue);
    EXPECT_EQ(cudaFreeHost(device), cudaErrorInvalidValue);
    ASSERT_CUDA(cudaFree(device));
    EXPECT_EQ(cudaFree(device), cudaErrorInvalidValue);
}

TEST_F(Model, HostCodeThatTouchesDeviceMemoryDies)
{
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    int *device;
    ASSERT_CUDA(cudaMalloc(&device, 64));
    ASSERT_CUDA(cudaMemset(device, 0, 64));
    ASSERT_CUDA(cudaDeviceSynchronize());
    EXPECT_DEATH(*static_cast<volatile int *>(device) = 1, "host code touched device memory");
    ASSERT_CUDA(cudaFree(device));
}

__attribute__((no_sanitize_address)) static __global__ void write_past_end(int *array, int length)
{
    array[length] = 0;
}

TEST_F(Model, ASmallOverrunIsFoundByTheFree)
{
    int *device;
    ASSERT_CUDA(cudaMalloc(&device, 3 * sizeof *device));
    ASSERT_CUDA(run(TL_HOST_ADDRESS(write_past_end), 1, 1, device, 3));
    EXPECT_EQ(cudaFree(device), cudaErrorIllegalAddress);
}

TEST_F(Model, TheNthCallFailsAndReleasesStillRelease)
{
    void *first, *second;
    device_model_fail_call(2, DEVICE_MODEL_ONCE);
    ASSERT_CUDA(cudaMalloc(&first, 8));
    EXPECT_EQ(cudaMalloc(&second, 8), cudaErrorMemoryAllocation);
    EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    ASSERT_CUDA(cudaMalloc(&second, 8));
    EXPECT_EQ(device_model_get_counts().live_allocations, 3u);

    device_model_fail_call(1, DEVICE_MODEL_FROM_THEN_ON);
    EXPECT_NE(cudaFree(first), cudaSuccess);
    EXPECT_NE(cudaFree(second), cudaSuccess);
    EXPECT_EQ(device_model_get_counts().live_allocations, 1u);
    EXPECT_EQ(device_model_get_counts().injected_failures, 3u);
}

TEST_F(Model, TheDeviceCanBeSmallAbsentOrOneOfSeveral)
{
    cudaDeviceProp properties;
    ASSERT_CUDA(cudaGetDeviceProperties(&properties, 0));
    EXPECT_NE(strstr(properties.name, "model"), nullptr);

    void *memory;
    device_model_set_memory_size(1000);
    EXPECT_EQ(cudaMalloc(&memory, 1001), cudaErrorMemoryAllocation);

    EXPECT_EQ(cudaSetDevice(1), cudaErrorInvalidDevice);
    device_model_set_device_count(2);
    ASSERT_CUDA(cudaSetDevice(1));
    EXPECT_EQ(launch(TL_HOST_ADDRESS(append), 1, 1, words, 1), cudaErrorInvalidResourceHandle);

    int count;
    device_model_set_device_count(0);
    EXPECT_EQ(cudaGetDeviceCount(&count), cudaErrorNoDevice);
    device_model_set_driver_version(0);
    EXPECT_EQ(cudaGetDeviceCount(&count), cudaErrorInsufficientDriver);
}

class ModelGraph : public Model
{
  protected:
    void SetUp() override
    {
        Model::SetUp();
        ASSERT_CUDA(cudaGraphCreate(&graph, 0));
    }

    void TearDown() override
    {
        device_model_reset();
        ASSERT_CUDA(cudaGraphDestroy(graph));
        Model::TearDown();
    }

    cudaGraphNode_t add_kernel(cudaGraph_t to, const void *kernel, int value,
                               std::vector<cudaGraphNode_t> after = {})
    {
        void *arguments[] = {&words, &value};
        const cudaKernelNodeParams parameters{const_cast<void *>(kernel), 1, 1, 0, arguments, nullptr};
        cudaGraphNode_t node = nullptr;
        EXPECT_EQ(cudaGraphAddKernelNode(&node, to, after.data(), after.size(), &parameters), cudaSuccess);
        return node;
    }

    /* Returns the body, or null if the node was refused. */
    cudaGraph_t add_if(cudaGraphConditionalHandle handle)
    {
        cudaGraphNodeParams parameters{};
        parameters.type = cudaGraphNodeTypeConditional;
        parameters.conditional = {handle, cudaGraphCondTypeIf, 1, nullptr};
        cudaGraphNode_t node;
        const cudaError_t error = cudaGraphAddNode(&node, graph, nullptr, 0, &parameters);
        return error == cudaSuccess ? parameters.conditional.phGraph_out[0] : nullptr;
    }

    cudaError_t run_graph()
    {
        cudaGraphExec_t executable;
        if (cudaError_t error = cudaGraphInstantiate(&executable, graph))
            return error;
        EXPECT_EQ(cudaGraphLaunch(executable, stream), cudaSuccess);
        EXPECT_EQ(cudaGraphExecDestroy(executable), cudaSuccess);
        return cudaStreamSynchronize(stream);
    }

    cudaGraph_t graph = nullptr;
    cudaGraphConditionalHandle handle = 0;
};

TEST_F(ModelGraph, NodesRunInEveryOrderThatDependenciesAllow)
{
    const void *kernel = TL_HOST_ADDRESS(append);
    cudaGraphNode_t top = add_kernel(graph, kernel, 1);
    add_kernel(graph, kernel, 4, {add_kernel(graph, kernel, 2, {top}), add_kernel(graph, kernel, 3, {top})});
    std::set<std::vector<int>> orders;
    for (int i = 0; i < 40; i++) {
        clear_words();
        ASSERT_CUDA(run_graph());
        orders.insert(log());
    }
    EXPECT_EQ(orders, (std::set<std::vector<int>>{{1, 2, 3, 4}, {1, 3, 2, 4}}));
}

TEST_F(ModelGraph, AHandleNeedsExactlyOneNodeAndAValue)
{
    ASSERT_CUDA(cudaGraphConditionalHandleCreate(&handle, graph, 1, 0));
    EXPECT_EQ(run_graph(), cudaErrorInvalidValue);
    EXPECT_NE(add_if(handle), nullptr);
    EXPECT_EQ(add_if(handle), nullptr);
    EXPECT_EQ(run_graph(), cudaErrorLaunchFailure);
    EXPECT_TRUE(explained("has no default"));
}

static __global__ void launch_append(int *log, int value)
{
    launch_child(TL_DEVICE_ADDRESS(append), cudaStreamTailLaunch, log, value);
}

TEST_F(ModelGraph, AConditionalBodyMayNotLaunchKernels)
{
    ASSERT_CUDA(cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault));
    add_kernel(add_if(handle), TL_HOST_ADDRESS(launch_append), 1);
    EXPECT_EQ(run_graph(), cudaErrorNotPermitted);
}

TEST_F(ModelGraph, AnOldDriverHasNoConditionalNodes)
{
    device_model_set_driver_version(12020);
    EXPECT_EQ(cudaGraphConditionalHandleCreate(&handle, graph), cudaErrorCallRequiresNewerDriver);
}
