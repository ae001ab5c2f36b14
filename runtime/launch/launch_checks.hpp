// Validates launches, once for all back ends.
#pragma once

#include "runtime/launch/kernel.hpp"

namespace weft::runtime {

/// Returns whether the grid has no threads. Throws if the group size is 0.
bool is_empty(const detail::abi::launch_shape& shape);

/// Throws if a pointer that the variant dereferences is not in one of the device's buffers, or if its span or view does
/// not fit that buffer. Checks nothing if `arguments` is null.
void check_pointers(const image::Kernel& kernel, const image::Variant& variant, Device& device,
                    const std::byte* arguments);

/// Chooses the grid of a non-empty launch, and throws if the launch is invalid. The queue fills in the context's
/// `failure`, `output` and `launch`.
backend::Launch checked_launch(const LoadedKernel& loaded, Device& device, const detail::abi::launch_shape& shape,
                               const void* arguments);

occupancy occupancy_of(const LoadedKernel& loaded, Device& device, detail::abi::launch_shape shape);

/// Returns whether a launch's buffers are as far apart and as aligned as a conditional variant needs.
bool buffers_suit(const image::Variant& variant, Device& device, const void* arguments);

}  // namespace weft::runtime
