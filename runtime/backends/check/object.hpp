// A memory object: the range that a pointer derived from it may access.
#pragma once

#include "runtime/backends/check/history.hpp"
#include "runtime/memory/address.hpp"

namespace weft::runtime::check {

struct Object {
  enum class Kind : std::uint8_t { variable, constant, shared, buffer, destroyed_buffer, block, freed_block };

  Address start = 0;
  std::uint64_t bytes = 0;
  Kind kind = Kind::variable;
  const char* name = "";
  // The shadow state, only for memory that threads share.
  std::uint8_t* written = nullptr;
  History* history = nullptr;
  bool is_host_accessible = false;   ///< the host may write it at any time
  std::uint64_t history_offset = 0;  ///< where it starts in `history`, which all the heap's blocks share

  bool is_global() const { return kind == Kind::buffer || kind == Kind::block; }
  /// Returns whether an address is in the object, one past its end, or at most `slack` bytes beyond that.
  bool contains(Address address, std::uint64_t slack = 0) const { return address - start <= bytes + slack; }
};

/// For each address, the vector clock that atomic writes have released there, for threads that acquire it.
using ReleaseClocks = std::unordered_map<Address, VectorClock>;

}  // namespace weft::runtime::check
