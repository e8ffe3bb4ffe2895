#ifndef DEVICE_MODEL_TESTS_FIXTURE_H
#define DEVICE_MODEL_TESTS_FIXTURE_H

#include <device_model.h>
#include <gtest/gtest.h>
#include <tailloop/detail/port.cuh>

#include <vector>

#define ASSERT_CUDA(call) ASSERT_EQ(call, cudaSuccess) << device_model_explanation()

class Model : public testing::Test
{
  protected:
    static constexpr size_t word_count = 4096;

    void SetUp() override
    {
        device_model_reset();
        ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        ASSERT_CUDA(cudaHostAlloc(&words, word_count * sizeof *words, cudaHostAllocMapped));
        clear_words();
    }

    void TearDown() override
    {
        device_model_reset();
        ASSERT_CUDA(cudaFreeHost(words));
        ASSERT_CUDA(cudaStreamDestroy(stream));
        const device_model_counts counts = device_model_get_counts();
        EXPECT_EQ(counts.live_allocations + counts.live_streams + counts.live_events + counts.live_graphs,
                  0u);
    }

    template <class... Arguments>
    cudaError_t launch(const void *kernel, dim3 grid, dim3 block, Arguments... arguments)
    {
        void *addresses[] = {&arguments..., nullptr};
        return cudaLaunchKernel(kernel, grid, block, addresses, 0, stream);
    }

    template <class... Arguments>
    cudaError_t run(const void *kernel, dim3 grid, dim3 block, Arguments... arguments)
    {
        const cudaError_t error = launch(kernel, grid, block, arguments...);
        return error != cudaSuccess ? error : cudaStreamSynchronize(stream);
    }

    void clear_words()
    {
        memset(words, 0, word_count * sizeof *words);
    }

    /* What `append` has written. */
    std::vector<int> log() const
    {
        return {words + 1, words + 1 + words[0]};
    }

    static bool explained(const char *text)
    {
        return strstr(device_model_explanation(), text) != nullptr;
    }

    cudaStream_t stream = nullptr;
    int *words = nullptr; /* pinned */
};

[[maybe_unused]] static __global__ void append(int *log, int value)
{
    log[1 + atomicAdd(log, 1)] = value;
}

/* A device launch of one thread, of a kernel that takes a pointer and an int. */
[[maybe_unused]] static __device__ cudaError_t launch_child(void *kernel, cudaStream_t stream, int *pointer,
                                                            int value)
{
    auto *buffer = static_cast<char *>(cudaGetParameterBufferV2(kernel, 1, 1, 0));
    if (!buffer)
        return cudaGetLastError();
    memcpy(buffer, &pointer, sizeof pointer);
    memcpy(buffer + sizeof pointer, &value, sizeof value);
    return cudaLaunchDeviceV2(buffer, stream);
}

#endif
