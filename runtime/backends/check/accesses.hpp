// Checks a memory access before the kernel makes it. An error is thrown as a `Finding`.
#pragma once

#include "runtime/backends/check/thread.hpp"

#include <optional>

namespace weft::runtime::check {

struct Access {
  std::uint32_t site;
  Address origin;  ///< the pointer that `address` was computed from
  Address address;
  std::uint64_t bytes;
};

void check_access(Thread& thread, const Access& access);

/// Checks a copy, which propagates the written state of each byte, since padding need never be written. `to` is empty
/// when the copy passes a parameter by value.
void check_copy(Thread& thread, const Access& from, const std::optional<Access>& to);

}  // namespace weft::runtime::check
