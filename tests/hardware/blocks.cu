/* Barriers, shuffles, launch limits and faults. */
#include "probe.cuh"

/* The last warp's threads exit first. The rest reverse their numbers through shared memory. */
static __global__ void reverse(int *out)
{
    __shared__ int values[64];
    if (threadIdx.x >= 64)
        return;
    values[threadIdx.x] = int(threadIdx.x + blockIdx.x);
    __syncthreads();
    out[blockIdx.x * 64 + threadIdx.x] = values[63 - threadIdx.x];
}

ASSUMPTION(block_barrier, "A barrier orders shared memory, and does not wait for threads that have exited")
{
    int *out = new_pinned<int>(5 * 64);
    CHECK(host_launch(TL_HOST_ADDRESS(reverse), 5, 77, nullptr, out));
    CHECK(cudaDeviceSynchronize());
    for (int i = 0; i < 5 * 64; i++)
        EXPECT(out[i] == 63 - i % 64 + i / 64);
}

struct Lane {
    int down, up, flipped, broadcast, votes;
    unsigned ballot;
    double sum;
};

static __global__ void shuffle(Lane *lanes)
{
    const int own = int(threadIdx.y * blockDim.x + threadIdx.x);
    Lane &lane = lanes[own];
    lane.down = __shfl_down_sync(~0u, own, 3, 16);
    lane.up = __shfl_up_sync(~0u, own, 2, 8);
    lane.flipped = __shfl_xor_sync(own % 32 < 16 ? 0xFFFFu : 0xFFFF0000u, own, 5);
    lane.broadcast = __shfl_sync(~0u, own, 9, 8);
    lane.ballot = __ballot_sync(~0u, own % 2);
    lane.votes = __syncthreads_count(own % 3 == 0);
    lane.sum = own;
    for (int distance = 16; distance > 0; distance /= 2)
        lane.sum += __shfl_xor_sync(~0u, lane.sum, distance);
}

ASSUMPTION(shuffles, "Shuffles and votes pick the lanes that the model picks, with warps numbered x first")
{
    Lane *lanes = new_pinned<Lane>(64);
    CHECK(host_launch(TL_HOST_ADDRESS(shuffle), 1, dim3(8, 8), nullptr, lanes));
    CHECK(cudaDeviceSynchronize());
    for (int own = 0; own < 64; own++) {
        const Lane &lane = lanes[own];
        EXPECT(lane.down == (own % 16 < 13 ? own + 3 : own));
        EXPECT(lane.up == (own % 8 >= 2 ? own - 2 : own));
        EXPECT(lane.flipped == (own ^ 5));
        EXPECT(lane.broadcast == own / 8 * 8 + 1);
        EXPECT(lane.ballot == 0xAAAAAAAAu && lane.votes == 22);
        EXPECT(lane.sum == (own < 32 ? 496 : 1520));
    }
}

struct Tickets {
    unsigned taken;
    int total, parts[200];
};

static __global__ void sum_in_last_block(Tickets *tickets)
{
    volatile int *parts = tickets->parts;
    parts[blockIdx.x] = int(blockIdx.x);
    __threadfence();
    if (atomicAdd(&tickets->taken, 1u) != gridDim.x - 1)
        return;
    __threadfence();
    for (unsigned block = 0; block < gridDim.x; block++)
        tickets->total += parts[block];
}

ASSUMPTION(last_block, "After a fence and a ticket, the last block sees what every block wrote")
{
    Tickets *tickets = new_on_device<Tickets>();
    CHECK(host_launch(TL_HOST_ADDRESS(sum_in_last_block), 200, 1, nullptr, tickets));
    EXPECT(download(tickets).total == 199 * 200 / 2);
}

/* In each round a block takes the value of the next, and keeps it in shared memory over a grid barrier. */
static __global__ void rotate(unsigned *values, unsigned rounds)
{
    __shared__ unsigned kept;
    if (threadIdx.x == 0)
        values[blockIdx.x] = blockIdx.x;
    for (unsigned round = 0; round < rounds; round++) {
        tl_grid_barrier();
        if (threadIdx.x == 1)
            kept = values[(blockIdx.x + 1) % gridDim.x];
        tl_grid_barrier();
        if (threadIdx.x == 2)
            values[blockIdx.x] = kept;
    }
}

ASSUMPTION(grid_barrier,
           "A cooperative grid as large as occupancy allows runs, and one block more is refused")
{
    if (!attribute(cudaDevAttrCooperativeLaunch))
        probe_skip("This device has no cooperative launch");
    const void *kernel = TL_HOST_ADDRESS(rotate);
    int per_multiprocessor;
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, kernel, 256, 0));
    unsigned blocks = unsigned(per_multiprocessor * attribute(cudaDevAttrMultiProcessorCount)), rounds = 11;
    unsigned *values = new_on_device<unsigned>(blocks + 1);
    void *arguments[] = {&values, &rounds};
    CHECK(cudaLaunchCooperativeKernel(kernel, blocks, 256, arguments, 0, nullptr));
    for (unsigned block = 0; block < blocks; block++)
        EXPECT(download(values + block) == (block + rounds) % blocks);
    EXPECT(cudaLaunchCooperativeKernel(kernel, blocks + 1, 256, arguments, 0, nullptr) != cudaSuccess);
}

static __global__ void use_many_registers(double *data, int rounds)
{
    double values[48];
#pragma unroll
    for (int i = 0; i < 48; i++)
        values[i] = data[i];
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < 48; i++)
            values[i] = values[i] * values[(i + 7) % 48] + 1;
    }
#pragma unroll
    for (int i = 0; i < 48; i++)
        data[48 + i] = values[i];
}

ASSUMPTION(launch_limits,
           "Registers limit a block by the model's formula, and a refused launch leaves the device usable")
{
    const void *kernel = TL_HOST_ADDRESS(use_many_registers);
    cudaFuncAttributes attributes;
    CHECK(cudaFuncGetAttributes(&attributes, kernel));
    probe_say("%d registers allow %d threads", attributes.numRegs, attributes.maxThreadsPerBlock);
    const int allowed =
        attribute(cudaDevAttrMaxRegistersPerBlock) / 4 / ((attributes.numRegs + 7) / 8 * 256) * 128;
    EXPECT(attributes.maxThreadsPerBlock == (allowed < 1024 ? allowed : 1024));

    double *data = new_on_device<double>(96);
    const auto largest = unsigned(attributes.maxThreadsPerBlock);
    EXPECT(host_launch(kernel, 1, largest + 1, nullptr, data, 1) != cudaSuccess);
    EXPECT(host_launch(kernel, 0, 1, nullptr, data, 1) != cudaSuccess);
    EXPECT(host_launch(kernel, dim3(1, 65536), 1, nullptr, data, 1) != cudaSuccess);
    EXPECT(host_launch(kernel, 1, dim3(1, 1, 65), nullptr, data, 1) != cudaSuccess);
    CHECK(host_launch(kernel, 1, largest, nullptr, data, 1));
    EXPECT(download(data + 48) == 1);
}

static __global__ void write_one(int *address)
{
    *address = 1;
}

ASSUMPTION(sticky_fault, "A kernel's fault ends a poll with an error, and later calls fail too")
{
    cudaEvent_t event;
    CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    CHECK(host_launch(TL_HOST_ADDRESS(write_one), 1, 1, nullptr, reinterpret_cast<int *>(4096)));
    cudaError_t error = cudaEventRecord(event, nullptr);
    if (error == cudaSuccess)
        while ((error = cudaEventQuery(event)) == cudaErrorNotReady) {
        }
    EXPECT(error == cudaErrorIllegalAddress);
    cudaGetLastError();
    void *memory;
    EXPECT(cudaMalloc(&memory, 8) == cudaErrorIllegalAddress);
}
