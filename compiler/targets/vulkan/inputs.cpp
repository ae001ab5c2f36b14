#include "compiler/targets/vulkan/inputs.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/legalise/words.hpp"
#include "contract/programs/vulkan.hpp"

namespace weft::compiler {
namespace {

using image::VulkanPushConstants;

constexpr std::uint64_t arguments_start = offsetof(VulkanPushConstants, first_arguments);

Value* pushed_at(IRBuilderBase& builder, std::uint64_t offset) {
  return create_address(
      builder, {&object_of(*builder.GetInsertBlock()->getModule(), ObjectKind::context), builder.getInt32(offset)});
}

void read_pushed(Instruction& access) {
  IRBuilder<> builder(&access);
  address_of(access)->set(
      pushed_at(builder, arguments_start + cast<ConstantInt>(location_of(access).offset)->getZExtValue()));
}

void read_buffer(Instruction& access) {
  IRBuilder<> builder(&access);
  const Location location = location_of(access);
  Value* const start =
      builder.CreateLoad(builder.getInt64Ty(), pushed_at(builder, kind_of(*location.object) == ObjectKind::arguments
                                                                      ? offsetof(VulkanPushConstants, argument_buffer)
                                                                      : offsetof(VulkanPushConstants, constants)));
  address_of(access)->set(create_address(
      builder, {nullptr, builder.CreateAdd(start, builder.CreateZExt(location.offset, start->getType()))}));
  access.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(access.getContext(), {}));
}

/// Returns how many bytes of push constants a device needs to hold what the access reads.
std::uint64_t bytes_to_push(const Instruction& access) {
  const Location location = location_of(access);
  const auto* const known = dyn_cast<ConstantInt>(location.offset);
  if (kind_of(*location.object) != ObjectKind::arguments || known == nullptr) return UINT64_MAX;
  return arguments_start + known->getZExtValue() + accessed_type(access)->getPrimitiveSizeInBits() / 8;
}

void read_either_at_start(Function& entry, ArrayRef<Instruction*> loads) {
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Instruction *if_large = nullptr, *if_small = nullptr;
  SplitBlockAndInsertIfThenElse(emit(builder, Builtin::has_large_push_constants), builder.GetInsertPoint(), &if_large,
                                &if_small);
  DenseMap<std::pair<Value*, Type*>, PHINode*> values;
  for (Instruction* load : loads) {
    const Location location = location_of(*load);
    PHINode*& value = values[{location.offset, load->getType()}];
    if (value == nullptr) {
      value = PHINode::Create(load->getType(), 2, "", if_large->getSuccessor(0)->begin());
      for (Instruction* end : {if_large, if_small}) {
        builder.SetInsertPoint(end);
        LoadInst* const copy =
            builder.CreateAlignedLoad(load->getType(), create_address(builder, location), alignment_of(*load));
        end == if_large ? read_pushed(*copy) : read_buffer(*copy);
        value->addIncoming(copy, end->getParent());
      }
    }
    replace(*load, value);
  }
}

}  // namespace

void place_inputs(Module& module, VulkanInputs& inputs) {
  Function& entry = entry_of(module);
  SmallVector<Instruction*> sometimes_pushed;
  for (Instruction* access : object_accesses(module)) {
    const ObjectKind kind = kind_of(*location_of(*access).object);
    if (kind != ObjectKind::arguments && kind != ObjectKind::constants) continue;
    const std::uint64_t bytes = bytes_to_push(*access);
    if (bytes <= image::small_push_constant_bytes) {
      read_pushed(*access);
    } else if (bytes <= sizeof(VulkanPushConstants) && access->getFunction() == &entry) {
      sometimes_pushed.push_back(access);
    } else {
      inputs.reads_argument_buffer |= kind == ObjectKind::arguments;
      read_buffer(*access);
    }
  }
  if (sometimes_pushed.empty()) return;
  inputs = {true, true, !inputs.reads_argument_buffer};
  read_either_at_start(entry, sometimes_pushed);
}

}  // namespace weft::compiler
