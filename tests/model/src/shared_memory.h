/* All __shared__ variables of a link lie in one range, which holds one block's values at a time. */
#ifndef DEVICE_MODEL_SHARED_MEMORY_H
#define DEVICE_MODEL_SHARED_MEMORY_H

#include <device_model/registration.h>

#include <cstdint>
#include <cstring>
#include <vector>

#include "device.h"
#include "sanitizers.h"

namespace device_model
{

inline size_t words_in(SharedRange range)
{
    return (uintptr_t(range.end) - uintptr_t(range.begin)) / sizeof(uint64_t);
}

inline bool is_shared(SharedRange range, const void *address)
{
    return uintptr_t(address) - uintptr_t(range.begin) < words_in(range) * sizeof(uint64_t);
}

/* The range includes the red zones that ASan puts between the variables. */
__attribute__((no_sanitize_address)) inline void copy_shared(uint64_t *to, const uint64_t *from, size_t count)
{
#ifdef DEVICE_MODEL_ASAN
    for (size_t i = 0; i < count; i++)
        static_cast<volatile uint64_t *>(to)[i] = from[i];
#else
    std::memcpy(to, from, count * sizeof(uint64_t));
#endif
}

inline void save_shared(SharedRange range, std::vector<uint64_t> &saved)
{
    saved.resize(words_in(range) + 1);
    copy_shared(saved.data(), range.begin, words_in(range));
}

inline void restore_shared(SharedRange range, const std::vector<uint64_t> &saved)
{
    copy_shared(range.begin, saved.data(), words_in(range));
}

inline void poison_shared(SharedRange range)
{
    static auto *const poisoned = new std::vector<uint64_t>;
    if (poisoned->size() <= words_in(range))
        poisoned->resize(words_in(range) + 1, poison * 0x0101010101010101u);
    restore_shared(range, *poisoned);
}

} // namespace device_model

#endif
