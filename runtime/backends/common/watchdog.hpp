// Keeps submissions short. A driver's watchdog times a whole submission, and resets the GPU after as little as half a
// second, however short each command in it is.
#pragma once

#include "runtime/backends/backend.hpp"

#include <chrono>

namespace weft::runtime::watchdog {

using Seconds = std::chrono::duration<double>;

/// The work that a submission of several commands is planned to hold. Submitting takes a thousandth of this.
inline constexpr Seconds budget{0.01};
/// However short they were when they were timed, since a kernel's time may change with its data.
inline constexpr std::size_t max_commands = 32;

/// Launches of one kernel have the same signature if each number in their grids and arguments has as many bits.
using Signature = std::uint64_t;

Signature signature_of(const backend::Launch& launch);

/// What is known of a command, or of a few, before they run.
struct Work {
  static Work of_transfer(std::size_t bytes);
  static Work of_launch(const backend::Launch& launch) { return {.untimed = signature_of(launch)}; }

  Seconds time = budget;
  std::size_t commands = 1;
  Signature untimed = 0;  ///< if not 0, a launch whose time `Planner::estimate` may know
};

/// The commands of one submission.
struct Load {
  bool has_room_for(const Work& work) const {
    if (commands == 0) return true;
    return untimed == 0 && work.untimed == 0 && time + work.time <= budget && commands + work.commands <= max_commands;
  }
  void add(const Work& work);

  Seconds time{0};
  std::size_t commands = 0;
  Signature untimed = 0;  ///< if not 0, the only command is that launch
};

/// Learns how long a stream's launches take. One that has not been timed fills a submission, and so is timed alone.
class Planner {
 public:
  Work estimate(const Work& work) const;
  /// Takes how long a submission ran, or a part of it.
  void learn(const Load& load, Seconds measured);

 private:
  struct Timed {
    Signature signature = 0;
    Seconds time{0};
    bool is_trusted = false;
  };

  /// A launch may take any place of its set, so that two of them seldom keep pushing each other out.
  using Set = std::array<Timed, 4>;
  std::array<Set, 256> timed_ = {};
};

}  // namespace weft::runtime::watchdog
