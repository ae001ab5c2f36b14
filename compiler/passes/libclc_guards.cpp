#include "compiler/passes/libclc_guards.hpp"

namespace weft::compiler {
namespace {

/// How many bytes from this address on are read.
std::uint64_t reach_of(const Value& address, const DataLayout& layout) {
  std::uint64_t reach = 0;
  for (const User* user : address.users()) {
    if (isa<LoadInst>(user)) {
      reach = std::max(reach, layout.getTypeStoreSize(user->getType()).getFixedValue());
    } else if (const auto* step = dyn_cast<GetElementPtrInst>(user)) {
      APInt offset(layout.getIndexTypeSizeInBits(step->getType()), 0);
      if (step->accumulateConstantOffset(layout, offset))
        reach = std::max(reach, offset.getZExtValue() + reach_of(*step, layout));
    }
  }
  return reach;
}

void clamp_index(GetElementPtrInst& address) {
  const auto* table = dyn_cast<GlobalVariable>(address.getPointerOperand());
  if (table == nullptr || address.hasAllConstantIndices()) return;
  const DataLayout& layout = address.getDataLayout();
  Use& index = *std::prev(address.idx_end());
  const std::uint64_t stride = layout.getTypeAllocSize(address.getResultElementType());
  const std::uint64_t last =
      (layout.getTypeAllocSize(table->getValueType()) - std::max(stride, reach_of(address, layout))) / stride;
  IRBuilder<> builder(&address);
  // Every table is short, and 32 bits are cheaper on a GPU.
  Value* const narrow = builder.CreateFreeze(builder.CreateZExtOrTrunc(index, builder.getInt32Ty()));
  index = builder.CreateZExt(builder.CreateBinaryIntrinsic(Intrinsic::umin, narrow, builder.getInt32(last)),
                             builder.getInt64Ty());
}

void freeze_result(Instruction& instruction) {
  Value* const frozen = IRBuilder<>(instruction.getNextNode()).CreateFreeze(&instruction);
  instruction.replaceUsesWithIf(frozen, [&](const Use& use) { return use.getUser() != frozen; });
}

}  // namespace

void guard_libclc_function(Function& function) {
  for (Instruction* instruction : all<Instruction>(function)) {
    if (isa<FPToSIInst, FPToUIInst>(instruction)) {
      freeze_result(*instruction);
    } else if (auto* address = dyn_cast<GetElementPtrInst>(instruction)) {
      clamp_index(*address);
    }
  }
}

}  // namespace weft::compiler
