#include "stream.h"

#include <algorithm>

#include "block.h"
#include "grid.h"
#include "memory.h"

namespace device_model
{
namespace
{

constexpr uint32_t longest_wait_slice = 1 << 14, first_query_work = 4;

class Action : public Task
{
  public:
    explicit Action(std::function<void()> work) : action(std::move(work))
    {
    }

    bool advance() override
    {
        work_left--;
        action();
        return true;
    }

  private:
    std::function<void()> action;
};

Marker end_of(Stream &stream)
{
    return {stream.shared_from_this(), stream.queued};
}

/* The legacy stream and the blocking streams wait for each other. */
std::vector<Marker> implicit_dependencies(const Stream &stream)
{
    std::vector<Marker> markers;
    const Stream *legacy = all_streams().front().get();
    for (const auto &other : all_streams())
        if (stream.blocking && other->blocking && !other->queue.empty() &&
            (&stream == legacy) != (other.get() == legacy))
            markers.push_back(end_of(*other));
    return markers;
}

/* The stream whose first operation must run next for `stream` to get on. */
Stream &holding_up(Stream &stream)
{
    for (const Marker &marker : stream.queue.front().after)
        if (!marker.reached())
            return holding_up(*marker.stream);
    return stream;
}

void run_slice(const Marker &goal, uint32_t work)
{
    if (work == 0 || goal.reached())
        return;
    catch_device_signals();
    DeviceAccess access;
    work_left = work;
    while (!goal.reached() && slice_goes_on()) {
        Stream &stream = holding_up(*goal.stream);
        if (stream.queue.front().task->advance())
            stream.queue.pop_front();
    }
    if (sticky_error != cudaSuccess)
        drop_all_work();
}

cudaError_t wait_for_all(std::vector<Marker> goals)
{
    counts.synchronizations++;
    for (;;) {
        goals.erase(std::remove_if(goals.begin(), goals.end(), std::mem_fn(&Marker::reached)), goals.end());
        if (goals.empty())
            return sticky_error;
        const Marker &goal = goals[random_below(goals.size())];
        run_slice(goal, 1 + random_below(longest_wait_slice));
        Turn::pass();
    }
}

cudaError_t launch_from_host(Launch launch, const void *function, void **arguments, cudaStream_t handle)
{
    return stream_call(handle, [&](Stream &stream) {
        if (stream.device >= 0 && stream.device != current_device)
            return refuse(cudaErrorInvalidResourceHandle, "the stream belongs to another device");
        if (cudaError_t error = prepare_host_launch(launch, function, arguments))
            return error;
        return submit(stream, std::make_shared<const Launch>(std::move(launch)));
    });
}

} // namespace

bool Marker::reached() const
{
    return !stream || stream->queued - stream->queue.size() >= count;
}

std::vector<std::shared_ptr<Stream>> &all_streams()
{
    static auto *const streams = new std::vector<std::shared_ptr<Stream>>{std::make_shared<Stream>()};
    return *streams;
}

std::shared_ptr<Stream> find_stream(cudaStream_t handle)
{
    if (!handle || handle == cudaStreamLegacy)
        return all_streams().front();
    for (const auto &stream : all_streams())
        if (stream.get() == handle && !stream->destroyed)
            return stream;
    return nullptr;
}

Marker enqueue(Stream &stream, std::unique_ptr<Task> task, const Marker &after)
{
    Operation operation{implicit_dependencies(stream), std::move(task)};
    if (!after.reached())
        operation.after.push_back(after);
    stream.queue.push_back(std::move(operation));
    stream.queued++;
    stream.query_work = first_query_work;
    return end_of(stream);
}

std::unique_ptr<Task> make_action_task(std::function<void()> action)
{
    return std::make_unique<Action>(std::move(action));
}

cudaError_t wait_for(const Marker &marker)
{
    return wait_for_all({marker});
}

/* The first queries after new work do little, so that a test sees it under way. Later ones do more and more,
 * so that a host which sleeps between queries still gets through a long run. */
cudaError_t query(const Marker &marker)
{
    if (marker.reached())
        return cudaSuccess;
    uint32_t &most = marker.stream->query_work;
    most = uint32_t(std::min<uint64_t>(std::max<uint64_t>(most, 1) * 2, settings->query_work));
    run_slice(marker, random_below(size_t(most) + 1));
    return marker.reached() ? sticky_error : cudaErrorNotReady;
}

cudaError_t synchronize(Stream &stream)
{
    if (cudaError_t error = forbid_during_capture(stream))
        return error;
    std::vector<Marker> goals;
    if (&stream == all_streams().front().get())
        goals = implicit_dependencies(stream);
    goals.push_back(end_of(stream));
    return wait_for_all(std::move(goals));
}

cudaError_t synchronize_device()
{
    std::vector<Marker> goals;
    for (const auto &stream : all_streams())
        goals.push_back(end_of(*stream));
    return wait_for_all(std::move(goals));
}

bool device_is_idle()
{
    return std::all_of(all_streams().begin(), all_streams().end(),
                       [](const auto &stream) { return stream->queue.empty(); });
}

void drop_all_work()
{
    for (const auto &stream : all_streams())
        stream->queue.clear();
    discard_grids();
}

} // namespace device_model

using namespace device_model;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned int flags)
{
    return runtime_call([&] {
        if (!handle || flags > cudaStreamNonBlocking)
            return refuse(cudaErrorInvalidValue, "a null output or unknown flags");
        Stream &stream = *all_streams().emplace_back(std::make_shared<Stream>());
        stream.device = current_device;
        stream.blocking = flags != cudaStreamNonBlocking;
        counts.live_streams++;
        return answer(handle, &stream);
    });
}

cudaError_t cudaStreamCreate(cudaStream_t *handle)
{
    return cudaStreamCreateWithFlags(handle, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t handle)
{
    return runtime_call(Call::release, [&] {
        auto &streams = all_streams();
        const std::shared_ptr<Stream> stream = find_stream(handle);
        if (!stream || stream == streams.front() || stream->capture)
            return refuse(cudaErrorInvalidResourceHandle, "that is not a live stream, or it is capturing");
        stream->destroyed = true;
        const auto gone = [](const auto &other) { return other->destroyed && other->queue.empty(); };
        streams.erase(std::remove_if(streams.begin(), streams.end(), gone), streams.end());
        counts.live_streams--;
        return cudaSuccess;
    });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle)
{
    return stream_call(handle, synchronize);
}

cudaError_t cudaStreamQuery(cudaStream_t handle)
{
    return stream_call(handle, [](Stream &stream) {
        if (cudaError_t error = forbid_during_capture(stream))
            return error;
        return query(end_of(stream));
    });
}

cudaError_t cudaDeviceSynchronize()
{
    return runtime_call([] {
        if (cudaError_t error = forbid_during_capture())
            return error;
        return synchronize_device();
    });
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                             size_t dynamic_shared, cudaStream_t stream)
{
    return launch_from_host({nullptr, grid, block, dynamic_shared, false, {}}, function, arguments, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                                        size_t dynamic_shared, cudaStream_t stream)
{
    return launch_from_host({nullptr, grid, block, dynamic_shared, true, {}}, function, arguments, stream);
}
