/* Streams queue tasks. Nothing runs until someone waits for it or asks after it, and then only that and what
 * it depends on. */
#ifndef DEVICE_MODEL_STREAM_H
#define DEVICE_MODEL_STREAM_H

#include <deque>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "task.h"

namespace device_model
{

using Stream = CUstream_st;
struct Launch;

/* The point in a stream after its first `count` operations. */
struct Marker {
    std::shared_ptr<Stream> stream;
    uint64_t count = 0;
    bool reached() const;
};

struct Operation {
    std::vector<Marker> after;
    std::unique_ptr<Task> task;
};

struct Capture {
    cudaGraph_t graph;
    cudaStreamCaptureMode mode;
    std::thread::id thread;
    bool invalidated;
};

} // namespace device_model

struct CUstream_st : std::enable_shared_from_this<CUstream_st> {
    std::deque<device_model::Operation> queue;
    uint64_t queued = 0;
    int device = -1;      /* the legacy stream serves every device */
    bool blocking = true; /* ordered with the legacy stream */
    bool destroyed = false;
    uint32_t query_work = 0;
    std::unique_ptr<device_model::Capture> capture;
};

namespace device_model
{

/* The legacy stream comes first. A destroyed stream stays while it has work. */
std::vector<std::shared_ptr<Stream>> &all_streams();
std::shared_ptr<Stream> find_stream(cudaStream_t handle);

template <class Body> cudaError_t stream_call(cudaStream_t handle, Body body)
{
    return runtime_call([&] {
        const std::shared_ptr<Stream> stream = find_stream(handle);
        return stream ? body(*stream) : refuse(cudaErrorInvalidResourceHandle, "that is not a live stream");
    });
}

Marker enqueue(Stream &stream, std::unique_ptr<Task> task, const Marker &after = {});
std::unique_ptr<Task> make_action_task(std::function<void()> action);

/* These queue the work, or add it to the graph that the stream is capturing. */
cudaError_t submit(Stream &stream, std::function<void()> action);
cudaError_t submit(Stream &stream, std::shared_ptr<const Launch> launch);

/* Waiting lets other host threads take turns. */
cudaError_t wait_for(const Marker &marker);
cudaError_t query(const Marker &marker);
cudaError_t synchronize(Stream &stream);
cudaError_t synchronize_device();
bool device_is_idle();
void drop_all_work();

/* Both invalidate the capture that they run into. */
cudaError_t forbid_during_capture();
cudaError_t forbid_during_capture(Stream &stream);

} // namespace device_model

#endif
