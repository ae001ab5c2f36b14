// Prepares a kernel for the runtime to give NVIDIA's driver some of a launch's integers as constants.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// Lists the kernel's integer arguments and the sizes of its grid in `Variant::foldables`, if one of them is a divisor
/// or steers a loop. It lists none where constants could change a result, as they do when the driver folds an
/// approximate instruction or chooses which products of assembly to fuse.
void find_foldables(Function& entry, const KernelInfo& info, image::Variant& variant);

/// Passes each foldable through a move that the runtime can find in the PTX.
///
///   before:  %n = load i32, ptr (%arguments + 8)
///   after:   %n = load i32, ptr (%arguments + 8);  asm "mov.b32 $0, /*foldable 0*/ $1;"(%n)
void mark_foldables(Function& entry, const image::Variant& variant);

/// Forbids the driver to fuse the products that LLVM has left apart. Which of them it fuses depends on how far it
/// unrolls, so a kernel's results would otherwise change once its foldables are constants.
std::string with_rounded_products(std::string ptx);

}  // namespace weft::compiler
