/* Copies and fills. Each returns as early as CUDA's "API synchronization behavior" allows. */
#include <cstring>

#include "memory.h"
#include "stream.h"

using namespace device_model;

namespace
{

struct Rectangle {
    unsigned char *first;
    size_t pitch, width, height;

    Rectangle(const void *address, size_t row_pitch, size_t row_width, size_t rows)
        : first(static_cast<unsigned char *>(const_cast<void *>(address))), pitch(row_pitch),
          width(row_width), height(rows)
    {
    }

    bool empty() const
    {
        return width == 0 || height == 0;
    }
};

enum class Side { host, device, either };

cudaError_t check(const Rectangle &area, Side side)
{
    if (area.pitch < area.width || (area.height > 1 && area.pitch > limit(cudaDevAttrMaxPitch)))
        return refuse(cudaErrorInvalidPitchValue, "the pitch is less than the width, or too large");
    const Allocation *allocation = find_allocation(area.first);
    if (!area.first || (side == Side::device && !allocation))
        return refuse(cudaErrorInvalidValue,
                      "the pointer is null, or is pageable where the device's is needed");
    if (side == Side::host && is_device_memory(area.first))
        return refuse(cudaErrorInvalidValue, "a device pointer was given as the host's");
    if (allocation && (area.height - 1) * area.pitch + area.width > size_t(allocation->end - area.first))
        return refuse(cudaErrorInvalidValue, "the range runs past the end of its allocation");
    return cudaSuccess;
}

cudaError_t check_copy(const Rectangle &to, const Rectangle &from, cudaMemcpyKind kind)
{
    static const Side sides[][2] = {{Side::host, Side::host},
                                    {Side::host, Side::device},
                                    {Side::device, Side::host},
                                    {Side::device, Side::device},
                                    {Side::either, Side::either}};
    if (size_t(kind) >= std::size(sides))
        return refuse(cudaErrorInvalidMemcpyDirection, "no such direction");
    if (cudaError_t error = check(from, sides[kind][0]))
        return error;
    return check(to, sides[kind][1]);
}

void copy_rows(const Rectangle &to, const Rectangle &from)
{
    for (size_t row = 0; row < to.height; row++)
        std::memcpy(to.first + row * to.pitch, from.first + row * from.pitch, to.width);
}

/* A pageable source is read at the call, except by a graph, which reads it at each launch. */
cudaError_t queue_copy(Stream &stream, const Rectangle &to, Rectangle from)
{
    std::shared_ptr<unsigned char[]> staged;
    if (!find_allocation(from.first) && !stream.capture) {
        staged.reset(new unsigned char[from.width * from.height]);
        const Rectangle packed(staged.get(), from.width, from.width, from.height);
        copy_rows(packed, from);
        from = packed;
    }
    return submit(stream, [to, from, staged] { copy_rows(to, from); });
}

cudaError_t fill(const Rectangle &area, int value, cudaStream_t handle)
{
    return stream_call(handle, [&](Stream &stream) {
        if (area.empty())
            return cudaSuccess;
        if (cudaError_t error = check(area, Side::device))
            return error;
        return submit(stream, [area, value] {
            for (size_t row = 0; row < area.height; row++)
                std::memset(area.first + row * area.pitch, value, area.width);
        });
    });
}

} // namespace

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t handle)
{
    const Rectangle target(to, to_pitch, width, height), source(from, from_pitch, width, height);
    return stream_call(handle, [&](Stream &stream) {
        if (target.empty())
            return cudaSuccess;
        if (cudaError_t error = check_copy(target, source, kind))
            return error;
        return queue_copy(stream, target, source);
    });
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind)
{
    const Rectangle target(to, to_pitch, width, height), source(from, from_pitch, width, height);
    return stream_call(nullptr, [&](Stream &stream) {
        if (target.empty())
            return cudaSuccess;
        if (cudaError_t error = check_copy(target, source, kind))
            return error;
        const bool pageable = !find_allocation(from);
        if (cudaError_t error = pageable ? synchronize(stream) : cudaSuccess)
            return error;
        if (cudaError_t error = queue_copy(stream, target, source))
            return error;
        const bool returns_early = is_device_memory(to) && (pageable || is_device_memory(from));
        return returns_early ? cudaSuccess : synchronize(stream);
    });
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind, cudaStream_t stream)
{
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind)
{
    return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind)
{
    return stream_call(nullptr, [&](Stream &stream) {
        if (!symbol || find_allocation(symbol))
            return refuse(cudaErrorInvalidSymbol, "that is not the address of a __device__ variable");
        if (kind != cudaMemcpyDeviceToHost && kind != cudaMemcpyDefault)
            return refuse(cudaErrorInvalidMemcpyDirection, "the model copies a symbol only to the host");
        if (cudaError_t error = check(Rectangle(to, size, size, 1), Side::host))
            return error;
        const void *from = static_cast<const char *>(symbol) + offset;
        if (cudaError_t error = submit(stream, [=] { std::memcpy(to, from, size); }))
            return error;
        return synchronize(stream);
    });
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    return fill(Rectangle(to, pitch, width, height), value, stream);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream)
{
    return fill(Rectangle(to, size, size, 1), value, stream);
}

cudaError_t cudaMemset(void *to, int value, size_t size)
{
    return cudaMemsetAsync(to, value, size, nullptr);
}
