#include "compiler/lower/simd/alignment.hpp"

#include <llvm/Analysis/AssumptionCache.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral note_attribute = "weft.alignment_note";
/// References to larger objects are not noted. They are many, and their elements are reached through further accessors.
constexpr std::uint64_t max_element_bytes = 8;

bool is_unaligned_vector_access(const Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) && getLoadStoreType(&instruction)->isVectorTy() &&
         getLoadStoreAlignment(&instruction) == 1;
}

Align alignment_of_result(const Function& function, Value& result) {
  const AttributeList attributes = function.getAttributes();
  if (const MaybeAlign of_reference = attributes.getRetAlignment())
    return attributes.getRetDereferenceableBytes() <= max_element_bytes ? *of_reference : Align();
  return isa<Argument>(getUnderlyingObject(&result)) ? getKnownAlignment(&result, function.getDataLayout()) : Align();
}

}  // namespace

void note_accessor_alignments(Module& module, Optimiser& optimiser) {
  if (none_of(module, [](Function& function) { return any_of(instructions(function), is_unaligned_vector_access); }))
    return;
  for (Function& function : module) {
    if (function.size() != 1 || !function.getReturnType()->isPointerTy()) continue;
    optimiser.run(function, "mem2reg");
    auto* const end = dyn_cast<ReturnInst>(function.front().getTerminator());
    const Align alignment = end == nullptr ? Align() : alignment_of_result(function, *end->getReturnValue());
    if (alignment == 1) continue;
    IRBuilder<>(end)
        .CreateAlignmentAssumption(module.getDataLayout(), end->getReturnValue(), alignment.value())
        ->addFnAttr(Attribute::get(module.getContext(), note_attribute));
  }
}

void align_vector_accesses(Function& function) {
  const auto notes = filter_to_vector(all<AssumeInst>(function),
                                      [](const AssumeInst* each) { return each->hasFnAttr(note_attribute); });
  if (notes.empty()) return;
  const DominatorTree dominators(function);
  AssumptionCache assumptions(function);
  for (Instruction& access : make_filter_range(instructions(function), is_unaligned_vector_access))
    setLoadStoreAlignment(&access, getKnownAlignment(getLoadStorePointerOperand(&access), function.getDataLayout(),
                                                     &access, &assumptions, &dominators));
  for (AssumeInst* note : notes) note->eraseFromParent();
}

}  // namespace weft::compiler
