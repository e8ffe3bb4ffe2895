/* Finding devices, and CUDA's errors. */
#include "gpu.h"

#include <stdio.h>
#include <string.h>

tl_status tl_cuda(cudaError_t error, const char *action)
{
    if (error == cudaSuccess)
        return TL_OK;
    /* It has been reported now, and must not surprise the program's own next check. */
    cudaGetLastError();
    return tl_fail(error == cudaErrorMemoryAllocation ? TL_ERROR_MEMORY : TL_ERROR_DEVICE,
                   "%.*s failed: %s (%s)", (int)strcspn(action, "("), action, cudaGetErrorString(error),
                   cudaGetErrorName(error));
}

tl_status tl_attribute(int device, enum cudaDeviceAttr attribute, int *value)
{
    return TL_CUDA(cudaDeviceGetAttribute(value, attribute, device));
}

tl_status tl_enter_device(int device, int *previous)
{
    TL_TRY(TL_CUDA(cudaGetDevice(previous)));
    return *previous == device ? TL_OK : TL_CUDA(cudaSetDevice(device));
}

static tl_status find_device(int device)
{
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess)
        cudaGetLastError();
    if (error == cudaErrorInsufficientDriver)
        return tl_fail(TL_ERROR_UNAVAILABLE, "there is no NVIDIA driver, or it is too old for CUDA %d",
                       CUDART_VERSION / 1000);
    if (error != cudaSuccess)
        return tl_fail(TL_ERROR_UNAVAILABLE, "CUDA finds no device: %s", cudaGetErrorString(error));
    if (device < 0 || device >= count)
        return tl_fail(TL_ERROR_UNAVAILABLE, "there is no GPU number %d: CUDA finds %d", device, count);
    return TL_OK;
}

int tl_device_count(void)
{
    int count = 0;
    return TL_CUDA(cudaGetDeviceCount(&count)) == TL_OK ? count : 0;
}

tl_status tl_device_describe(int device, tl_device_info *info)
{
    struct cudaDeviceProp properties;
    int watchdog;
    if (!info)
        return tl_missing("the place for the description");
    *info = (tl_device_info){0};
    TL_TRY(find_device(device));
    TL_TRY(TL_CUDA(cudaGetDeviceProperties(&properties, device)));
    TL_TRY(tl_attribute(device, cudaDevAttrMultiProcessorCount, &info->multiprocessors));
    TL_TRY(tl_attribute(device, cudaDevAttrKernelExecTimeout, &watchdog));
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    info->major = properties.major;
    info->minor = properties.minor;
    info->memory = properties.totalGlobalMem;
    info->watchdog = watchdog != 0;
    return TL_OK;
}

static tl_status load_something(int device)
{
    struct cudaFuncAttributes attributes;
    int unified;
    TL_TRY(tl_attribute(device, cudaDevAttrUnifiedAddressing, &unified));
    if (!unified)
        return tl_fail(TL_ERROR_UNAVAILABLE, "it has no unified addressing, which pinned flags need");
    return TL_CUDA(cudaFuncGetAttributes(&attributes, tl_builtin_code.host_addresses[TL_RESTORE]));
}

tl_status tl_probe_gpu(int device)
{
    tl_status status;
    TL_TRY(find_device(device));
    TL_ON_GPU(device, status, load_something(device));
    if (status == TL_OK)
        return TL_OK;
    return tl_fail(
        TL_ERROR_UNAVAILABLE,
        "GPU %d does not load this build (see CMAKE_CUDA_ARCHITECTURES, and TAILLOOP_CDP=OFF for MPS): %s",
        device, tl_error());
}
