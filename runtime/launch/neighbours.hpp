// Finds the host variables whose copies on a device must stay side by side.
//
// The end of one variable may have the same address as the start of the next. A pointer with that value may be meant
// for either, so the two share one copy, in which it is right for both.
#pragma once

#include "contract/host_object.hpp"
#include "runtime/memory/address.hpp"

#include <span>
#include <vector>

namespace weft::runtime {

/// The variables that one variable's pointers may point into.
class PointerTargets {
 public:
  explicit PointerTargets(const image::HostObject& holder);

  /// Returns the variable that the pointer is in, or else the one at whose end it is, or null.
  image::HostObject* at(Address pointer) const;
  /// Returns the variable that ends at the pointer, if another one starts there.
  image::HostObject* before(Address pointer) const;

 private:
  std::vector<image::HostObject*> sorted_;
};

/// Variables with no gap between them.
struct Neighbours {
  Address start = 0, end = 0;
  std::vector<image::HostObject*> members;
};

/// Returns the neighbours that the holders' pointers lie between, in order of address.
std::vector<Neighbours> find_neighbours(std::span<image::HostObject* const> holders);

/// Returns the pointer at this offset in a variable.
Address pointer_in(const image::HostObject& holder, std::uint64_t offset);

}  // namespace weft::runtime
