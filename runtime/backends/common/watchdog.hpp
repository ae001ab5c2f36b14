// Keeps submissions short. A driver's watchdog times a whole submission, and resets the GPU after as little as half a
// second, however short each command in it is.
#pragma once

#include "runtime/backends/backend.hpp"

#include <chrono>

namespace weft::runtime::watchdog {

using Seconds = std::chrono::duration<double>;

/// The estimated run time that a submission of several commands may have. Submitting costs about a thousandth of this.
inline constexpr Seconds budget{0.01};
/// The limit on commands per submission, however short they were when timed, since a kernel's time may depend on its
/// data.
inline constexpr std::size_t max_commands = 32;

/// A hash of a launch. Launches of one kernel share a signature if each number in their grids and arguments has the
/// same bit width.
using Signature = std::uint64_t;

Signature signature_of(const backend::Launch& launch);

/// The estimated cost of one or more commands, before they run.
struct Work {
  static Work of_transfer(std::size_t bytes);
  static Work of_launch(const backend::Launch& launch) { return {.untimed = signature_of(launch)}; }

  Seconds time = budget;
  std::size_t commands = 1;
  Signature untimed = 0;  ///< if not 0, the signature of a launch whose time is yet to be looked up
};

/// The total estimated cost of the commands in one submission.
struct Load {
  bool has_room_for(const Work& work) const {
    if (commands == 0) return true;
    return untimed == 0 && work.untimed == 0 && time + work.time <= budget && commands + work.commands <= max_commands;
  }
  void add(const Work& work);

  Seconds time{0};
  std::size_t commands = 0;
  Signature untimed = 0;  ///< if not 0, the signature of the only command, an untimed launch
};

/// Learns how long a stream's launches take. An untimed launch gets a submission to itself, and so can be timed.
class TimeEstimator {
 public:
  Work estimate(const Work& work) const;
  /// Updates the estimates from the measured time of a submission, or of a part of it.
  void learn(const Load& load, Seconds measured);

 private:
  struct Timed {
    Signature signature = 0;
    Seconds time{0};
    bool is_trusted = false;
  };

  /// One set of the set-associative cache of times. With four ways, two launches seldom keep evicting each other.
  using Set = std::array<Timed, 4>;
  std::array<Set, 256> timed_ = {};
};

}  // namespace weft::runtime::watchdog
