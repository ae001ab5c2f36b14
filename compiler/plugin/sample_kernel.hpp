// Tells the runtime which devices a translation unit has code for, so that the default device can be one of them.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// A file's kernels all have the same targets, so the one that asks least of a device stands for them.
class SampleKernel {
 public:
  void consider(const image::Kernel& kernel, GlobalVariable& image);
  /// Adds a constructor that gives the runtime its image, and a destructor that takes it back.
  void announce() const;

 private:
  /// Refusals, features and bytes.
  using Demands = std::array<std::uint64_t, 3>;

  GlobalVariable* image_ = nullptr;
  Demands demands_ = {};
};

}  // namespace weft::compiler
