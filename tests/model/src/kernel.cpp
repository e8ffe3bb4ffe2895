#include "kernel.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <unordered_map>

namespace device_model
{
namespace
{

constexpr size_t parameter_cap = 4096, warp_size = 32;

/* Kernels register from static constructors and from inside device code, so they have a lock of their own. A
 * device address points into this table. */
Kernel table[8192];
std::atomic<size_t> kernel_count;
std::mutex registry_mutex;
Immortal<std::unordered_map<const void *, Kernel *>> by_host_address;

/* Registers go to whole warps, eight to a thread at a time, from four equal parts of the register file. */
size_t threads_that_registers_allow(const Kernel &kernel, cudaDeviceAttr register_file)
{
    const size_t per_warp = round_up(std::max<size_t>(kernel.resources.registers, 1), 8) * warp_size;
    return limit(register_file) / 4 / per_warp * 4 * warp_size;
}

size_t largest_block(const Kernel &kernel)
{
    return std::min(limit(cudaDevAttrMaxThreadsPerBlock),
                    threads_that_registers_allow(kernel, cudaDevAttrMaxRegistersPerBlock));
}

size_t dynamic_shared_limit(const Kernel &kernel)
{
    const Resources &resources = kernel.resources;
    return resources.dynamic_shared_limit.value_or(limit(cudaDevAttrMaxSharedMemoryPerBlock) -
                                                   resources.static_shared);
}

size_t resident_blocks(const Kernel &kernel, size_t block_size, size_t dynamic_shared)
{
    if (block_size > largest_block(kernel) || dynamic_shared > dynamic_shared_limit(kernel))
        return 0;
    const size_t threads =
        std::min(limit(cudaDevAttrMaxThreadsPerMultiProcessor),
                 threads_that_registers_allow(kernel, cudaDevAttrMaxRegistersPerMultiprocessor));
    const size_t shared = std::max<size_t>(kernel.resources.static_shared + dynamic_shared, 1);
    return std::min({limit(cudaDevAttrMaxBlocksPerMultiprocessor), threads / round_up(block_size, warp_size),
                     limit(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / shared});
}

bool fits(dim3 size, cudaDeviceAttr x, cudaDeviceAttr y, cudaDeviceAttr z)
{
    return size.x && size.y && size.z && size.x <= limit(x) && size.y <= limit(y) && size.z <= limit(z);
}

cudaError_t refuse_address()
{
    return refuse(cudaErrorInvalidDeviceFunction, "that is not a kernel's TL_HOST_ADDRESS");
}

template <class Body> cudaError_t kernel_call(const void *function, Body body)
{
    return runtime_call([&] {
        Kernel *kernel = find_by_host_address(function);
        return kernel ? body(*kernel) : refuse_address();
    });
}

} // namespace

void *register_kernel(const Signature &signature)
{
    std::lock_guard<std::mutex> guard(registry_mutex);
    if (kernel_count == std::size(table))
        give_up("too many kernels");
    Kernel *kernel = &table[kernel_count];
    kernel->signature = signature;
    (*by_host_address)[signature.host_address] = kernel;
    kernel_count++;
    return kernel;
}

Kernel *find_by_host_address(const void *address)
{
    std::lock_guard<std::mutex> guard(registry_mutex);
    const auto found = by_host_address->find(address);
    return found == by_host_address->end() ? nullptr : found->second;
}

const Kernel *find_by_device_address(const void *address)
{
    const uintptr_t offset = uintptr_t(address) - uintptr_t(table);
    if (offset % sizeof(Kernel) != 0 || offset / sizeof(Kernel) >= kernel_count)
        return nullptr;
    return static_cast<const Kernel *>(address);
}

void reset_kernel_resources()
{
    for (size_t i = 0; i < kernel_count; i++)
        table[i].resources = {};
}

unsigned char *Launch::new_parameters()
{
    parameters.resize(kernel->signature.packed_size / sizeof(Chunk) + 1);
    return static_cast<unsigned char *>(
        std::memset(parameters.data(), poison, parameters.size() * sizeof(Chunk)));
}

cudaError_t check_launch(const Launch &launch)
{
    const Kernel &kernel = *launch.kernel;
    if (!fits(launch.grid, cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ))
        return refuse(cudaErrorInvalidConfiguration, "the grid is empty or too large");
    if (!fits(launch.block, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ) ||
        volume(launch.block) > limit(cudaDevAttrMaxThreadsPerBlock))
        return refuse(cudaErrorInvalidConfiguration, "the block is empty or too large");
    if (volume(launch.block) > largest_block(kernel))
        return refuse(cudaErrorLaunchOutOfResources, "the block needs too many registers");
    if (launch.dynamic_shared > dynamic_shared_limit(kernel))
        return refuse(cudaErrorInvalidValue, "the dynamic shared memory exceeds the kernel's limit");
    if (kernel.signature.packed_size > parameter_cap)
        return refuse(cudaErrorLaunchOutOfResources, "the arguments exceed 4 KB");
    if (!launch.cooperative)
        return cudaSuccess;
    if (!limit(cudaDevAttrCooperativeLaunch))
        return refuse(cudaErrorNotSupported, "the device has no cooperative launch");
    if (volume(launch.grid) > limit(cudaDevAttrMultiProcessorCount) *
                                  resident_blocks(kernel, volume(launch.block), launch.dynamic_shared))
        return refuse(cudaErrorCooperativeLaunchTooLarge, "the blocks cannot all be resident at once");
    return cudaSuccess;
}

cudaError_t prepare_host_launch(Launch &launch, const void *function, void **arguments)
{
    Kernel *kernel = find_by_host_address(function);
    if (!kernel)
        return refuse_address();
    launch.kernel = kernel;
    kernel->resources.launched_by_host = true;
    if (cudaError_t error = check_launch(launch))
        return error;
    const Signature &signature = launch.kernel->signature;
    unsigned char *packed = launch.new_parameters();
    for (size_t i = 0; i < signature.parameter_count; i++) {
        if (!arguments || !arguments[i])
            return refuse(cudaErrorInvalidValue, "an argument's address is null");
        std::memcpy(packed + signature.parameters[i].offset, arguments[i], signature.parameters[i].size);
    }
    return cudaSuccess;
}

} // namespace device_model

using namespace device_model;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *function)
{
    return kernel_call(function, [&](const Kernel &kernel) {
        cudaFuncAttributes found{};
        found.sharedSizeBytes = kernel.resources.static_shared;
        found.localSizeBytes = kernel.resources.local_size;
        found.maxThreadsPerBlock = int(largest_block(kernel));
        found.numRegs = int(kernel.resources.registers);
        found.ptxVersion = found.binaryVersion = 90;
        found.maxDynamicSharedSizeBytes = int(dynamic_shared_limit(kernel));
        return answer(attributes, found);
    });
}

cudaError_t cudaFuncGetParamInfo(const void *function, size_t index, size_t *offset, size_t *size)
{
    return kernel_call(function, [&](const Kernel &kernel) {
        if (index >= kernel.signature.parameter_count)
            return refuse(cudaErrorInvalidValue, "the kernel has no such parameter");
        answer(size, kernel.signature.parameters[index].size);
        return answer(offset, kernel.signature.parameters[index].offset);
    });
}

cudaError_t cudaFuncSetAttribute(const void *function, cudaFuncAttribute attribute, int value)
{
    return kernel_call(function, [&](Kernel &kernel) {
        if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
            return cudaSuccess;
        if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || value < 0 ||
            size_t(value) + kernel.resources.static_shared > limit(cudaDevAttrMaxSharedMemoryPerBlockOptin))
            return refuse(cudaErrorInvalidValue, "that is more shared memory than a block can opt in to");
        return answer(&kernel.resources.dynamic_shared_limit, size_t(value));
    });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function, int block_size,
                                                          size_t dynamic_shared)
{
    return kernel_call(function, [&](const Kernel &kernel) {
        if (block_size <= 0)
            return refuse(cudaErrorInvalidValue, "the block is empty");
        return answer(blocks, int(resident_blocks(kernel, size_t(block_size), dynamic_shared)));
    });
}
