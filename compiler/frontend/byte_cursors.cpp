#include "compiler/frontend/byte_cursors.hpp"

namespace weft::compiler {
namespace {

/// Returns the local variable whose value the address is computed from, if there is one.
const Value* variable_behind(const Value* address) {
  const auto* const load = dyn_cast<LoadInst>(getUnderlyingObject(address));
  return load != nullptr ? dyn_cast<AllocaInst>(load->getPointerOperand()) : nullptr;
}

SmallPtrSet<const Value*, 8> find_cursors(Function& function) {
  SetVector<const Value*> cursors;
  DenseMap<const Value*, SmallVector<const Value*, 2>> copies;
  for (const StoreInst* store : all<StoreInst>(function)) {
    const Value *const value = store->getValueOperand(), *const variable = store->getPointerOperand();
    const Value* const source = value->getType()->isPointerTy() ? variable_behind(value) : nullptr;
    if (source == nullptr || !isa<AllocaInst>(variable)) continue;
    copies[source].push_back(variable);
    std::int64_t step = 0;
    GetPointerBaseWithConstantOffset(value, step, function.getDataLayout());
    if (source == variable && step % 2 != 0) cursors.insert(variable);
  }
  for (std::size_t next = 0; next < cursors.size(); ++next) cursors.insert_range(copies.lookup(cursors[next]));
  return {cursors.begin(), cursors.end()};
}

}  // namespace

void unalign_byte_cursors(Function& function) {
  const SmallPtrSet<const Value*, 8> cursors = find_cursors(function);
  if (cursors.empty()) return;
  const auto is_cursor = [&](const Value* address) { return cursors.contains(variable_behind(address)); };
  for (Instruction& instruction : instructions(function)) {
    if (const Value* address = getLoadStorePointerOperand(&instruction);
        address != nullptr && !instruction.isAtomic() && is_cursor(address))
      setLoadStoreAlignment(&instruction, Align(1));
    if (auto* block = dyn_cast<MemIntrinsic>(&instruction); block != nullptr && is_cursor(block->getRawDest()))
      block->setDestAlignment(Align(1));
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction); copy != nullptr && is_cursor(copy->getRawSource()))
      copy->setSourceAlignment(Align(1));
  }
}

}  // namespace weft::compiler
