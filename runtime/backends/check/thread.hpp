// One thread of a kernel, and what it has run into.
#pragma once

#include "contract/programs/check.hpp"
#include "runtime/backends/check/fiber.hpp"
#include "runtime/backends/check/knowledge.hpp"

#include <array>

namespace weft::runtime::check {

class Group;

/// Thrown inside a hook, which then stops its thread.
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
    std::uint32_t variables;  ///< how many the callers have
  };

  struct Variable {
    Address start;
    std::uint64_t bytes;
    std::uint32_t name;
  };

  std::vector<Call> calls;
  std::vector<Variable> variables;
};

/// What a thread has learnt through atomics. The arrays are for the scopes of the group and of the device.
struct Clocks {
  Knowledge known;
  std::array<Knowledge, 2> fenced;  ///< at its last releasing fence, for relaxed writes to pass on
  std::array<Knowledge, 2> seen;    ///< by relaxed reads, for an acquiring fence to take
};

struct Thread : image::CheckThread {
  enum class State : std::uint8_t { ready, waiting, stranded, finished, failed };

  /// What it brings to a collective.
  struct Offer {
    std::uint32_t site;
    image::CheckCollective which;
    std::uint32_t word, operand, mode;
  };

  Group* group = nullptr;
  std::uint32_t rank = 0;
  State state = State::ready;
  std::unique_ptr<Stack> stack;  ///< only between its start and its end
  Address hook_frame = 0;        ///< of its latest hook, behind which the kernel's frames start
  std::uint32_t polls = 0;
  Address last_address = 0;   ///< in memory that threads share
  std::uint32_t repeats = 0;  ///< of that address, in a row
  Offer offer = {};
  std::uint64_t received = 0;
  Clocks clocks;
};

/// "a.cpp:12 (called from a.cpp:30)", for a site that the thread is at.
std::string place_of(const Thread& thread, std::uint32_t site);

/// "(3, 0, 0)", for an index that counts x fastest.
std::string coordinates(std::uint64_t index, const std::uint32_t (&sizes)[3]);

}  // namespace weft::runtime::check
