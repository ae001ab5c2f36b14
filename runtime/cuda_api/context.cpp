#include "runtime/cuda_api/context.hpp"

#include "runtime/core/leaked.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace weft::runtime::cuda_api {
namespace {

constinit thread_local int current_ordinal = 0;

/// Longer than an idle queue takes to complete an event.
constexpr std::chrono::milliseconds time_for_an_event(2);

struct Contexts {
  Contexts() {
    const device first;
    all.push_back(std::make_unique<Context>(first, 0));
    const char* const named = std::getenv("WEFT_DEVICE");
    if (named == nullptr || *named == '\0')
      for (const device& other : devices())
        if (other != first && other.target() == first.target())
          all.push_back(std::make_unique<Context>(other, static_cast<int>(all.size())));
    // A program may end without waiting, and its kernels' output and failures must still show.
    std::atexit([] {
      for (const auto& context : contexts()) answer([&] { context->synchronise(); });
    });
  }

  std::vector<std::unique_ptr<Context>> all;
};

/// A host thread's own stream on each device.
struct ThreadStreams {
  ThreadStreams() = default;
  ThreadStreams(const ThreadStreams&) = delete;
  ThreadStreams& operator=(const ThreadStreams&) = delete;
  ~ThreadStreams() {
    for (const auto& [context, stream] : by_context) answer([&] { context->remove_stream(*stream); });
  }

  std::map<Context*, Stream*> by_context;
};

}  // namespace

Stream& Context::default_stream() {
  std::call_once(has_default_, [this] { default_ = &add_stream(queue(device), false); });
  return *default_;
}

const queue& Context::setup_queue() {
  std::call_once(has_setup_queue_, [this] { setup_queue_.emplace(device); });
  return *setup_queue_;  // NOLINT(bugprone-unchecked-optional-access)
}

Stream& Context::add_stream(const queue& q, bool is_blocking) {
  const std::lock_guard lock(mutex_);
  return *streams_.emplace_back(new Stream{*this, q, is_blocking});
}

void Context::remove_stream(Stream& stream) {
  const Stream& legacy = default_stream();
  const event end = stream.queue.record();
  const std::lock_guard lock(mutex_);
  if (stream.is_blocking && (stream.is_ahead || stream.is_shared)) legacy.queue.wait(end);
  // Destroying a queue would wait for it, and CUDA does not.
  retired_.emplace_back(stream.queue, end);
  std::erase_if(streams_, [&](const auto& each) { return each.get() == &stream; });
  std::erase_if(retired_, [](const auto& each) { return each.second.ready(); });
}

bool Context::has(const Stream* stream) {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(streams_, [&](const auto& each) { return each.get() == stream; });
}

const queue& Context::take_turn(Stream& stream) {
  Stream& legacy = default_stream();
  const std::lock_guard lock(mutex_);
  stream.end = {};
  if (&stream == &legacy) {
    for (const auto& other : streams_) {
      if (!other->is_blocking) continue;
      require(!other->is_capturing(), cudaErrorStreamCaptureUnsupported);
      if (std::exchange(other->is_ahead, false) || other->is_shared) legacy.queue.wait(other->queue.record());
      other->is_behind = true;
    }
  } else if (stream.is_blocking) {
    if (std::exchange(stream.is_behind, false) || legacy.is_shared) stream.queue.wait(legacy.queue.record());
    stream.is_ahead = true;
  }
  return stream.queue;
}

bool Context::is_idle(Stream& stream) {
  std::unique_lock lock(mutex_);
  // A new event would take a moment to complete even on an idle queue, so a poll keeps asking the same one.
  const bool has_more = stream.end == event() || (stream.is_shared && stream.end.ready());
  event end = stream.end;
  lock.unlock();
  if (has_more) end = take_turn(stream).record();
  for (const auto start = std::chrono::steady_clock::now(); has_more && !end.ready();)
    if (std::chrono::steady_clock::now() - start > time_for_an_event) break;
  lock.lock();
  stream.end = end;
  lock.unlock();
  if (!end.ready()) return false;
  end.wait();
  return true;
}

void Context::share(Stream& stream) {
  const std::lock_guard lock(mutex_);
  stream.is_shared = true;
}

void Context::synchronise() {
  std::unique_lock lock(mutex_);
  const auto running = streams_;
  const auto ending = std::exchange(retired_, {});
  lock.unlock();
  for (const auto& stream : running) stream->queue.wait();
  for (const auto& [q, end] : ending) q.wait();
}

const std::vector<std::unique_ptr<Context>>& contexts() { return leaked<Contexts>().all; }

Context& context_at(int ordinal) {
  require(ordinal >= 0 && std::cmp_less(ordinal, contexts().size()), cudaErrorInvalidDevice);
  return *contexts()[ordinal];
}

Context& current_context() { return context_at(current_ordinal); }

void make_current(int ordinal) { current_ordinal = context_at(ordinal).ordinal; }

Stream& stream_of(cudaStream_t handle) {
  Context& context = current_context();
  if (handle == nullptr || handle == cudaStreamLegacy) return context.default_stream();
  if (handle == cudaStreamPerThread) {
    thread_local ThreadStreams own;
    Stream*& stream = own.by_context[&context];
    if (stream == nullptr) stream = &context.add_stream(queue(context.device), true);
    return *stream;
  }
  require(std::ranges::any_of(contexts(), [&](const auto& each) { return each->has(handle); }),
          cudaErrorInvalidResourceHandle);
  return *handle;
}

void synchronise(Stream& stream) {
  require(!stream.is_capturing(), cudaErrorStreamCaptureUnsupported);
  stream.context.take_turn(stream).wait();
}

}  // namespace weft::runtime::cuda_api
