#include <chrono>

#include "stream.h"

using namespace device_model;
using Clock = std::chrono::steady_clock;

struct CUevent_st {
    int device;
    bool timed;
    bool captured;
    Marker marker;
    std::shared_ptr<Clock::time_point> time; /* of the latest record, once it is reached */
};

namespace
{

Immortal<std::map<cudaEvent_t, std::unique_ptr<CUevent_st>>> events;

cudaError_t check_event(cudaEvent_t event)
{
    return events->count(event) ? cudaSuccess
                                : refuse(cudaErrorInvalidResourceHandle, "that is not a live event");
}

cudaError_t check_waitable(cudaEvent_t event)
{
    if (cudaError_t error = check_event(event))
        return error;
    return event->captured ? refuse(cudaErrorCapturedEvent, "the event was recorded in a capture")
                           : cudaSuccess;
}

} // namespace

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *handle, unsigned int flags)
{
    return runtime_call([&] {
        if (!handle || flags > (cudaEventBlockingSync | cudaEventDisableTiming))
            return refuse(cudaErrorInvalidValue, "a null output or unknown flags");
        auto event = std::make_unique<CUevent_st>();
        event->device = current_device;
        event->timed = !(flags & cudaEventDisableTiming);
        *handle = event.get();
        events->emplace(*handle, std::move(event));
        counts.live_events++;
        return cudaSuccess;
    });
}

cudaError_t cudaEventCreate(cudaEvent_t *handle)
{
    return cudaEventCreateWithFlags(handle, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return runtime_call(Call::release, [&] {
        if (cudaError_t error = check_event(event))
            return error;
        events->erase(event);
        counts.live_events--;
        return cudaSuccess;
    });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle)
{
    return stream_call(handle, [&](Stream &stream) {
        if (cudaError_t error = check_event(event))
            return error;
        if (event->device != (stream.device < 0 ? current_device : stream.device))
            return refuse(cudaErrorInvalidResourceHandle,
                          "the event and the stream are on different devices");
        const auto time = std::make_shared<Clock::time_point>();
        if (cudaError_t error = submit(stream, [time] { *time = Clock::now(); }))
            return error;
        event->captured = stream.capture != nullptr;
        event->marker = {stream.shared_from_this(), stream.queued};
        event->time = time;
        return cudaSuccess;
    });
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return runtime_call([&] {
        if (cudaError_t error = check_waitable(event))
            return error;
        return query(event->marker);
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return runtime_call([&] {
        if (cudaError_t error = check_waitable(event))
            return error;
        return wait_for(event->marker);
    });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned int)
{
    return stream_call(handle, [&](Stream &stream) {
        if (cudaError_t error = check_waitable(event))
            return error;
        if (cudaError_t error = forbid_during_capture(stream))
            return error;
        enqueue(stream, make_action_task([] {}), event->marker);
        return cudaSuccess;
    });
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    return runtime_call([&] {
        for (cudaEvent_t event : {start, end}) {
            if (cudaError_t error = check_waitable(event))
                return error;
            if (!event->timed || !event->time)
                return refuse(cudaErrorInvalidResourceHandle, "the event is untimed, or was never recorded");
        }
        if (!start->marker.reached() || !end->marker.reached())
            return cudaErrorNotReady;
        return answer(milliseconds,
                      std::chrono::duration<float, std::milli>(*end->time - *start->time).count());
    });
}
