// The streams and events of CUDA and HIP, which differ only in their names.
#pragma once

#include "runtime/backends/common/cuda_style/cross_backend_waits.hpp"
#include "runtime/backends/common/cuda_style/texture.hpp"

#include <cstring>

namespace weft::runtime::cuda_style {

template <class Driver> class Fence final : public backend::Fence {
 public:
  Fence(const Context<Driver>& context, bool follows_other_backend)
      : context_(context), follows_other_backend_(follows_other_backend), event_(context.take_event()) {}
  ~Fence() override { context_.recycle(event_); }

  Driver::EventHandle event() const { return event_; }
  bool follows_other_backend() const { return follows_other_backend_; }

  void wait() override { context_.call("wait for an event", &Driver::wait_for_event, event_); }

  bool ready() override { return context_.finished(context_.try_call(&Driver::query_event, event_), "query an event"); }

  double seconds_since(const backend::Fence& start) const override {
    float milliseconds = 0;
    context_.call("time two events", &Driver::elapsed_milliseconds, &milliseconds,
                  static_cast<const Fence&>(start).event_, event_);
    return milliseconds / 1e3;
  }

 private:
  const Context<Driver>& context_;
  const bool follows_other_backend_;
  const Driver::EventHandle event_;
};

template <class Driver> struct Sequence final : backend::Sequence {
  explicit Sequence(const Context<Driver>& owner) : context(owner) {}
  ~Sequence() override {
    if (graph_exec != nullptr) context.try_call(&Driver::destroy_graph_exec, graph_exec);
    if (graph != nullptr) context.try_call(&Driver::destroy_graph, graph);
  }

  const Context<Driver>& context;
  Driver::GraphHandle graph = nullptr;
  Driver::GraphExecHandle graph_exec = nullptr;
};

template <class Word> Word word_from(std::span<const std::byte> bytes) {
  Word word = 0;
  std::memcpy(&word, bytes.data(), sizeof word);
  return word;
}

/// A CUDA or HIP stream. `Program` must have a `launch` that takes a `backend::Launch` and the driver's stream.
template <class Driver, class Program> class Stream final : public backend::Stream {
 public:
  Stream(const Context<Driver>& context, priority level) : context_(context), priority_(level) {
    constexpr const char* action = "create a stream";
    int lowest = 0, highest = 0;
    if (level != priority::normal) context_.call(action, &Driver::stream_priorities, &lowest, &highest);
    context_.call(action, &Driver::create_stream, &stream_, Driver::stream_non_blocking,
                  level == priority::high ? highest : lowest);
  }
  Stream(const Context<Driver>& context, Driver::StreamHandle adopted)
      : context_(context), stream_(adopted), is_adopted_(true) {}
  ~Stream() override {
    if (!is_adopted_) context_.try_call(&Driver::destroy_stream, stream_);
  }

  void launch(const backend::Launch& launch) override {
    static_cast<Program&>(*launch.program).launch(launch, stream_);
  }

  void upload(Address to, const void* from, std::size_t bytes) override {
    // The driver may read pageable memory immediately, before another back end's queue has written it.
    if (follows_other_backend_) finish();
    context_.call("copy from the host", &Driver::upload, to, from, bytes, stream_);
  }

  void download(void* to, Address from, std::size_t bytes) override {
    context_.call("copy to the host", &Driver::download, to, from, bytes, stream_);
  }

  void copy(Address to, Address from, std::size_t bytes) override {
    context_.call("copy", &Driver::copy, to, from, bytes, stream_);
  }

  void write(Address to, std::span<const std::byte> from) override {
    // The driver has finished reading pageable memory when the call returns. The caller's memory might be pinned, so
    // copy it.
    std::array<std::byte, backend::max_write_bytes> pageable;
    std::memcpy(pageable.data(), from.data(), from.size());
    context_.call("copy from the host", &Driver::upload, to, pageable.data(), from.size(), stream_);
  }

  void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) override {
    const std::size_t count = bytes / pattern.size();
    switch (pattern.size()) {
      case 1: return context_.call("fill", &Driver::fill_8, to, word_from<std::uint8_t>(pattern), count, stream_);
      case 2: return context_.call("fill", &Driver::fill_16, to, word_from<std::uint16_t>(pattern), count, stream_);
      default: return context_.call("fill", &Driver::fill_32, to, word_from<std::uint32_t>(pattern), count, stream_);
    }
  }

  Ref<backend::Fence> record() override {
    auto fence = make_ref<Fence<Driver>>(context_, follows_other_backend_);
    context_.call("record an event", &Driver::record_event, fence->event(), stream_);
    return fence;
  }

  void wait(Ref<backend::Fence> fence) override {
    if (const auto* const own = dynamic_cast<const Fence<Driver>*>(&*fence)) {
      if (own->follows_other_backend()) follows_other_backend_ = true;
      return context_.call("wait for an event", &Driver::stream_wait, stream_, own->event(), 0U);
    }
    if (fence->ready()) return;
    follows_other_backend_ = true;
    if (!cross_backend_waits_.add(stream_, fence)) fence->wait_ignoring_failure();
  }

  void finish() override { context_.call("wait for a queue", &Driver::finish_stream, stream_); }

  bool idle() override { return context_.finished(context_.try_call(&Driver::query_stream, stream_), "query a queue"); }

  backend::IfSupported<> copy_rows(const backend::Rows& rows) override {
    if (std::max(rows.to_pitch, rows.from_pitch) > INT32_MAX) return backend::unsupported;
    if (rows.direction == backend::Rows::Direction::upload && follows_other_backend_) finish();
    context_.call("copy rows", &Driver::copy_rows, rows, stream_);
    return backend::done;
  }

  void copy_texels(const backend::TexelCopy& copy) override {
    static_cast<const Texture<Driver>&>(*copy.texture).copy(copy, stream_);
  }

  backend::IfSupported<> copy_with_peer(backend::Stream& peer, Address to, Address from, std::size_t bytes) override {
    const auto* const other = dynamic_cast<const Stream*>(&peer);
    if (other == nullptr) return backend::unsupported;
    context_.enable_peer_access(other->context_);
    other->context_.enable_peer_access(context_);
    context_.call("copy to another device", &Driver::copy_to_peer, to, other->context_.handle(), from,
                  context_.handle(), bytes, stream_);
    return backend::done;
  }

  backend::IfSupported<std::unique_ptr<backend::Sequence>> prepare(
      const std::function<void(backend::Stream&)>& commands) override {
    constexpr const char* action = "make a graph";
    auto sequence = std::make_unique<Sequence<Driver>>(context_);
    Stream captured(context_, priority_);
    context_.call(action, &Driver::begin_capture, captured.stream_, Driver::CaptureMode::relaxed);
    const auto end_capture = [&] {
      return context_.try_call(&Driver::end_capture, captured.stream_, &sequence->graph);
    };
    try {
      commands(captured);
    } catch (...) {
      end_capture();
      throw;
    }
    context_.check(end_capture(), action);
    context_.call(action, &Driver::instantiate_graph, &sequence->graph_exec, sequence->graph, 0ULL);
    return sequence;
  }

  void replay(backend::Sequence& sequence) override {
    context_.call("replay a graph", &Driver::launch_graph, static_cast<Sequence<Driver>&>(sequence).graph_exec,
                  stream_);
  }

  native_queue native() override {
    native_queue handles{reinterpret_cast<void*>(std::intptr_t{context_.ordinal()}), nullptr, stream_, nullptr};
    if constexpr (std::is_pointer_v<typename Driver::ContextHandle>) handles.context = context_.handle();
    return handles;
  }

  void run_native(const std::function<void(const native_queue&)>& work) override {
    context_.check(context_.while_current([&] { return work(native()), Driver::Result::success; }), "run native work");
  }

 private:
  const Context<Driver>& context_;
  Driver::StreamHandle stream_ = nullptr;
  const priority priority_ = priority::normal;
  const bool is_adopted_ = false;
  /// True if the stream has ever waited for another back end, directly or indirectly.
  std::atomic<bool> follows_other_backend_ = false;
  CrossBackendWaits<Driver> cross_backend_waits_{context_};
};

}  // namespace weft::runtime::cuda_style
