/* Versions, devices, attributes and limits. */
#include "device.h"
#include "stream.h"

using namespace device_model;

/* The limits of a block and a grid are every card's. The device is small, because each thread of a
 * cooperative kernel needs a stack of its own. */
Settings::Settings()
    : attributes{
          {cudaDevAttrMaxThreadsPerBlock, 1024},
          {cudaDevAttrMaxBlockDimX, 1024},
          {cudaDevAttrMaxBlockDimY, 1024},
          {cudaDevAttrMaxBlockDimZ, 64},
          {cudaDevAttrMaxGridDimX, INT32_MAX},
          {cudaDevAttrMaxGridDimY, 65535},
          {cudaDevAttrMaxGridDimZ, 65535},
          {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10},
          {cudaDevAttrMaxSharedMemoryPerBlockOptin, 227 << 10},
          {cudaDevAttrMaxSharedMemoryPerMultiprocessor, 228 << 10},
          {cudaDevAttrMaxRegistersPerBlock, 64 << 10},
          {cudaDevAttrMaxRegistersPerMultiprocessor, 64 << 10},
          {cudaDevAttrMaxThreadsPerMultiProcessor, 1024},
          {cudaDevAttrMaxBlocksPerMultiprocessor, 16},
          {cudaDevAttrMultiProcessorCount, 2},
          {cudaDevAttrWarpSize, 32},
          {cudaDevAttrMaxPitch, INT32_MAX},
          {cudaDevAttrL2CacheSize, 4 << 20},
          {cudaDevAttrKernelExecTimeout, 0},
          {cudaDevAttrCanMapHostMemory, 1},
          {cudaDevAttrUnifiedAddressing, 1},
          {cudaDevAttrCooperativeLaunch, 1},
          {cudaDevAttrMemoryPoolsSupported, 1},
          {cudaDevAttrMpsEnabled, 0},
          {cudaDevAttrComputeCapabilityMajor, 9},
          {cudaDevAttrComputeCapabilityMinor, 0},
      }
{
}

static cudaError_t check_device(int device)
{
    if (device < 0 || device >= settings->device_count)
        return refuse(cudaErrorInvalidDevice, "no device has that number");
    return cudaSuccess;
}

static size_t *find_limit(cudaLimit which)
{
    if (which == cudaLimitStackSize)
        return &settings->stack_limit;
    return which == cudaLimitDevRuntimePendingLaunchCount ? &settings->pending_limit : nullptr;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    return runtime_call(Call::version, [&] { return answer(version, settings->driver_version); });
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    return runtime_call(Call::version, [&] { return answer(version, CUDART_VERSION); });
}

cudaError_t cudaGetDeviceCount(int *count)
{
    return runtime_call(Call::inquiry, [&] { return answer(count, settings->device_count); });
}

cudaError_t cudaGetDevice(int *device)
{
    return runtime_call(Call::inquiry, [&] { return answer(device, current_device); });
}

cudaError_t cudaSetDevice(int device)
{
    return runtime_call(Call::inquiry, [&] {
        if (cudaError_t error = check_device(device))
            return error;
        return answer(&current_device, device);
    });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device)
{
    return runtime_call(Call::inquiry, [&] {
        if (cudaError_t error = check_device(device))
            return error;
        return answer(properties,
                      cudaDeviceProp{"Device model (a test double, not a GPU)", settings->memory_size,
                                     int(limit(cudaDevAttrComputeCapabilityMajor)),
                                     int(limit(cudaDevAttrComputeCapabilityMinor)),
                                     int(limit(cudaDevAttrMultiProcessorCount))});
    });
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device)
{
    return runtime_call(Call::inquiry, [&] {
        if (cudaError_t error = check_device(device))
            return error;
        if (!settings->attributes.count(attribute))
            return refuse(cudaErrorInvalidValue, "the model lacks that attribute");
        return answer(value, int(limit(attribute)));
    });
}

cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit which)
{
    return runtime_call([&] {
        const size_t *setting = find_limit(which);
        return setting ? answer(value, *setting)
                       : refuse(cudaErrorUnsupportedLimit, "no such limit on sm_90");
    });
}

cudaError_t cudaDeviceSetLimit(cudaLimit which, size_t value)
{
    return runtime_call([&] {
        size_t *setting = find_limit(which);
        if (!setting)
            return refuse(cudaErrorUnsupportedLimit, "no such limit on sm_90");
        if (which == cudaLimitStackSize) {
            if (cudaError_t error = synchronize_device())
                return error;
        } else if (!device_is_idle()) {
            return refuse(cudaErrorInvalidValue,
                          "the pending pool can be resized only while the device is idle");
        }
        return answer(setting, value);
    });
}
