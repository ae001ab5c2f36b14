// The API's streams, their events, and their capture.
#include "runtime/cuda_api/context.hpp"

#include <weft/host/access.hpp>

#include <algorithm>

using namespace weft;
using namespace weft::runtime::cuda_api;

struct CUevent_st {
  bool has_time;
  event reached = {};
  std::shared_ptr<Capture> capture = {};  ///< set if it was last recorded during a capture
};

namespace {

template <class Object> Object& checked(Object* handle) {
  require(handle != nullptr, cudaErrorInvalidResourceHandle);
  return *handle;
}

cudaError_t readiness_of(const event& end) {
  if (!end.ready()) return cudaErrorNotReady;
  end.wait();
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int urgency) {
  return answer([&] {
    require(stream != nullptr && flags <= cudaStreamNonBlocking);
    Context& context = current_context();
    *stream = &context.add_stream(queue(context.device, urgency < 0 ? priority::high : priority::normal),
                                  flags != cudaStreamNonBlocking);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithPriority(stream, 0, 0); }

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = -1;
  return cudaSuccess;
}

// The one attribute is a hint for the cache, which changes no result.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, const cudaStreamAttrValue* value) {
  return answer([&] {
    stream_of(stream);
    require(attribute == cudaStreamAttributeAccessPolicyWindow && value != nullptr);
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return answer([&] {
    require(&stream_of(stream) == stream, cudaErrorInvalidResourceHandle);
    stream->context.remove_stream(*stream);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return answer([&] { synchronise(stream_of(stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return answer([&] {
    Stream& asked = stream_of(stream);
    require(!asked.is_capturing(), cudaErrorStreamCaptureUnsupported);
    return asked.context.is_idle(asked) ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return answer([&] {
    Stream& waiting = stream_of(stream);
    // A stream that waits for a captured event joins that capture.
    if (checked(event).capture != nullptr && !event->capture->has_ended()) {
      waiting.capture = event->capture;
    } else {
      submit(waiting, [before = event->reached](const queue& q) { q.wait(before); });
    }
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return answer([&] {
    require(function != nullptr);
    submit(stream_of(stream), [=](const queue& q) { q.host_task([=] { function(data); }); });
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
  return answer([&] {
    require(callback != nullptr && flags == 0);
    submit(stream_of(stream), [=](const queue& q) { q.host_task([=] { callback(stream, cudaSuccess, data); }); });
  });
}

cudaError_t weft_cuda_stream_of(detail::abi::queue* handle, cudaStream_t* stream) {
  return answer([&] {
    detail::abi::retain(handle);
    const auto q = detail::access::make<queue>(handle);
    const auto owner = std::ranges::find(contexts(), q.device(), [](const auto& each) { return each->device; });
    require(owner != contexts().end(), cudaErrorInvalidDevice);
    *stream = &(*owner)->add_stream(q, false);
    (*owner)->share(**stream);
  });
}

cudaError_t weft_cuda_queue_of(cudaStream_t stream, detail::abi::queue** handle) {
  return answer([&] {
    Stream& owner = stream_of(stream);
    require(!owner.is_capturing(), cudaErrorStreamCaptureUnsupported);
    owner.context.share(owner);
    *handle = detail::handle_of(owner.context.take_turn(owner));
    detail::abi::retain(*handle);
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return answer([&] {
    require(event != nullptr);
    *event = new CUevent_st{(flags & cudaEventDisableTiming) == 0};
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return answer([&] { delete &checked(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return answer([&] {
    Stream& recording = stream_of(stream);
    checked(event).capture = recording.is_capturing() ? recording.capture : nullptr;
    event->reached = recording.is_capturing() ? weft::event() : recording.context.take_turn(recording).record();
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return answer([&] { return readiness_of(checked(event).reached); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return answer([&] { checked(event).reached.wait(); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return answer([&] {
    require(milliseconds != nullptr);
    for (CUevent_st* each : {start, stop})
      require(checked(each).has_time && each->reached != weft::event(), cudaErrorInvalidResourceHandle);
    *milliseconds = static_cast<float>(1e3 * elapsed(start->reached, stop->reached).count());
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return answer([&] {
    Stream& captured = stream_of(stream);
    require(&captured != &captured.context.default_stream(), cudaErrorStreamCaptureUnsupported);
    require(!captured.is_capturing(), cudaErrorIllegalState);
    captured.capture = std::make_shared<Capture>();
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return answer([&] {
    Stream& captured = stream_of(stream);
    require(graph != nullptr);
    require(captured.is_capturing(), cudaErrorIllegalState);
    *graph = std::exchange(captured.capture, nullptr)->graph.release();
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return answer([&] {
    require(status != nullptr);
    *status = stream_of(stream).is_capturing() ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  });
}
