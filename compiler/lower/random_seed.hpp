// The seed from which the threads of a launch start their sequences of `rand`.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// The undefined function that the device library calls for the seed.
inline constexpr StringLiteral random_seed_name = "weft.random_seed";

/// Makes the seed an implicit argument, if the simplified kernel asks for it.
void bind_random_seed(Function& entry, KernelInfo& info);

/// Loads the seed in any function, which gets the address of the argument block from `arguments`. The seed is 0 if the
/// kernel does not receive one.
void load_random_seed(Module& module, const KernelInfo& info, function_ref<Value*(IRBuilderBase&)> arguments);

}  // namespace weft::compiler
