#include "compiler/legalise/bind_textures.hpp"

#include "compiler/analysis/points_to.hpp"
#include "compiler/ir/textures.hpp"

namespace weft::compiler {
namespace {

using weft::detail::abi::texture_handle;

void bind(CallInst& access, ArrayRef<std::uint32_t> slots) {
  IRBuilder<> builder(&access);
  const auto at_slot = [&](IRBuilderBase& here, std::uint32_t slot) {
    auto* const copy = cast<CallInst>(here.Insert(access.clone()));
    copy->setArgOperand(texture_operand::memory, ConstantPointerNull::get(builder.getPtrTy()));
    copy->setArgOperand(texture_operand::native, builder.getInt64(slot));
    return copy;
  };
  if (slots.size() == 1) return replace(access, at_slot(builder, slots.front()));

  Value* const arguments = &object_of(*access.getModule(), ObjectKind::arguments);
  const SmallVector<User*> lanes(access.users());
  SmallVector<Value*> found(lanes.size(), builder.getInt32(0));
  for (const std::uint32_t slot : slots) {
    Value* const is_here = is_texture_at(builder, access, arguments, slot);
    BasicBlock* const before = access.getParent();
    IRBuilder<> here(SplitBlockAndInsertIfThen(is_here, access.getIterator(), false));
    Value* const words = at_slot(here, slot);
    builder.SetInsertPoint(&access);
    for (const auto [lane, value] : zip(lanes, found)) {
      PHINode* const merge = builder.CreatePHI(value->getType(), 2);
      merge->addIncoming(here.CreateExtractElement(words, lane->getOperand(1)), here.GetInsertBlock());
      merge->addIncoming(std::exchange(value, merge), before);
    }
  }
  for (const auto [lane, value] : zip(lanes, found)) replace(*cast<Instruction>(lane), value);
  access.eraseFromParent();
}

}  // namespace

SmallVector<std::uint32_t> possible_slots(CallInst& access, const PointsTo& points_to, const KernelInfo& info) {
  SmallVector<std::uint32_t> slots;
  for (const Value* object : points_to.objects(access.getArgOperand(texture_operand::memory))) {
    if (object == nullptr || kind_of(*object) != ObjectKind::binding) continue;
    const auto [holder, offset] = source_of(*object);
    if (holder == ObjectKind::arguments && offset + sizeof(texture_handle) <= info.argument_bytes)
      slots.push_back(offset);
  }
  return slots;
}

Value* is_texture_at(IRBuilderBase& builder, const CallInst& access, Value* arguments, std::uint32_t slot) {
  Value* const native = load_field(builder, arguments, slot + offsetof(texture_handle, native), builder.getInt64Ty());
  return builder.CreateICmpEQ(native, access.getArgOperand(texture_operand::native));
}

void bind_textures(Function& entry, const Profile& profile, const KernelInfo& info, const image::Variant& variant) {
  const SmallVector<CallInst*> accesses = texture_accesses(entry);
  if (accesses.empty() || profile.has_texture_handles) return;
  expand_constant_expressions(entry);
  const PointsTo points_to(entry, variant.resources, profile.pointers);
  const auto slots =
      map_to_vector(accesses, [&](CallInst* access) { return possible_slots(*access, points_to, info); });
  for (const auto [access, possible] : zip(accesses, slots)) bind(*access, possible);
  gather_allocas(entry);
}

}  // namespace weft::compiler
