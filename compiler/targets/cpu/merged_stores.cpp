#include "compiler/targets/cpu/merged_stores.hpp"

namespace weft::compiler {
namespace {

constexpr unsigned max_depth = 4;

bool is_same(const Value* first, const Value* second, unsigned depth = 0) {
  if (first == second) return true;
  const auto *const a = dyn_cast<Instruction>(first), *const b = dyn_cast<Instruction>(second);
  if (a == nullptr || b == nullptr || depth == max_depth || !isa<GetElementPtrInst, CastInst>(a)) return false;
  return a->isSameOperationAs(b) && all_of(zip(a->operand_values(), b->operand_values()), [&](const auto& pair) {
           return is_same(std::get<0>(pair), std::get<1>(pair), depth + 1);
         });
}

/// Rebuilds one copy of several equivalent address computations, at the builder's insertion point.
Value* common_form(IRBuilderBase& builder, ArrayRef<Value*> values) {
  if (all_equal(values)) return values.front();
  Instruction* const copy = cast<Instruction>(values.front())->clone();
  for (Use& operand : copy->operands())
    operand = common_form(builder, map_to_vector(values, [&](Value* each) {
                            return cast<User>(each)->getOperand(operand.getOperandNo());
                          }));
  for (const Value* each : values) copy->andIRFlags(each);
  return builder.Insert(copy);
}

void merge_into(BasicBlock& block) {
  SmallVector<StoreInst*> stores;
  for (BasicBlock* from : predecessors(&block)) {
    auto* const store = dyn_cast_or_null<StoreInst>(from->getTerminator()->getPrevNode());
    if (store == nullptr || !store->isSimple() || from->getSingleSuccessor() == nullptr) return;
    stores.push_back(store);
    if (!store->isSameOperationAs(stores.front()) ||
        !is_same(store->getPointerOperand(), stores.front()->getPointerOperand()))
      return;
  }
  if (stores.size() < 2) return;

  PHINode* const value = PHINode::Create(getLoadStoreType(stores.front()), stores.size(), "", block.begin());
  for (StoreInst* store : stores) value->addIncoming(store->getValueOperand(), store->getParent());
  IRBuilder<> builder(&block, block.getFirstInsertionPt());
  builder.SetCurrentDebugLocation(stores.front()->getDebugLoc());
  const auto addresses = map_to_vector(stores, [](StoreInst* store) { return store->getPointerOperand(); });
  builder.CreateAlignedStore(value, common_form(builder, addresses), stores.front()->getAlign());
  for (StoreInst* store : stores) store->eraseFromParent();
}

}  // namespace

void merge_stores(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
    const auto is_in_same_loop = [&](const BasicBlock* from) { return loops[from] == loops[block]; };
    if (!loops.isLoopHeader(block) && all_of(predecessors(block), is_in_same_loop)) merge_into(*block);
  }
}

}  // namespace weft::compiler
