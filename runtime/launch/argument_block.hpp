// The bytes that a kernel receives.
#pragma once

#include "runtime/core/queue.hpp"
#include "runtime/launch/host_copies.hpp"
#include "runtime/launch/host_variables.hpp"
#include "runtime/launch/kernel.hpp"

#include <array>
#include <optional>
#include <vector>

namespace weft::runtime {

/// A launch's arguments, followed by what the runtime adds: variables' addresses and the kernel's implicit arguments.
/// It must live until the launch has been submitted to the queue.
class ArgumentBlock {
 public:
  ArgumentBlock(detail::abi::kernel& code, Queue& queue, const void* given)
      : data_(static_cast<const std::byte*>(given)) {
    const image::Kernel& kernel = decoded_kernel(code);
    if (kernel.variable_count != 0 || !kernel.implicit_arguments.empty() || kernel.host_access.is_enabled)
      extend(kernel, code, queue);
  }
  ArgumentBlock(const ArgumentBlock&) = delete;
  ArgumentBlock& operator=(const ArgumentBlock&) = delete;

  const std::byte* data() const { return data_; }
  /// Empty unless the kernel has `image::HostAccess`.
  std::optional<HostCopies>& host_copies() { return host_copies_; }

 private:
  void extend(const image::Kernel& kernel, const detail::abi::kernel& code, Queue& queue);

  const std::byte* data_;
  alignas(std::max_align_t) std::array<std::byte, 512> small_;  ///< saves most launches an allocation
  std::vector<std::byte> large_;
  std::optional<HostVariables> host_variables_;
  std::optional<HostCopies> host_copies_;
};

}  // namespace weft::runtime
