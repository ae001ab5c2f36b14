// Checks an access before the kernel makes it. Both functions throw a `Finding`.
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

/// Padding need never be written, so a copy passes on which bytes were. There is no `to` for a parameter.
void check_copy(Thread& thread, const Access& from, const std::optional<Access>& to);

}  // namespace weft::runtime::check
