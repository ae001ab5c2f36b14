#include "compiler/targets/cuda/workarounds/control_flow.hpp"

#include "compiler/optimise/nan_signs.hpp"
#include "compiler/targets/common/workarounds.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace weft::compiler {
namespace {

/// The largest header that the back end may duplicate. Its limit is two machine instructions, each of which may stand
/// for several IR instructions.
constexpr std::ptrdiff_t max_copied_header_size = 6;

/// Adds empty convergent assembly to a header that might be duplicated, since LLVM never duplicates convergent code.
void forbid_copying_header(const Loop& loop) {
  BasicBlock& header = *loop.getHeader();
  const auto is_further_in = [&](const BasicBlock* next) { return next != &header && loop.contains(next); };
  if (count_if(successors(&header), is_further_in) < 2 ||
      std::distance(header.getFirstNonPHIIt(), header.end()) > max_copied_header_size)
    return;
  IRBuilder<> builder(header.getTerminator());
  builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false), "", "", true))->setConvergent();
}

/// Returns a zero that seems to vary by lane. No group has 16 MiB of shared memory, but ptxas does not know that.
Value* varying_zero(IRBuilderBase& builder) {
  const auto read = [&](Intrinsic::ID which) { return builder.CreateIntrinsic(builder.getInt32Ty(), which, {}); };
  Value* const zero = builder.CreateLShr(read(Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size), 24);
  return builder.CreateAnd(zero, read(Intrinsic::nvvm_read_ptx_sreg_laneid));
}

Value* opaque_mask(IRBuilderBase& builder, const APInt& bits) {
  Value* const mask = builder.getInt(bits);
  const unsigned width = bits.getBitWidth();
  const StringRef constraints = width == 16 ? "=h,h" : width == 32 ? "=r,r" : "=l,l";
  CallInst* const copy = builder.CreateCall(InlineAsm::get(FunctionType::get(mask->getType(), {mask->getType()}, false),
                                                           "mov.b" + utostr(width) + " $0, $1;", constraints, false),
                                            {mask});
  copy->setDoesNotAccessMemory();
  return copy;
}

}  // namespace

void keep_reducible(Function& function) {
  if (function.isDeclaration()) return;
  const LoopInfo loops{DominatorTree(function)};
  for (const Loop* loop : loops.getLoopsInPreorder()) forbid_copying_header(*loop);
}

void vary_cuda_loop_exits(Function& function) { vary_skipped_exits(function, varying_zero); }

void keep_nan_signs_in_ptx(Function& function) { keep_nan_signs_with(function, opaque_mask); }

}  // namespace weft::compiler
