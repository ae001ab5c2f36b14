// A device as CUDA's runtime API sees it: its streams, and the order that the default stream puts them in.
#pragma once

#include "runtime/cuda_api/errors.hpp"

#include <weft/host/queue.hpp>

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace weft::runtime::cuda_api {

class Context;

/// Work that a capture has kept, in an order that satisfies all its dependencies.
struct Capture {
  std::vector<std::function<void(const queue&)>> commands;
  bool has_ended = false;
};

}  // namespace weft::runtime::cuda_api

struct CUstream_st {
  weft::runtime::cuda_api::Context& context;
  weft::queue queue;
  bool is_blocking;  ///< it takes turns with the default stream
  /// Whether it has work that the default stream has not waited for, and the reverse.
  bool is_ahead = false, is_behind = true;
  bool is_shared = false;  ///< the program has its queue, and so may add work at any time
  weft::event end = {};    ///< where `cudaStreamQuery` last found its work to end, unless it has more since
  std::shared_ptr<weft::runtime::cuda_api::Capture> capture = {};

  bool is_capturing() const { return capture != nullptr && !capture->has_ended; }
};

namespace weft::runtime::cuda_api {

using Stream = CUstream_st;

class Context {
 public:
  Context(const weft::device& owner, int number) : device(owner), ordinal(number) {}

  Stream& default_stream();
  Stream& add_stream(const queue& q, bool is_blocking);
  void remove_stream(Stream& stream);
  bool has(const Stream* stream);

  /// Makes the stream's next command follow what the default stream's rules put before it, and returns its queue.
  const queue& take_turn(Stream& stream);
  bool is_idle(Stream& stream);
  void share(Stream& stream);
  /// Waits for all streams.
  void synchronise();

  const weft::device device;
  const int ordinal;

 private:
  std::mutex mutex_;
  std::once_flag has_default_;
  Stream* default_ = nullptr;
  std::vector<std::shared_ptr<Stream>> streams_;
  /// Destroyed streams that may still be running, with their ends.
  std::vector<std::pair<queue, event>> retired_;
};

/// The devices that the API numbers: the default device and, unless WEFT_DEVICE names it, the others of its target.
const std::vector<std::unique_ptr<Context>>& contexts();
Context& context_at(int ordinal);
Context& current_context();
void make_current(int ordinal);

/// Returns the stream that a handle stands for, which may be one of the special handles.
Stream& stream_of(cudaStream_t handle);

/// Runs `command(queue)` in the stream's order, or keeps it if the stream is being captured.
template <class Command> void submit(Stream& stream, Command command) {
  if (stream.is_capturing()) {
    stream.capture->commands.emplace_back(std::move(command));
  } else {
    command(stream.context.take_turn(stream));
  }
}

/// Waits for the stream, and for what the default stream's rules put before its next command.
void synchronise(Stream& stream);

}  // namespace weft::runtime::cuda_api
