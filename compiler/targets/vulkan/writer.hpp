// Writes the structured form as a SPIR-V module.
#pragma once

#include "compiler/passes/optimiser.hpp"
#include "compiler/targets/vulkan/words.hpp"

namespace weft::compiler {

/// Expects a module that `finish_structured` has been through. Phis become variables, which every
/// driver promotes again.
std::string write_spirv(Module& module, const WordLayouts& layouts, Optimiser& optimiser);

}  // namespace weft::compiler
