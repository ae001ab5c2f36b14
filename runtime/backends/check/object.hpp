// A stretch of memory that a pointer may range over.
#pragma once

#include "runtime/backends/check/history.hpp"
#include "runtime/memory/address.hpp"

namespace weft::runtime::check {

struct Object {
  enum class Kind : std::uint8_t { variable, constant, shared, buffer, destroyed_buffer };

  Address start = 0;
  std::uint64_t bytes = 0;
  Kind kind = Kind::variable;
  const char* name = "";
  // Only for memory that threads share.
  std::uint8_t* written = nullptr;
  History* history = nullptr;
  bool is_hosts_too = false;  ///< the host may write it at any time

  /// One past the end counts, and so does `slack` beyond that.
  bool reaches(Address address, std::uint64_t slack = 0) const { return address - start <= bytes + slack; }
};

/// What atomic writes have published at each address, for those who acquire there.
using Publications = std::unordered_map<Address, Knowledge>;

}  // namespace weft::runtime::check
