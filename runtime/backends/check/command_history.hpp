// Which commands last used each part of a buffer, and whether a new one races with those of another queue.
#pragma once

#include "runtime/backends/check/history.hpp"

#include <map>
#include <string>
#include <vector>

namespace weft::runtime::check {

/// A launch, copy or fill.
struct CommandId {
  std::uint32_t queue;
  std::uint32_t time;  ///< numbers the queue's commands from 1
  const char* name;    ///< the kernel's name, or "a copy" or "a fill"
  bool is_kernel;

  friend bool operator==(const CommandId&, const CommandId&) = default;
};

struct Command {
  CommandId id;
  VectorClock clock;  ///< for each queue, the time of its last command that happens before this one

  bool follows(const CommandId& other) const {
    return other.queue == id.queue || other.time <= clock.time_of(other.queue);
  }
};

class CommandHistory {
 public:
  struct Use {
    CommandId command;
    AccessKind kind;

    friend bool operator==(const Use&, const Use&) = default;
  };

  struct Race {
    Use earlier;
    AccessKind kind;
    std::uint64_t offset;

    /// Returns the error message. `later` names the second access.
    std::string describe(const std::string& later) const;
  };

  /// Records an access, and returns its first race.
  std::optional<Race> add(const Command& command, const Interval& interval);

  /// Orders `command` after the kernels whose atomic writes it may have read in `interval`.
  void acquire(Command& command, const Interval& interval) const;

 private:
  using Segments = std::map<std::uint64_t, std::vector<Use>>;

  Segments::iterator split_at(std::uint64_t offset);

  Segments segments_ = {{0, {}}};  ///< keyed by first byte; each ends where the next starts
};

}  // namespace weft::runtime::check
