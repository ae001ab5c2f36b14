// The parts of LLVM that most of the compiler uses. This is the precompiled header.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace weft::compiler {

using namespace llvm;

/// The function's instructions of one class, listed first so that the caller may change them.
template <class T> SmallVector<T*> all(Function& function) {
  SmallVector<T*> found;
  for (Instruction& instruction : instructions(function))
    if (auto* match = dyn_cast<T>(&instruction)) found.push_back(match);
  return found;
}

/// Erases an instruction. `value` takes its place, and may be null if nothing uses it.
inline void replace(Instruction& instruction, Value* value) {
  if (value != nullptr && !instruction.getType()->isVoidTy()) instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

/// Moves allocas to the start, where they count as static again after the entry block was split.
inline void gather_allocas(Function& function) {
  const SmallVector<AllocaInst*> variables = all<AllocaInst>(function);
  for (AllocaInst* variable : reverse(variables)) variable->moveBefore(function.front(), function.front().begin());
}

/// The function that a call names, whatever type it calls it with.
inline Function* callee_of(const CallBase& call) { return dyn_cast<Function>(call.getCalledOperand()); }

inline StringRef callee_name(const CallBase& call) {
  const Function* callee = callee_of(call);
  return callee == nullptr ? "" : GlobalValue::dropLLVMManglingEscape(callee->getName());
}

inline std::uint64_t constant_argument(const CallBase& call, unsigned index) {
  return cast<ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

inline std::optional<StringRef> constant_string(const Value* pointer) {
  StringRef text;
  if (!pointer->getType()->isPointerTy() || !getConstantStringInfo(pointer, text)) return std::nullopt;
  return text;
}

}  // namespace weft::compiler
