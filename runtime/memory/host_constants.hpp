// Each device's copy of the host's const variables, which all kernels and queues share.
#pragma once

#include "contract/host_object.hpp"
#include "runtime/core/device.hpp"
#include "runtime/os/loaded_images.hpp"

#include <span>

namespace weft::runtime {

inline std::span<const std::byte> bytes_of(const image::HostObject& object) {
  return {static_cast<const std::byte*>(object.address), object.bytes};
}

/// Returns the address of the variable's copy, which the first call makes. Returns 0 if the variable may still change,
/// because it is not const or because its initialiser has not run.
Address constant_copy_on(Device& device, image::HostObject& object);

/// Returns where a pointer into the segment leads in the device's copy of all of it, which the first call makes. That
/// serves for constants whose extent nobody knows, such as another library's. Returns 0 if the segment is too large.
Address in_segment_copy_on(Device& device, const ReadOnlySegment& segment, Address pointer);

}  // namespace weft::runtime
