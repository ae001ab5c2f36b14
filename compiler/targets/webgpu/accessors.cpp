#include "compiler/targets/webgpu/accessors.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/native_calls.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/legalise/memory.hpp"

namespace weft::compiler {
namespace {

using Access = image::WebGpuProgram::Access;
using Slot = image::WebGpuProgram::Slot;

std::optional<Slot> slot_for(const Value* object) {
  if (object == nullptr) return Slot{Slot::Kind::any};
  if (kind_of(*object) == ObjectKind::constants) return Slot{Slot::Kind::constants};
  if (kind_of(*object) != ObjectKind::binding) return std::nullopt;
  const BindingSource source = source_of(*object);
  const Slot::Kind kind = source.holder == ObjectKind::arguments                     ? Slot::Kind::argument
                          : source.offset == offsetof(image::LaunchContext, failure) ? Slot::Kind::failure
                                                                                     : Slot::Kind::output;
  return Slot{.kind = kind, .offset = source.offset, .takes_whole_range = is_chosen_by_range(*object)};
}

Access kind_of_update(const AtomicRMWInst& update) {
  switch (update.getOperation()) {
    case AtomicRMWInst::Xchg: return Access::exchange;
    case AtomicRMWInst::Add: return Access::add;
    case AtomicRMWInst::Sub: return Access::subtract;
    case AtomicRMWInst::And: return Access::bit_and;
    case AtomicRMWInst::Or: return Access::bit_or;
    case AtomicRMWInst::Xor: return Access::bit_xor;
    case AtomicRMWInst::UMin: return Access::min;
    case AtomicRMWInst::UMax: return Access::max;
    case AtomicRMWInst::Min: return Access::signed_min;
    case AtomicRMWInst::Max: return Access::signed_max;
    default: unexpected(update);
  }
}

Access kind_of_access(const Instruction& access) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&access)) return kind_of_update(*update);
  if (isa<AtomicCmpXchgInst>(access)) return Access::compare_exchange;
  const bool loads = isa<LoadInst>(access);
  if (access.isAtomic() || access.isVolatile()) return loads ? Access::atomic_load : Access::atomic_store;
  const unsigned words = accessed_type(access)->getPrimitiveSizeInBits() / 32;
  return static_cast<Access>(static_cast<unsigned>(loads ? Access::load : Access::store) + Log2_32(words));
}

void call_accessor(Instruction& access, Slot& slot, std::size_t number) {
  IRBuilder<> builder(&access);
  Type *const type = accessed_type(access), *const words = type->getWithNewType(builder.getInt32Ty());
  Value* const offset = location_of(access).offset;
  SmallVector<Value*> arguments;
  if (slot.kind == Slot::Kind::any)
    arguments.push_back(builder.CreateTrunc(builder.CreateLShr(offset, 32), builder.getInt32Ty()));
  arguments.push_back(builder.CreateTrunc(offset, builder.getInt32Ty()));
  for (Value* operand : access.operands())
    if (!operand->getType()->isPointerTy()) arguments.push_back(builder.CreateBitCast(operand, words));

  const Access kind = kind_of_access(access);
  slot.accesses |= 1U << static_cast<unsigned>(kind);
  const bool stores = isa<StoreInst>(access);
  Value* const result = call_native_in_order(builder, image::accessor_name(kind, number),
                                             stores ? builder.getVoidTy() : words, arguments, kind <= Access::load4);
  if (isa<AtomicCmpXchgInst>(access) && !access.use_empty()) replace(*access.user_back(), result);
  replace(access, access.use_empty() ? nullptr : builder.CreateBitCast(result, type));
}

void split_ballot(CallInst& ballot) {
  IRBuilder<> builder(&ballot);
  Value* const words =
      call_native_in_order(builder, "ballot", FixedVectorType::get(builder.getInt32Ty(), 2), ballot.getArgOperand(0));
  const auto half = [&](unsigned index) {
    return builder.CreateZExt(builder.CreateExtractElement(words, builder.getInt32(index)), ballot.getType());
  };
  Value* const low = half(0);
  replace(ballot, builder.CreateOr(builder.CreateShl(half(1), 32), low));
}

}  // namespace

void call_accessors(Module& module, image::WebGpuProgram& program) {
  DenseMap<const Value*, std::size_t> numbers;
  for (Function* function : definitions_of(module)) {
    for (Instruction* access : filter_to_vector(all<Instruction>(*function),
                                                [](Instruction* each) { return address_of(*each) != nullptr; })) {
      const Value* const object = location_of(*access).object;
      if (const std::optional<Slot> slot = slot_for(object)) {
        const auto [entry, is_new] = numbers.try_emplace(object, program.slots.size());
        if (is_new) program.slots.push_back(*slot);
        call_accessor(*access, program.slots[entry->second], entry->second);
      }
    }
  }
  Function& entry = entry_of(module);
  program.has_subgroup_operations = any_of(instructions(entry), [](const Instruction& each) {
    return builtin_of(each) == Builtin::shuffle || builtin_of(each) == Builtin::ballot;
  });
  for (CallInst* ballot : calls_of(entry, Builtin::ballot)) split_ballot(*ballot);
}

void emulate_signed_extremes(Function& entry) {
  for (AtomicRMWInst* update : all<AtomicRMWInst>(entry))
    if (is_contained({AtomicRMWInst::Min, AtomicRMWInst::Max}, update->getOperation()) &&
        !slot_for(location_of(*update).object))
      emulate_atomic(*update, 4);
}

}  // namespace weft::compiler
