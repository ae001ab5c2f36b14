// One thread of a kernel on the check device.
#pragma once

#include "contract/programs/check.hpp"
#include "runtime/backends/check/fiber.hpp"
#include "runtime/backends/check/vector_clock.hpp"

#include <array>

namespace weft::runtime::check {

class Group;

/// A bug in the kernel. It is thrown inside a hook, which then stops its thread.
struct Finding {
  enum class Kind : std::uint8_t { race, unwritten, other };

  std::string message;
  Kind kind = Kind::other;
};

/// A fiber, and the calls and variables on it.
struct Stack : Fiber {
  using Fiber::Fiber;

  struct Call {
    std::uint32_t site;
    std::uint32_t blamed;     ///< the innermost site in the user's code so far
    std::uint32_t variables;  ///< the number of variables that the callers have
  };

  struct Variable {
    Address start;
    std::uint64_t bytes;
    std::uint32_t name;
  };

  std::vector<Call> calls;
  std::vector<Variable> variables;
};

/// The vector clocks that a thread has gained through atomics. Each array is indexed by scope: group, then device.
struct Clocks {
  VectorClock known;
  std::array<VectorClock, 2> fenced;  ///< as of the last release fence, for relaxed writes to publish
  std::array<VectorClock, 2> seen;    ///< from relaxed reads, for an acquire fence to join
};

struct Thread : image::CheckThread {
  enum class State : std::uint8_t { ready, waiting, stranded, finished, failed };

  /// The barrier or collective that a thread is waiting at, with its operands.
  struct Arrival {
    std::uint32_t site;
    image::CheckCollective which;
    std::uint32_t word, operand, mode;
    /// The lanes of a masked collective. A mask of 0 stands for those that arrive before no thread can run any more.
    std::optional<std::uint64_t> lanes = {};
  };

  Group* group = nullptr;
  std::uint32_t rank = 0;
  State state = State::ready;
  std::unique_ptr<Stack> stack;  ///< null unless the thread has started and not ended
  Address hook_frame = 0;        ///< the frame of its latest hook; older frames are the kernel's
  std::uint32_t polls = 0;
  Address last_address = 0;   ///< the last address accessed in memory that threads share
  std::uint32_t repeats = 0;  ///< consecutive accesses to `last_address`
  Arrival arrival = {};
  std::uint64_t received = 0;
  Clocks clocks;
  void* variables = nullptr;  ///< where the kernel's entry keeps what all its functions share, such as `errno`
};

/// Returns the source location and callers of the thread's current site, as in "a.cpp:12 (called from a.cpp:30)".
std::string location_of(const Thread& thread, std::uint32_t site);

/// Formats a linear index, in which x varies fastest, as coordinates such as "(3, 0, 0)".
std::string coordinates(std::uint64_t index, const std::uint32_t (&sizes)[3]);

}  // namespace weft::runtime::check
