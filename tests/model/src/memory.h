/* Device, pinned and managed allocations. */
#ifndef DEVICE_MODEL_MEMORY_H
#define DEVICE_MODEL_MEMORY_H

#include "device.h"

namespace device_model
{

struct Allocation {
    cudaMemoryType type;
    int device;
    unsigned char *begin, *end;
    unsigned char *first_page, *end_page;
};

/* Null for pageable memory. */
const Allocation *find_allocation(const void *address);
bool is_device_memory(const void *address);

/* Device memory can be touched only while one of these exists. */
class DeviceAccess
{
  public:
    DeviceAccess();
    ~DeviceAccess();
    DeviceAccess(const DeviceAccess &) = delete;
    DeviceAccess &operator=(const DeviceAccess &) = delete;
};

} // namespace device_model

#endif
