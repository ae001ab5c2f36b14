// What a `weft::graph` refers to.
#pragma once

#include "runtime/core/command_list.hpp"
#include "runtime/core/queue.hpp"

namespace weft::runtime {

class Graph final : public RefCounted, CommandList {
 public:
  /// Starts recording the commands that this thread submits to the queue.
  explicit Graph(Queue& queue);
  ~Graph() override;

  /// Returns the graph that records this thread's commands for the queue, or null if there is none.
  static backend::Stream* recording_of(const Queue& queue);

  void stop_recording();
  /// Splits the commands into segments, and lets the driver prepare each segment that does not involve the host.
  void prepare_segments();
  void run();

 private:
  /// Consecutive commands. They are replayed as `sequence` if the driver prepared one, and otherwise one by one.
  struct Segment {
    std::shared_ptr<backend::Sequence> sequence;
    std::span<const Command> commands;
  };

  void note_launch(const backend::Launch& launch) override;
  void note_range(Address start) override;

  const Ref<Queue> queue_;
  Graph* const outer_;  ///< the enclosing recording on this thread, if any
  std::vector<Segment> segments_;
  std::vector<const std::string*> last_kernels_;  ///< distinct kernel names, oldest first
  std::set<Address> held_buffers_;
  std::set<Lease*> held_leases_;
  std::set<std::shared_ptr<backend::Texture>> held_textures_;
  bool can_fail_ = false, prints_ = false;
  Address heap_ = 0;  ///< the heap that the launches were recorded with, if any uses one
};

}  // namespace weft::runtime
