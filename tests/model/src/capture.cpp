/* Capture of one stream's kernels, copies and fills into a graph, and the calls that CUDA forbids meanwhile.
 */
#include "graph.h"
#include "stream.h"

namespace device_model
{
namespace
{

cudaError_t invalidate(Capture &capture, cudaError_t error)
{
    capture.invalidated = true;
    return refuse(error, "that call is not allowed while a stream is capturing");
}

cudaError_t capture_node(Capture &capture, Node node)
{
    if (capture.invalidated)
        return refuse(cudaErrorStreamCaptureInvalidated, "an earlier call invalidated the capture");
    std::deque<Node> &nodes = capture.graph->nodes;
    if (!nodes.empty())
        node.after.push_back(nodes.size() - 1);
    nodes.push_back(std::move(node));
    return cudaSuccess;
}

/* Using the legacy stream would tie it to a blocking stream that is capturing. */
Capture *capture_tied_to(const Stream &stream)
{
    if (&stream == all_streams().front().get())
        for (const auto &other : all_streams())
            if (other->blocking && other->capture)
                return other->capture.get();
    return nullptr;
}

} // namespace

cudaError_t forbid_during_capture()
{
    for (const auto &stream : all_streams()) {
        Capture *capture = stream->capture.get();
        if (!capture || capture->mode == cudaStreamCaptureModeRelaxed)
            continue;
        if (capture->mode == cudaStreamCaptureModeGlobal || capture->thread == std::this_thread::get_id())
            return invalidate(*capture, cudaErrorStreamCaptureUnsupported);
    }
    return cudaSuccess;
}

cudaError_t forbid_during_capture(Stream &stream)
{
    if (stream.capture)
        return invalidate(*stream.capture, cudaErrorStreamCaptureUnsupported);
    Capture *tied = capture_tied_to(stream);
    return tied ? invalidate(*tied, cudaErrorStreamCaptureImplicit) : cudaSuccess;
}

cudaError_t submit(Stream &stream, std::function<void()> action)
{
    if (stream.capture) {
        Node node;
        node.action = std::move(action);
        return capture_node(*stream.capture, std::move(node));
    }
    if (cudaError_t error = forbid_during_capture(stream))
        return error;
    enqueue(stream, make_action_task(std::move(action)));
    return cudaSuccess;
}

cudaError_t submit(Stream &stream, std::shared_ptr<const Launch> launch)
{
    if (stream.capture) {
        Node node;
        node.launch = std::move(launch);
        return capture_node(*stream.capture, std::move(node));
    }
    if (cudaError_t error = forbid_during_capture(stream))
        return error;
    enqueue(stream, make_kernel_task(std::move(launch), {}));
    counts.host_launches++;
    return cudaSuccess;
}

} // namespace device_model

using namespace device_model;

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus *status)
{
    return stream_call(handle, [&](const Stream &stream) {
        if (capture_tied_to(stream))
            return refuse(cudaErrorStreamCaptureImplicit, "a blocking stream is capturing");
        if (!stream.capture)
            return answer(status, cudaStreamCaptureStatusNone);
        return answer(status, stream.capture->invalidated ? cudaStreamCaptureStatusInvalidated
                                                          : cudaStreamCaptureStatusActive);
    });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode)
{
    return stream_call(handle, [&](Stream &stream) {
        if (&stream == all_streams().front().get())
            return refuse(cudaErrorStreamCaptureUnsupported, "the legacy stream cannot capture");
        if (stream.capture)
            return refuse(cudaErrorIllegalState, "the stream is already capturing");
        stream.capture =
            std::make_unique<Capture>(Capture{create_graph(), mode, std::this_thread::get_id(), false});
        return cudaSuccess;
    });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *graph)
{
    if (graph)
        *graph = nullptr;
    return stream_call(handle, [&](Stream &stream) {
        if (!stream.capture)
            return refuse(cudaErrorIllegalState, "the stream is not capturing");
        const std::unique_ptr<Capture> capture = std::move(stream.capture);
        if (graph && !capture->invalidated)
            return answer(graph, capture->graph);
        destroy_graph(capture->graph);
        return refuse(cudaErrorStreamCaptureInvalidated, "an earlier call invalidated the capture");
    });
}
