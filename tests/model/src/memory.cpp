/* Each allocation is a mapping of its own between two guard gaps, and lies as near the upper one as its
 * alignment allows. The slack on either side stays poisoned, which a free checks. */
#include "memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "block.h"
#include "sanitizers.h"
#include "stream.h"

namespace device_model
{
namespace
{

constexpr size_t alignment = 256, pitch_alignment = 512, guard_size = 256 << 10;

Immortal<std::map<const void *, Allocation>> allocations;
size_t device_bytes;

/* A protection key opens device memory to one thread with one instruction. Without keys it takes a system
 * call for each allocation, and opens it to all threads. */
int protection_key()
{
    static const int key = std::getenv("TAILLOOP_MODEL_NO_KEYS") ? -1 : pkey_alloc(0, PKEY_DISABLE_ACCESS);
    return key;
}

int protect(const Allocation &allocation, int protection)
{
    return mprotect(allocation.first_page, size_t(allocation.end_page - allocation.first_page), protection);
}

void open_device_memory(bool open)
{
    if (protection_key() >= 0) {
        pkey_set(protection_key(), open ? 0 : PKEY_DISABLE_ACCESS);
        return;
    }
    for (const auto &[address, allocation] : *allocations)
        if (allocation.type == cudaMemoryTypeDevice)
            protect(allocation, open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void close_to_host(const Allocation &allocation)
{
    if (protection_key() >= 0)
        pkey_mprotect(allocation.first_page, size_t(allocation.end_page - allocation.first_page),
                      PROT_READ | PROT_WRITE, protection_key());
    else
        protect(allocation, PROT_NONE);
}

/* Only the ends of a huge allocation, so that a test of large indices pays for the pages that it uses. */
void poison_pages(const Allocation &allocation)
{
    const auto span = size_t(allocation.end_page - allocation.first_page);
    const size_t each_end = span > (size_t(1) << 30) ? 16 << 20 : span / 2;
    std::memset(allocation.first_page, poison, each_end);
    std::memset(allocation.end_page - each_end, poison, each_end);
}

size_t free_bytes()
{
    return settings->memory_size - std::min(device_bytes, settings->memory_size);
}

cudaError_t allocate(void **pointer, size_t size, cudaMemoryType type)
{
    if (cudaError_t error = forbid_during_capture())
        return error;
    if (!pointer || size == 0)
        return answer(pointer, nullptr);
    if (size > (type == cudaMemoryTypeDevice ? free_bytes() : size_t(8) << 30))
        return refuse(cudaErrorMemoryAllocation, "that is more memory than is free");

    const size_t span = round_up(size, size_t(sysconf(_SC_PAGESIZE)));
    void *mapping = mmap(nullptr, span + 2 * guard_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return refuse(cudaErrorMemoryAllocation, "the host is out of address space");
    unsigned char *first_page = static_cast<unsigned char *>(mapping) + guard_size;
    unsigned char *begin = first_page + span - round_up(size, alignment);
    const Allocation allocation{type, current_device, begin, begin + size, first_page, first_page + span};
    if (protect(allocation, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping, span + 2 * guard_size);
        return refuse(cudaErrorMemoryAllocation, "the host is out of memory");
    }

    poison_pages(allocation);
    ASAN_POISON_MEMORY_REGION(first_page, size_t(begin - first_page));
    ASAN_POISON_MEMORY_REGION(allocation.end, size_t(allocation.end_page - allocation.end));
    if (type == cudaMemoryTypeDevice) {
        close_to_host(allocation);
        device_bytes += size;
    }
    catch_device_signals();
    allocations->emplace(begin, allocation);
    counts.allocations++;
    counts.live_allocations++;
    return answer(pointer, begin);
}

bool slack_is_intact(const Allocation &allocation)
{
    const auto intact = [](unsigned char byte) { return byte == poison; };
    DeviceAccess access;
    return std::all_of(allocation.first_page, allocation.begin, intact) &&
           std::all_of(allocation.end, allocation.end_page, intact);
}

/* The model frees at once, so a stream-ordered free first runs what its stream holds. Any other waits for the
 * whole device. */
cudaError_t release(void *pointer, bool pinned, Stream *stream = nullptr)
{
    if (!pointer)
        return cudaSuccess;
    if (cudaError_t error = forbid_during_capture())
        return error;
    if (!stream)
        synchronize_device();
    else if (!stream->queue.empty())
        synchronize(*stream);
    const auto found = allocations->find(pointer);
    if (found == allocations->end() || (found->second.type == cudaMemoryTypeHost) != pinned)
        return refuse(cudaErrorInvalidValue, "that is not the start of a live allocation of this kind");

    const Allocation allocation = found->second;
    const auto span = size_t(allocation.end_page - allocation.first_page);
    ASAN_UNPOISON_MEMORY_REGION(allocation.first_page, span);
    if (!slack_is_intact(allocation)) {
        raise_fault(cudaErrorIllegalAddress,
                    "something wrote just outside the allocation that is being freed");
        drop_all_work();
    }
    if (allocation.type == cudaMemoryTypeDevice)
        device_bytes -= size_t(allocation.end - allocation.begin);
    allocations->erase(found);
    munmap(allocation.first_page - guard_size, span + 2 * guard_size);
    counts.live_allocations--;
    return sticky_error;
}

} // namespace

const Allocation *find_allocation(const void *address)
{
    auto found = allocations->upper_bound(address);
    if (found == allocations->begin())
        return nullptr;
    --found;
    return uintptr_t(address) < uintptr_t(found->second.end) ? &found->second : nullptr;
}

bool is_device_memory(const void *address)
{
    const Allocation *allocation = find_allocation(address);
    return allocation && allocation->type == cudaMemoryTypeDevice;
}

DeviceAccess::DeviceAccess()
{
    open_device_memory(true);
}

DeviceAccess::~DeviceAccess()
{
    open_device_memory(false);
}

} // namespace device_model

using namespace device_model;

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    return runtime_call([&] {
        answer(free, free_bytes());
        answer(total, settings->memory_size);
        return cudaSuccess;
    });
}

cudaError_t cudaMalloc(void **pointer, size_t size)
{
    return runtime_call(Call::allocation, [&] { return allocate(pointer, size, cudaMemoryTypeDevice); });
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    return runtime_call(Call::allocation, [&] {
        size_t size;
        if (width > SIZE_MAX / 2 || __builtin_mul_overflow(round_up(width, pitch_alignment), height, &size))
            return refuse(cudaErrorMemoryAllocation, "the size overflows");
        if (cudaError_t error = answer(pitch, round_up(width, pitch_alignment)))
            return error;
        return allocate(pointer, size, cudaMemoryTypeDevice);
    });
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned int)
{
    return runtime_call(Call::allocation, [&] { return allocate(pointer, size, cudaMemoryTypeManaged); });
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned int)
{
    return runtime_call(Call::allocation, [&] { return allocate(pointer, size, cudaMemoryTypeHost); });
}

cudaError_t cudaMallocHost(void **pointer, size_t size)
{
    return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFree(void *pointer)
{
    return runtime_call(Call::release, [&] { return release(pointer, false); });
}

static cudaError_t check_pool_call(const Stream *stream)
{
    if (!limit(cudaDevAttrMemoryPoolsSupported))
        return refuse(cudaErrorNotSupported, "the device has no memory pools");
    return stream ? cudaSuccess : refuse(cudaErrorInvalidResourceHandle, "that is not a live stream");
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t handle)
{
    return runtime_call(Call::allocation, [&] {
        const cudaError_t error = check_pool_call(find_stream(handle).get());
        return error ? error : allocate(pointer, size, cudaMemoryTypeDevice);
    });
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t handle)
{
    return runtime_call(Call::release, [&] {
        const std::shared_ptr<Stream> stream = find_stream(handle);
        const cudaError_t error = check_pool_call(stream.get());
        return error ? error : release(pointer, false, stream.get());
    });
}

cudaError_t cudaFreeHost(void *pointer)
{
    return runtime_call(Call::release, [&] { return release(pointer, true); });
}

cudaError_t cudaHostGetDevicePointer(void **device_pointer, void *host_pointer, unsigned int flags)
{
    return runtime_call([&] {
        const Allocation *allocation = find_allocation(host_pointer);
        if (flags != 0 || !allocation || allocation->type != cudaMemoryTypeHost)
            return refuse(cudaErrorInvalidValue, "that is not pinned memory");
        return answer(device_pointer, host_pointer);
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer)
{
    return runtime_call([&] {
        void *address = const_cast<void *>(pointer);
        const Allocation *allocation = find_allocation(pointer);
        if (!allocation)
            return answer(attributes,
                          cudaPointerAttributes{cudaMemoryTypeUnregistered, -2, nullptr, address});
        return answer(attributes, cudaPointerAttributes{allocation->type, allocation->device, address,
                                                        is_device_memory(pointer) ? nullptr : address});
    });
}
