// Calls of the `check` device's runtime, and the tables that they refer to.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/programs/check.hpp"

namespace weft::compiler {

/// Calls one of the runtime hooks that contract/programs/check.hpp lists. `result` is null for void.
CallInst* call_hook(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> arguments, Type* result = nullptr);

/// The address of the `CheckThread`.
inline Value* running_thread(IRBuilderBase& builder) { return call_hook(builder, "thread", {}, builder.getPtrTy()); }

class Hooks {
 public:
  Hooks(Module& module, image::CheckProgram& program)
      : program(program), word_(Type::getInt32Ty(module.getContext())) {}

  /// Returns the index of a new site at the instruction's line.
  ConstantInt* site(const Instruction& instruction, image::CheckSite site = {});
  /// Returns the index of a new site that also records the scope and order of an atomic access or a fence.
  ConstantInt* atomic_site(const Instruction& instruction, image::CheckSite site = {});
  std::uint32_t text(const std::string& text);
  /// Returns "file:line" if the instruction has a location in the user's code.
  std::optional<std::string> users_position(const Instruction& instruction) const;

  image::CheckProgram& program;

 private:
  IntegerType* word_;
  StringMap<std::uint32_t> indices_;
};

}  // namespace weft::compiler
