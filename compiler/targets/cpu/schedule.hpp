// Orders arithmetic whose results cannot all stay in registers.
#pragma once

#include "compiler/targets/cpu/instruction_set.hpp"

#include <llvm/IR/LegacyPassManager.h>

namespace weft::compiler {

/// Where a region of code has more vector results than there are registers, computes them in batches that share
/// operands and fill half the registers. Each result is then loaded and stored once. Returns whether there was such a
/// region.
///
///   before:  a += x0 * u0;  b += x0 * v0;  c += y0 * u0;  a += x1 * u1;  b += x1 * v1;  c += y1 * u1;
///   after:   a += x0 * u0;  b += x0 * v0;  a += x1 * u1;  b += x1 * v1;  c += y0 * u0;  c += y1 * u1;
bool batch_results(Function& function, const InstructionSet& instructions);

/// A code generation pipeline without LLVM's machine scheduler, which would reorder each batch into serial dependency
/// chains.
class PassesKeepingOrder final : public legacy::PassManager {
 public:
  void add(Pass* pass) override;
};

}  // namespace weft::compiler
