// Streams and events.
#include "runtime/os/thread_sanitizer.hpp"
#include "tests/rocm/stand_in/state.hpp"

#include <thread>

namespace weft::runtime::rocm {

// Weft does without it, because of what the stand-in shows of it.
WEFT_DECLARE_HIP(launch_host_function, hipLaunchHostFunc, Result, StreamHandle, void (*)(void*), void*)

struct OpaqueEvent {
  int device;
  Ref<backend::Fence> fence;
};

struct OpaqueGraph {
  int device;
  std::vector<CommandList::Command> commands;
};

struct OpaqueGraphExec : OpaqueGraph {};

namespace {

auto& graphs = *new Handles<OpaqueGraph>("graph");
auto& graph_execs = *new Handles<OpaqueGraphExec>("executable graph");
auto& streams = *new Handles<OpaqueStream>("stream");
auto& events = *new Handles<OpaqueEvent>("event");

/// A stream calls the function by waiting for this. They run one at a time, as on HIP's single thread for them.
class HostFunction final : public backend::Fence {
 public:
  HostFunction(void (*function)(void*), void* argument) : function_(function), argument_(argument) {}

  void wait() override {
    static auto& only_thread = *new std::mutex;
    const std::lock_guard lock(only_thread);
    function_(argument_);
  }
  bool ready() override { return false; }
  double seconds_since(const Fence& /*start*/) const override { std::abort(); }

 private:
  void (*function_)(void*);
  void* argument_;
};

class WordReached final : public backend::Fence {
 public:
  WordReached(std::uint32_t& word, std::uint32_t value) : word_(word), value_(value) {}

  void wait() override {
    while (!ready()) std::this_thread::sleep_for(std::chrono::microseconds(50));
    note_acquire(&word_);
  }
  bool ready() override { return std::atomic_ref(word_).load() >= value_; }
  double seconds_since(const Fence& /*start*/) const override { std::abort(); }

 private:
  std::uint32_t& word_;
  const std::uint32_t value_;
};

const Ref<backend::Fence>& fence_of(const OpaqueEvent& event) {
  require(static_cast<bool>(event.fence), "the event was never recorded");
  return event.fence;
}

Result answer(bool finished) { return finished ? Result::success : Result::not_ready; }

}  // namespace

backend::Stream& work_of(StreamHandle stream) {
  return streams[stream].captured ? *streams[stream].captured : *streams[stream].work;
}

Result hipDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  *lowest = 1;
  *highest = -1;
  return Result::success;
}

Result hipStreamCreateWithPriority(StreamHandle* stream, unsigned flags, int level) {
  require(flags == 1, "the stream would wait for the null stream");
  require(std::abs(level) <= 1, "the priority is out of range");
  *stream = streams.add({current_device(), processor().create_stream(static_cast<priority>(1 - level))});
  return Result::success;
}

Result hipStreamDestroy(StreamHandle stream) {
  require(work_of(stream).idle(), "the stream is destroyed with work pending");
  streams.remove(stream);
  return Result::success;
}

Result hipStreamSynchronize(StreamHandle stream) {
  work_of(stream).finish();
  return std::getenv("WEFT_STAND_IN_FAULT") != nullptr ? Result::illegal_address : Result::success;
}

Result hipDeviceSynchronize() {
  streams.for_each_of_current_device([](OpaqueStream& stream) { stream.work->finish(); });
  return Result::success;
}

Result hipStreamQuery(StreamHandle stream) { return answer(work_of(stream).idle()); }

Result hipStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned flags) {
  require(flags == 0, "a wait takes no flags");
  work_of(stream).wait(fence_of(events.on_any_device(event)));
  return Result::success;
}

Result hipLaunchHostFunc(StreamHandle stream, void (*function)(void*), void* argument) {
  work_of(stream).wait(make_ref<HostFunction>(function, argument));
  return Result::success;
}

Result hipStreamWaitValue32(StreamHandle stream, void* word, std::uint32_t value, unsigned flags, std::uint32_t mask) {
  require(flags == 0 && mask == UINT32_MAX, "the stand-in can only wait for a whole word to reach a value");
  require(is_pinned(address_of(word), sizeof value), "the device cannot see the host's writes to that word");
  work_of(stream).wait(make_ref<WordReached>(*static_cast<std::uint32_t*>(word), value));
  return Result::success;
}

Result hipStreamBeginCapture(StreamHandle stream, CaptureMode mode) {
  require(static_cast<unsigned>(mode) == 2, "any other mode would make other threads' calls fail");
  streams[stream].captured = std::make_unique<CommandList>();
  return Result::success;
}

Result hipStreamEndCapture(StreamHandle stream, GraphHandle* graph) {
  const std::unique_ptr<CommandList> captured = std::move(streams[stream].captured);
  require(captured != nullptr, "the stream is not capturing");
  *graph = graphs.add({current_device(), captured->commands});
  return Result::success;
}

Result hipGraphInstantiateWithFlags(GraphExecHandle* graph_exec, GraphHandle graph, unsigned long long flags) {
  require(flags == 0, "the stand-in knows no flags of a graph");
  *graph_exec = graph_execs.add({graphs[graph]});
  return Result::success;
}

Result hipGraphLaunch(GraphExecHandle graph_exec, StreamHandle stream) {
  for (const CommandList::Command& command : graph_execs[graph_exec].commands) command.play(work_of(stream));
  return Result::success;
}

Result hipGraphDestroy(GraphHandle graph) {
  graphs.remove(graph);
  return Result::success;
}

Result hipGraphExecDestroy(GraphExecHandle graph_exec) {
  graph_execs.remove(graph_exec);
  return Result::success;
}

Result hipEventCreateWithFlags(EventHandle* event, unsigned flags) {
  require(flags == 0, "only the default kind of event has a time and a system fence");
  *event = events.add({current_device(), {}});
  return Result::success;
}

Result hipEventDestroy(EventHandle event) {
  events.remove(event);
  return Result::success;
}

Result hipEventRecord(EventHandle event, StreamHandle stream) {
  events[event].fence = work_of(stream).record();
  return Result::success;
}

Result hipEventSynchronize(EventHandle event) {
  fence_of(events[event])->wait();
  return Result::success;
}

Result hipEventQuery(EventHandle event) { return answer(fence_of(events[event])->ready()); }

Result hipEventElapsedTime(float* milliseconds, EventHandle start, EventHandle stop) {
  backend::Fence &first = *fence_of(events[start]), &last = *fence_of(events[stop]);
  require(first.ready() && last.ready(), "an event has not been reached");
  *milliseconds = static_cast<float>(last.seconds_since(first) * 1e3);
  return Result::success;
}

}  // namespace weft::runtime::rocm
