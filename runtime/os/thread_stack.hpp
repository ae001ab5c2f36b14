// The calling thread's stack.
#pragma once

#include "runtime/memory/address.hpp"

namespace weft::runtime::os {

struct StackRange {
  Address start = 0, end = 0;

  bool contains(Address address) const { return start <= address && address < end; }
};

/// Returns the part of the thread's stack that the caller and its callers use. It is empty if the caller runs on some
/// other stack, such as a fiber's.
StackRange live_stack();

}  // namespace weft::runtime::os
