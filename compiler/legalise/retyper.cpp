#include "compiler/legalise/retyper.hpp"

#include "compiler/ir/kernel_module.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace weft::compiler {

void Retyper::run(Function& function) {
  removeUnreachableBlocks(function);
  SmallVector<Instruction*> affected;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
    for (Instruction& instruction : *block)
      if (changes(instruction.getType()) ||
          any_of(instruction.operands(), [&](const Use& use) { return changes(use->getType()); }))
        affected.push_back(&instruction);

  SmallVector<Instruction*> replaced;
  for (Instruction* instruction : affected) {
    const Parts result = rebuild(*instruction);
    if (result == kept) continue;
    replaced.push_back(instruction);
    if (changes(instruction->getType())) {
      parts_[instruction] = result;
    } else if (!instruction->getType()->isVoidTy()) {
      instruction->replaceAllUsesWith(result.front());
    }
  }
  // Phis get their incoming values last, since a back edge's value is rebuilt after its phi.
  for (PHINode* merge : map_range(make_filter_range(replaced, IsaPred<PHINode>), CastTo<PHINode>)) {
    const Parts merges = parts(merge);
    for (const auto [value, from] : zip(merge->incoming_values(), merge->blocks()))
      for (const auto [piece, incoming] : zip(merges, parts(value))) cast<PHINode>(piece)->addIncoming(incoming, from);
  }
  for (Instruction* instruction : replaced) instruction->dropAllReferences();
  for (Instruction* instruction : replaced) instruction->eraseFromParent();
  parts_.clear();
}

Retyper::Parts Retyper::parts(Value* value) {
  const SmallVector<Type*, 2> types = part_types(value->getType());
  if (types.empty()) return {value};
  if (isa<UndefValue>(value))
    return map_to_vector<2>(types, [](Type* type) -> Value* { return UndefValue::get(type); });
  if (auto* constant = dyn_cast<Constant>(value)) return split_constant(*constant);
  const auto found = parts_.find(value);
  if (found == parts_.end()) unexpected(*value);
  return found->second;
}

Retyper::Parts Retyper::rebuild(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  Parts result;
  if (isa<PHINode>(instruction)) {
    for (Type* type : part_types(instruction.getType())) result.push_back(builder.CreatePHI(type, 2));
  } else if (auto* choice = dyn_cast<SelectInst>(&instruction)) {
    for (const auto [yes, no] : zip(parts(choice->getTrueValue()), parts(choice->getFalseValue())))
      result.push_back(builder.CreateSelect(choice->getCondition(), yes, no));
  } else if (isa<FreezeInst>(instruction)) {
    for (Value* piece : parts(instruction.getOperand(0))) result.push_back(builder.CreateFreeze(piece));
  } else {
    result = rewrite(builder, instruction);
  }
  return result;
}

}  // namespace weft::compiler
