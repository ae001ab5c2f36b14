#include "compiler/targets/vulkan/workarounds/lavapipe.hpp"

#include "contract/programs/vulkan.hpp"

namespace weft::compiler {

using Id = Assembler::Id;

Id LavapipeWorkarounds::no_constant_zero(const Value& real, function_ref<Id(const Value*)> id_of) {
  if (isa<ConstantFP>(real) && !cast<ConstantFP>(real).isZero()) return id_of(&real);
  return hidden(real, id_of);
}

Id LavapipeWorkarounds::first_factor(const CallInst& multiply_add, function_ref<Id(const Value*)> id_of) {
  const Value& factor = *multiply_add.getArgOperand(0);
  return isa<Constant>(factor) && isa<Constant>(multiply_add.getArgOperand(1)) ? hidden(factor, id_of) : id_of(&factor);
}

Id LavapipeWorkarounds::hidden(const Value& real, function_ref<Id(const Value*)> id_of) {
  const Id never = out_.compute(spv::OpULessThan, out_.shared(spv::OpTypeBool, 0),
                                {interface_.built_in(spv::BuiltInNumWorkgroups, 0),
                                 interface_.specialised(image::VulkanConstant::software_driver)});
  return out_.compute(spv::OpSelect, out_.type(real.getType()),
                      {never, id_of(ConstantFP::get(real.getType(), 3)), id_of(&real)});
}

void LavapipeWorkarounds::subgroup_barrier(Id memory) {
  const Id subgroup = out_.number(spv::ScopeSubgroup), in_lockstep = out_.fresh(), apart = out_.fresh(),
           after = out_.fresh();
  const Id is_software = out_.compute(spv::OpINotEqual, out_.shared(spv::OpTypeBool, 0),
                                      {interface_.specialised(image::VulkanConstant::software_driver), out_.number(0)});
  const auto add = [&](spv::Op op, ArrayRef<Id> operands) { out_.add(Assembler::code, op, operands); };
  add(spv::OpSelectionMerge, {after, spv::SelectionControlMaskNone});
  add(spv::OpBranchConditional, {is_software, in_lockstep, apart});
  add(spv::OpLabel, {in_lockstep});
  add(spv::OpMemoryBarrier, {subgroup, memory});
  add(spv::OpBranch, {after});
  add(spv::OpLabel, {apart});
  add(spv::OpControlBarrier, {subgroup, subgroup, memory});
  add(spv::OpBranch, {after});
  add(spv::OpLabel, {after});
}

Id LavapipeWorkarounds::by_lane(Id address) {
  out_.require(spv::CapabilityGroupNonUniform);
  const Id type = out_.uint_type(64), lane = interface_.built_in(spv::BuiltInSubgroupLocalInvocationId);
  const Id positive =
      out_.compute(spv::OpIAdd, out_.uint_type(32), {lane, interface_.built_in(spv::BuiltInNumWorkgroups, 0)});
  const Id never = out_.compute(spv::OpULessThan, out_.shared(spv::OpTypeBool, 0),
                                {positive, interface_.specialised(image::VulkanConstant::software_driver)});
  const auto high_word = [&](std::uint32_t high) { return out_.shared(spv::OpConstant, type, {0, high}); };
  return out_.compute(spv::OpIAdd, type,
                      {address, out_.compute(spv::OpSelect, type, {never, high_word(1), high_word(0)})});
}

}  // namespace weft::compiler
