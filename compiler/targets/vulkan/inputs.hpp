// Where a shader finds its arguments and constant tables.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// The members of `image::VulkanProgram` that have these names.
struct VulkanInputs {
  bool reads_argument_buffer = false, takes_large_push_constants = false, fits_large_push_constants = false;

  void fields(auto& visit) {
    visit("reads_argument_buffer", reads_argument_buffer);
    visit("takes_large_push_constants", takes_large_push_constants);
    visit("fits_large_push_constants", fits_large_push_constants);
  }
};

/// Moves reads of the arguments and constants to where `VulkanPushConstants` says that they are. The `context` object
/// then stands for all the push constants. Arguments that only some devices can push are read at the kernel's start,
/// behind a branch that the driver folds.
void place_inputs(Module& module, VulkanInputs& inputs);

}  // namespace weft::compiler
