// Kernels from outside the program: those of module files, and other compilers'.
#pragma once

#include "runtime/launch/kernel.hpp"

#include <map>

namespace weft::runtime {

/// Never destroyed.
struct Module {
  detail::abi::kernel& named(std::string_view name) const;

  std::vector<detail::abi::kernel*> kernels;  ///< by name
};

/// A file, or else bytes.
struct Source {
  const char* path;
  std::string_view bytes;
};

const Module& open_module(const Source& source);

/// Loads it on the device, so that its mistakes show at once.
detail::abi::kernel& load_foreign(Device& device, const Source& source, const std::string& name,
                                  std::span<const detail::abi::type> parameters);

}  // namespace weft::runtime
