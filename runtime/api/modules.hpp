// Kernels from outside the program: those of module files, and other compilers'.
#pragma once

#include "runtime/launch/kernel.hpp"

#include <map>

namespace weft::runtime {

/// The exported kernels of a module file. Never destroyed.
struct Module {
  detail::abi::kernel& named(std::string_view name) const;

  std::vector<detail::abi::kernel*> kernels;  ///< sorted by name
};

/// Where code comes from: the file at `path`, or `bytes` if `path` is null.
struct Source {
  const char* path;
  std::string_view bytes;
};

const Module& open_module(const Source& source);

/// Loads another compiler's kernel on the device immediately, so that errors in it are reported by this call.
detail::abi::kernel& load_foreign(Device& device, const Source& source, const std::string& name,
                                  std::span<const detail::abi::type> parameters);

}  // namespace weft::runtime
