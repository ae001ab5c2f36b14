#include "compiler/targets/vulkan/workarounds/lavapipe.hpp"

#include "contract/programs/vulkan.hpp"

namespace weft::compiler {

using Id = Assembler::Id;

Id LavapipeWorkarounds::no_constant_zero(const Value& real, function_ref<Id(const Value*)> id_of) {
  if (isa<ConstantFP>(real) && !cast<ConstantFP>(real).isZero()) return id_of(&real);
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
  const Id clears = out_.compute(spv::OpULessThan, out_.shared(spv::OpTypeBool, 0),
                                 {lane, interface_.specialised(image::VulkanConstant::software_driver)});
  const auto ones = [&](std::uint32_t high) { return out_.shared(spv::OpConstant, type, {UINT32_MAX, high}); };
  const Id mask = out_.compute(spv::OpSelect, type, {clears, ones(INT32_MAX), ones(UINT32_MAX)});
  return out_.compute(spv::OpBitwiseAnd, type, {address, mask});
}

}  // namespace weft::compiler
