// Everything that can be wrong with a launch, checked once for all back ends.
#pragma once

#include "runtime/launch/kernel.hpp"

namespace weft::runtime {

/// Whether there is nothing to run. Throws if the group size is 0.
bool is_empty(const detail::abi::launch_shape& shape);

/// Throws if a pointer that the variant would follow is not into one of the device's buffers, or if its span or view
/// does not fit there. Null `arguments` pass.
void check_pointers(const image::Kernel& kernel, const image::Variant& variant, Device& device,
                    const std::byte* arguments);

/// Settles the grid of a launch that is not empty, and throws if the launch is not valid.
/// Leaves the context's `failure`, `output` and `launch` to the queue.
backend::Launch checked_launch(const LoadedKernel& loaded, Device& device, const detail::abi::launch_shape& shape,
                               const void* arguments);

occupancy occupancy_of(const LoadedKernel& loaded, Device& device, detail::abi::launch_shape shape);

}  // namespace weft::runtime
