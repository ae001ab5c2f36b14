// A CUDA file's `__device__`, `__constant__` and `__shared__` variables, which a kernel uses as it does Weft's own.
#pragma once

#include "compiler/llvm.hpp"

#include <weft/contract/operands.hpp>

namespace weft::compiler {

/// Marks a variable of the host as standing for `bytes` in a space. Shared memory of no bytes is the dynamic one.
void mark_cuda_variable(GlobalVariable& variable, space where, std::uint64_t bytes);

/// Makes an imported function reach each marked variable through the `variable` builtin.
void recognise_cuda_variables(Function& function);

}  // namespace weft::compiler
