// The commands that a cpu stream has not finished, in memory that is allocated once.
#pragma once

#include "runtime/backends/cpu/fence.hpp"
#include "runtime/os/system.hpp"

#include <variant>

namespace weft::runtime::cpu {

struct Copy {
  std::byte* to;
  const std::byte* from;
  std::size_t bytes;
};

struct Fill {
  std::byte* to;
  std::size_t bytes;
  std::uint32_t pattern;
};

struct Signal {
  Ref<Fence> fence;
};

struct Await {
  Ref<backend::Fence> fence;
};

using Command = std::variant<Copy, Fill, backend::Rows, backend::Launch, Signal, Await>;

/// Bytes that a command still needs after the call that queued it has returned.
struct Payload {
  const void* start = nullptr;
  std::size_t bytes = 0;
  std::size_t alignment = 1;
};

inline constexpr std::uint32_t max_argument_bytes = 32'000;

/// A FIFO of commands, with an arena for their payloads. Not thread-safe: its owner does the locking.
class CommandRing {
 public:
  std::uint64_t pushed() const { return pushed_; }
  std::uint64_t popped() const { return popped_; }
  bool empty() const { return pushed_ == popped_; }

  /// Returns whether a command with this payload fits. Always true for an empty ring.
  bool has_room(const Payload& payload) const;
  /// Copies a payload into the arena. The copy lasts until the next command that is pushed has been popped.
  const std::byte* keep(const Payload& payload);
  void push(Command command);

  /// Returns the oldest command. The reference stays valid while other commands are pushed.
  const Command& front() const { return slots_[popped_ % slot_count].command; }
  void pop();

 private:
  static constexpr std::size_t slot_count = 1024;
  static constexpr std::size_t arena_bytes = std::size_t{256} << 10;

  struct Slot {
    Command command;
    std::uint64_t arena_end = 0;
  };

  /// Returns where a payload would end in the arena, as an offset that never wraps around.
  std::uint64_t end_of(const Payload& payload) const;

  std::vector<Slot> slots_ = std::vector<Slot>(slot_count);
  std::uint64_t pushed_ = 0, popped_ = 0;
  os::Pages arena_ = os::make_pages(arena_bytes, "a queue's commands");
  std::uint64_t arena_begin_ = 0, arena_end_ = 0;
};

}  // namespace weft::runtime::cpu
