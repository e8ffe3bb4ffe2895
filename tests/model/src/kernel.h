/* Registered kernels, their resources, and the checks that every launch passes. */
#ifndef DEVICE_MODEL_KERNEL_H
#define DEVICE_MODEL_KERNEL_H

#include <device_model/registration.h>

#include <optional>
#include <vector>

#include "device.h"

namespace device_model
{

struct Resources {
    size_t registers = 32, local_size = 0, static_shared = 0;
    std::optional<size_t> dynamic_shared_limit;
    bool launched_by_host = false;
};

struct Kernel {
    Signature signature;
    Resources resources;
};

Kernel *find_by_host_address(const void *address);
const Kernel *find_by_device_address(const void *address);
void reset_kernel_resources();

struct Launch {
    struct alignas(16) Chunk {
        unsigned char bytes[16];
    };

    const Kernel *kernel = nullptr;
    dim3 grid, block;
    size_t dynamic_shared = 0;
    bool cooperative = false;
    std::vector<Chunk> parameters;

    /* Sizes the parameter buffer for the kernel, poisoned. It is never empty, so its address names it. */
    unsigned char *new_parameters();
    const unsigned char *packed() const
    {
        return reinterpret_cast<const unsigned char *>(parameters.data());
    }
};

inline uint64_t volume(dim3 size)
{
    return uint64_t(size.x) * size.y * size.z;
}

cudaError_t check_launch(const Launch &launch);

/* Finds the kernel of a launch whose shape is filled in, checks it, and copies the arguments. */
cudaError_t prepare_host_launch(Launch &launch, const void *function, void **arguments);

} // namespace device_model

#endif
