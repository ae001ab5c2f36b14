// Compiles the kernels that a host module launches, at compile time and at the link step alike.
#pragma once

#include "compiler/driver/kernel_compiler.hpp"
#include "compiler/link/program/saved_file.hpp"

namespace weft::compiler {

/// The function that a launch calls to get its kernel. Its first argument is the kernel's entry.
inline constexpr StringLiteral kernel_builtin = "_ZN4weft6detail7builtin6kernelEPFvPKvEmmPKcS3_m";

inline Function& entry_of_launch(const CallBase& launch) { return *cast<Function>(launch.getArgOperand(0)); }

/// Returns one result for each call of the builtin. Each kernel's IR is saved in `ir_folder`, unless that is empty.
std::vector<CompiledKernel> compile_launches(Module& host, ArrayRef<CallBase*> launches, const FileOptions& options,
                                             StringRef ir_folder = "");

/// Adds the kernel's image to the host module, under a name that is a hash of it.
GlobalVariable& embed_image(Module& host, const CompiledKernel& compiled);

/// Returns the members of the kernel's `abi::kernel`.
SmallVector<Constant*> kernel_members(GlobalVariable& image, const CompiledKernel& compiled);

/// Adds a hidden variable for an `abi::kernel` whose symbol the link step knows.
GlobalVariable& define_kernel_symbol(Module& host, StringRef symbol, ArrayRef<Constant*> members,
                                     GlobalValue::LinkageTypes linkage);

}  // namespace weft::compiler
