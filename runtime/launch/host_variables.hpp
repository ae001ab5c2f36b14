// Brings the host's variables that a kernel reads to its device.
#pragma once

#include "contract/host_object.hpp"
#include "runtime/core/queue.hpp"
#include "runtime/launch/neighbours.hpp"
#include "runtime/memory/snapshots.hpp"

#include <map>
#include <optional>
#include <span>
#include <vector>

namespace weft::runtime {

/// The host's variables for one launch. It must live until the launch has been submitted.
///
/// A pointer inside a variable is kept if it points into one of the device's buffers, and is moved to the device's copy
/// if it points into another host variable or into read-only data. Any other pointer that the kernel follows makes
/// these functions throw, unless its run is speculative.
class HostVariables {
 public:
  /// `holders` are the kernel's variables that hold pointers.
  HostVariables(const image::Kernel& kernel, Queue& queue, std::span<image::HostObject* const> holders);

  void write_value(image::HostObject& object, std::byte* to);
  Address address_of_copy(image::HostObject& object);
  /// The `stray_bit`s of an object that one of the functions above has been given.
  std::uint64_t strays_of(const image::HostObject& object) { return strays_[&object]; }

 private:
  /// Returns where the first of `neighbours_[index]` is on the device.
  Address joint_copy(std::size_t index);
  void relocate_pointers(const image::HostObject& object, std::byte* value);
  bool is_plain_number(const image::HostObject& object, Address value) const;
  /// Takes a pointer into no buffer and no known variable, and returns the value that the kernel is to see.
  Address relocate_stray_pointer(const image::HostObject& object, std::uint64_t offset, const image::PointerRun& run,
                                 Address pointer);
  [[noreturn]] void refuse(const image::HostObject& object, std::uint64_t offset, const std::string& where) const;

  const image::Kernel& kernel_;
  Queue& queue_;
  const std::vector<Neighbours> neighbours_;
  std::vector<Address> joint_copies_;  ///< of `neighbours_`, or 0
  std::optional<Snapshots> snapshots_;
  std::map<const image::HostObject*, Address> copies_;
  std::map<const image::HostObject*, std::uint64_t> strays_;
  Address last_segment_ = 0;  ///< the read-only segment that a pointer last led to
};

}  // namespace weft::runtime
