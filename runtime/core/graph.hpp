// What a `weft::graph` refers to.
#pragma once

#include "runtime/core/command_list.hpp"
#include "runtime/core/queue.hpp"

namespace weft::runtime {

class Graph final : public Counted, CommandList {
 public:
  /// Starts recording what this thread gives to the queue.
  explicit Graph(Queue& queue);
  ~Graph() override;

  /// Where this thread's commands for the queue go; null if to the device.
  static backend::Stream* recording_of(const Queue& queue);

  void stop_recording();
  /// Lets the driver prepare each run of commands that stays on the device.
  void prepare_parts();
  void run();

 private:
  /// Either a sequence, or commands to give one by one.
  struct Part {
    std::shared_ptr<backend::Sequence> sequence;
    std::span<const Command> commands;
  };

  void note_launch(const backend::Launch& launch) override;
  void note_range(Address start) override;

  const Ref<Queue> queue_;
  Graph* const outer_;  ///< the recording that this thread had begun before
  std::vector<Part> parts_;
  std::vector<const std::string*> last_kernels_;  ///< their names, each once, oldest first
  std::set<Address> held_buffers_;
  std::set<Lease*> held_leases_;
  bool can_fail_ = false, prints_ = false;
};

}  // namespace weft::runtime
