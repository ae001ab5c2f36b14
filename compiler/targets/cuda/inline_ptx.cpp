#include "compiler/targets/cuda/inline_ptx.hpp"

#include "compiler/ir/builtins.hpp"

#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

/// An opcode is an instruction's name and then its modifiers, between dots: `cp.async.bulk.tensor.2d`.
void classify(StringRef opcode, InlinePtx& ptx) {
  const SmallVector<StringRef> parts(split(opcode, '.'));
  const StringRef name = parts.front();
  const auto has = [&](StringRef part) { return is_contained(parts, part); };
  ptx.needs_exact_chip |= name == "wgmma" || name == "setmaxnreg";
  ptx.reads_tensor_maps |= any_of(parts, [](StringRef part) { return part.starts_with("tensor"); });
  ptx.has_collectives |= has("sync");
  ptx.reads_grid_position |= name == "ctaid" || name == "nctaid";
  ptx.has_own_barriers |= name == "wgmma" || has("mbarrier") || (name == "barrier" && (has("cluster") || has("cta")));
}

}  // namespace

void classify_inline_ptx(Function& entry, InlinePtx& ptx) {
  for (const CallInst* call : all<CallInst>(entry)) {
    if (!assembly_target(*call)) continue;
    ptx.is_present = true;
    SmallVector<StringRef> words;
    SplitString(cast<InlineAsm>(call->getCalledOperand())->getAsmString(), words, " \t\r\n;,{}[]$%");
    for (const StringRef word : words) classify(word, ptx);
  }
}

}  // namespace weft::compiler
