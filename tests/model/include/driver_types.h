/* The types of the CUDA 12.6 runtime that the device model knows, with the runtime's names and numbers. */
#ifndef DEVICE_MODEL_DRIVER_TYPES_H
#define DEVICE_MODEL_DRIVER_TYPES_H

#include <stddef.h>

#define DEVICE_MODEL_ERRORS(X)                                                                              \
    X(cudaSuccess, 0, "no error")                                                                           \
    X(cudaErrorInvalidValue, 1, "invalid argument")                                                         \
    X(cudaErrorMemoryAllocation, 2, "out of memory")                                                        \
    X(cudaErrorInitializationError, 3, "initialization error")                                              \
    X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                                   \
    X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument")                                             \
    X(cudaErrorInvalidSymbol, 13, "invalid device symbol")                                                  \
    X(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                             \
    X(cudaErrorInsufficientDriver, 35, "CUDA driver version is insufficient for CUDA runtime version")      \
    X(cudaErrorCallRequiresNewerDriver, 36, "API call is not supported in the installed CUDA driver")       \
    X(cudaErrorLaunchMaxDepthExceeded, 65, "launch would exceed maximum depth of nested launches")          \
    X(cudaErrorLaunchPendingCountExceeded, 69, "launch would exceed the pending launch count")              \
    X(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                                        \
    X(cudaErrorNoDevice, 100, "no CUDA-capable device is detected")                                         \
    X(cudaErrorInvalidDevice, 101, "invalid device ordinal")                                                \
    X(cudaErrorNoKernelImageForDevice, 209, "no kernel image is available for execution on the device")     \
    X(cudaErrorUnsupportedLimit, 215, "limit is not supported on this architecture")                        \
    X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                                       \
    X(cudaErrorIllegalState, 401, "the operation cannot be performed in the present state")                 \
    X(cudaErrorNotReady, 600, "device not ready")                                                           \
    X(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered")                             \
    X(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch")                        \
    X(cudaErrorLaunchTimeout, 702, "the launch timed out and was terminated")                               \
    X(cudaErrorIllegalInstruction, 715, "an illegal instruction was encountered")                           \
    X(cudaErrorLaunchFailure, 719, "unspecified launch failure")                                            \
    X(cudaErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch")                     \
    X(cudaErrorNotPermitted, 800, "operation not permitted")                                                \
    X(cudaErrorNotSupported, 801, "operation not supported")                                                \
    X(cudaErrorStreamCaptureUnsupported, 900, "operation not permitted when stream is capturing")           \
    X(cudaErrorStreamCaptureInvalidated, 901, "operation failed due to a previous error during capture")    \
    X(cudaErrorStreamCaptureImplicit, 906, "the legacy stream would depend on a capturing blocking stream") \
    X(cudaErrorCapturedEvent, 907,                                                                          \
      "operation not permitted on an event last recorded in a capturing stream")                            \
    X(cudaErrorUnknown, 999, "unknown error")

#define DEVICE_MODEL_ENUMERATOR(name, number, text) name = (number),
enum cudaError { DEVICE_MODEL_ERRORS(DEVICE_MODEL_ENUMERATOR) };
#undef DEVICE_MODEL_ENUMERATOR
typedef enum cudaError cudaError_t;

typedef struct uint3 {
    unsigned int x, y, z;
} uint3;

typedef struct dim3 {
    unsigned int x, y, z;
#ifdef __cplusplus
    constexpr dim3(unsigned int vx = 1, unsigned int vy = 1, unsigned int vz = 1) : x(vx), y(vy), z(vz)
    {
    }
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z)
    {
    }
#endif
} dim3;

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUlib_st *cudaLibrary_t;
typedef struct CUkern_st *cudaKernel_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef unsigned long long cudaGraphConditionalHandle;

#define cudaHostAllocDefault 0x00
#define cudaHostAllocPortable 0x01
#define cudaHostAllocMapped 0x02
#define cudaMemAttachGlobal 0x01
#define cudaStreamDefault 0x00
#define cudaStreamNonBlocking 0x01
#define cudaStreamLegacy ((cudaStream_t)0x1)
#define cudaEventDefault 0x00
#define cudaEventBlockingSync 0x01
#define cudaEventDisableTiming 0x02

enum cudaMemcpyKind {
    cudaMemcpyHostToHost = 0,
    cudaMemcpyHostToDevice = 1,
    cudaMemcpyDeviceToHost = 2,
    cudaMemcpyDeviceToDevice = 3,
    cudaMemcpyDefault = 4
};

enum cudaMemoryType {
    cudaMemoryTypeUnregistered = 0,
    cudaMemoryTypeHost = 1,
    cudaMemoryTypeDevice = 2,
    cudaMemoryTypeManaged = 3
};

struct cudaPointerAttributes {
    enum cudaMemoryType type;
    int device;
    void *devicePointer;
    void *hostPointer;
};

enum cudaLimit {
    cudaLimitStackSize = 0,
    cudaLimitDevRuntimeSyncDepth = 3,
    cudaLimitDevRuntimePendingLaunchCount = 4
};

enum cudaDeviceAttr {
    cudaDevAttrMaxThreadsPerBlock = 1,
    cudaDevAttrMaxBlockDimX = 2,
    cudaDevAttrMaxBlockDimY = 3,
    cudaDevAttrMaxBlockDimZ = 4,
    cudaDevAttrMaxGridDimX = 5,
    cudaDevAttrMaxGridDimY = 6,
    cudaDevAttrMaxGridDimZ = 7,
    cudaDevAttrMaxSharedMemoryPerBlock = 8,
    cudaDevAttrWarpSize = 10,
    cudaDevAttrMaxPitch = 11,
    cudaDevAttrMaxRegistersPerBlock = 12,
    cudaDevAttrMultiProcessorCount = 16,
    cudaDevAttrKernelExecTimeout = 17,
    cudaDevAttrCanMapHostMemory = 19,
    cudaDevAttrL2CacheSize = 38,
    cudaDevAttrMaxThreadsPerMultiProcessor = 39,
    cudaDevAttrUnifiedAddressing = 41,
    cudaDevAttrComputeCapabilityMajor = 75,
    cudaDevAttrComputeCapabilityMinor = 76,
    cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81,
    cudaDevAttrMaxRegistersPerMultiprocessor = 82,
    cudaDevAttrCooperativeLaunch = 95,
    cudaDevAttrMaxSharedMemoryPerBlockOptin = 97,
    cudaDevAttrMaxBlocksPerMultiprocessor = 106,
    cudaDevAttrMemoryPoolsSupported = 115,
    cudaDevAttrMpsEnabled = 133
};

/* Only members that CUDA 13 still has. */
struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem;
    int major;
    int minor;
    int multiProcessorCount;
};

struct cudaFuncAttributes {
    size_t sharedSizeBytes;
    size_t constSizeBytes;
    size_t localSizeBytes;
    int maxThreadsPerBlock;
    int numRegs;
    int ptxVersion;
    int binaryVersion;
    int maxDynamicSharedSizeBytes;
};

enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
    cudaFuncAttributePreferredSharedMemoryCarveout = 9
};

enum cudaStreamCaptureStatus {
    cudaStreamCaptureStatusNone = 0,
    cudaStreamCaptureStatusActive = 1,
    cudaStreamCaptureStatusInvalidated = 2
};

enum cudaStreamCaptureMode {
    cudaStreamCaptureModeGlobal = 0,
    cudaStreamCaptureModeThreadLocal = 1,
    cudaStreamCaptureModeRelaxed = 2
};

enum cudaGraphNodeType {
    cudaGraphNodeTypeKernel = 0x00,
    cudaGraphNodeTypeEmpty = 0x05,
    cudaGraphNodeTypeConditional = 0x0d
};

enum cudaGraphConditionalHandleFlags { cudaGraphCondAssignDefault = 1 };
enum cudaGraphConditionalNodeType { cudaGraphCondTypeIf = 0, cudaGraphCondTypeWhile = 1 };

struct cudaKernelNodeParams {
    void *func;
    dim3 gridDim;
    dim3 blockDim;
    unsigned int sharedMemBytes;
    void **kernelParams;
    void **extra;
};

struct cudaKernelNodeParamsV2 {
    void *func;
    dim3 gridDim;
    dim3 blockDim;
    unsigned int sharedMemBytes;
    void **kernelParams;
    void **extra;
};

struct cudaConditionalNodeParams {
    cudaGraphConditionalHandle handle;
    enum cudaGraphConditionalNodeType type;
    unsigned int size;
    cudaGraph_t *phGraph_out;
};

struct cudaGraphNodeParams {
    enum cudaGraphNodeType type;
    int reserved0[3];
    union {
        long long reserved1[29];
        struct cudaKernelNodeParamsV2 kernel;
        struct cudaConditionalNodeParams conditional;
    };
    long long reserved2;
};

#endif
