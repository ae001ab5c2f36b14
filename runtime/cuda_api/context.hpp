// A device as CUDA's runtime API sees it: its streams, and the order that the default stream puts them in.
#pragma once

#include "runtime/cuda_api/errors.hpp"
#include "runtime/cuda_api/graphs.hpp"

#include <weft/host/queue.hpp>

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace weft::runtime::cuda_api {

class Context;

/// Each captured command depends on the one before it, which satisfies the order of all the streams that take part.
struct Capture {
  void add(Command command) const {
    std::vector<const CUgraphNode_st*> before;
    if (!graph->nodes.empty()) before.push_back(graph->nodes.back().get());
    graph->add(std::move(command), std::move(before));
  }
  bool has_ended() const { return graph == nullptr; }

  std::unique_ptr<CUgraph_st> graph = std::make_unique<CUgraph_st>();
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

  bool is_capturing() const { return capture != nullptr && !capture->has_ended(); }
};

namespace weft::runtime::cuda_api {

using Stream = CUstream_st;

class Context {
 public:
  Context(const weft::device& owner, int number) : device(owner), ordinal(number) {}

  bool is_nvidia() const { return device.target() == target::cuda; }

  Stream& default_stream();
  /// Returns a queue for the API's own short work, which must not wait behind the program's.
  const queue& setup_queue();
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
  std::once_flag has_default_, has_setup_queue_;
  std::optional<queue> setup_queue_;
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
template <class Work> void submit(Stream& stream, Work command, bool is_recordable = false) {
  if (stream.is_capturing()) {
    stream.capture->add({std::move(command), is_recordable});
  } else {
    command(stream.context.take_turn(stream));
  }
}

/// Waits for the stream, and for what the default stream's rules put before its next command.
void synchronise(Stream& stream);

}  // namespace weft::runtime::cuda_api
