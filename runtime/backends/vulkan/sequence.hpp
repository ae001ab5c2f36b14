// A graph's commands, in secondary command buffers.
#pragma once

#include "runtime/backends/common/watchdog.hpp"
#include "runtime/backends/vulkan/encoder.hpp"
#include "runtime/core/command_list.hpp"

namespace weft::runtime::vulkan {

class Sequence final : public backend::Sequence {
 public:
  /// Up to one submission's worth of commands. They are replayed one by one until they are known to be short enough.
  struct Segment {
    std::span<const CommandList::Command> commands;
    std::vector<watchdog::Work> works;
    VkCommandBuffer recorded;
  };

  Sequence(const Context& context, Memory& memory, const std::function<void(backend::Stream&)>& commands);

  const std::vector<Segment>& segments() const { return segments_; }
  /// Returns whether the recorded pipelines are older than the device's window, and so would not translate its
  /// addresses.
  bool is_outdated() const { return window_ != context_.window; }

 private:
  Segment record(std::span<const CommandList::Command> commands);

  const Context& context_;
  Memory& memory_;
  const AddressWindow* const window_ = context_.window;
  Encoder encoder_;
  Owned<VkCommandPool> pool_;
  CommandList list_;
  std::vector<Segment> segments_;
};

}  // namespace weft::runtime::vulkan
