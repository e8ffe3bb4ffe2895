/* All __shared__ variables lie in one range, which holds one block's values at a time. */
#ifndef DEVICE_MODEL_SHARED_MEMORY_H
#define DEVICE_MODEL_SHARED_MEMORY_H

#include <cstdint>
#include <cstring>
#include <vector>

#include "device.h"
#include "sanitizers.h"

/* From shared_memory.ld. */
extern "C" __attribute__((visibility("hidden"))) uint64_t device_model_shared_begin[],
    device_model_shared_end[];

namespace device_model
{

inline size_t shared_words()
{
    return (uintptr_t(device_model_shared_end) - uintptr_t(device_model_shared_begin)) / sizeof(uint64_t);
}

inline bool is_shared(const void *address)
{
    return uintptr_t(address) - uintptr_t(device_model_shared_begin) < shared_words() * sizeof(uint64_t);
}

/* The range includes the red zones that ASan puts between the variables. */
__attribute__((no_sanitize_address)) inline void copy_shared(uint64_t *to, const uint64_t *from)
{
#ifdef DEVICE_MODEL_ASAN
    for (size_t i = 0, count = shared_words(); i < count; i++)
        static_cast<volatile uint64_t *>(to)[i] = from[i];
#else
    std::memcpy(to, from, shared_words() * sizeof(uint64_t));
#endif
}

inline void save_shared(std::vector<uint64_t> &saved)
{
    saved.resize(shared_words() + 1);
    copy_shared(saved.data(), device_model_shared_begin);
}

inline void restore_shared(const std::vector<uint64_t> &saved)
{
    copy_shared(device_model_shared_begin, saved.data());
}

inline void poison_shared()
{
    static const auto *const poisoned =
        new std::vector<uint64_t>(shared_words() + 1, poison * 0x0101010101010101u);
    restore_shared(*poisoned);
}

} // namespace device_model

#endif
