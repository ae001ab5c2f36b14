// Tells the runtime which devices a translation unit has code for, so that the default device can be one of them.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Picks one kernel to represent a file. Its kernels all have the same targets, so the one with the fewest requirements
/// stands for them all.
class SampleKernel {
 public:
  void consider(const image::Kernel& kernel, GlobalVariable& image);
  /// Adds a global constructor that registers the chosen image with the runtime, and a destructor that unregisters it.
  void announce() const;

 private:
  /// A kernel's number of refusals, its number of required features and its size, compared in that order.
  using Demands = std::array<std::uint64_t, 3>;

  GlobalVariable* image_ = nullptr;
  Demands demands_ = {};
};

}  // namespace weft::compiler
