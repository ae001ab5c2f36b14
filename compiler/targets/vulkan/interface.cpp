#include "compiler/targets/vulkan/interface.hpp"

#include "compiler/ir/facts.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/legalise/words.hpp"
#include "compiler/targets/vulkan/inputs.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

using Id = Assembler::Id;
using image::VulkanConstant;

Id ShaderInterface::specialised(VulkanConstant constant) {
  Id& id = constants_[constant];
  if (id == 0) {
    // The default of 16 is valid for every use, in case a tool looks at the shader before it is specialised.
    id = out_.define(Assembler::globals, spv::OpSpecConstant, out_.uint_type(), {16});
    out_.decorate(id, spv::DecorationSpecId, {static_cast<std::uint32_t>(constant)});
  }
  return id;
}

Id ShaderInterface::is_set(VulkanConstant flag) {
  return out_.shared(spv::OpSpecConstantOp, out_.shared(spv::OpTypeBool, 0),
                     {spv::OpIEqual, specialised(flag), out_.number(1)});
}

Id ShaderInterface::global(spv::StorageClass storage, Id type) {
  return globals_.emplace_back(
      out_.define(Assembler::globals, spv::OpVariable, out_.pointer_type(storage, type), {storage}));
}

Id ShaderInterface::built_in(spv::BuiltIn which, std::optional<unsigned> axis) {
  const Id type = axis ? out_.vector_type(out_.uint_type(), 3) : out_.uint_type();
  Id& variable = built_ins_[which];
  if (variable == 0) {
    variable = global(spv::StorageClassInput, type);
    out_.decorate(variable, spv::DecorationBuiltIn, {which});
  }
  const Id value = out_.compute(spv::OpLoad, type, {variable});
  return axis ? out_.compute(spv::OpCompositeExtract, out_.uint_type(), {value, *axis}) : value;
}

Id ShaderInterface::block(Id member, bool read_only) {
  Id& id = blocks_[{member, read_only}];
  if (id == 0) {
    id = out_.define(Assembler::globals, spv::OpTypeStruct, 0, {member});
    out_.decorate(id, spv::DecorationBlock);
    out_.add(Assembler::annotations, spv::OpMemberDecorate, {id, 0, spv::DecorationOffset, 0});
    if (read_only) out_.add(Assembler::annotations, spv::OpMemberDecorate, {id, 0, spv::DecorationNonWritable});
  }
  return id;
}

unsigned ShaderInterface::element_bytes(const Value& object) const {
  const WordLayout layout = word_layout_of(object);
  return layout.in_fours ? 16 : layout.word_bytes;
}

Id ShaderInterface::word_type(const Value& object) {
  const WordLayout layout = word_layout_of(object);
  return layout.is_real ? out_.type(layout.word_bytes == 8 ? Type::getDoubleTy(object.getContext())
                                                           : Type::getFloatTy(object.getContext()))
                        : out_.uint_type(layout.word_bytes * 8);
}

Id ShaderInterface::declare_object(const Value& object) {
  const ObjectKind kind = kind_of(object);
  const WordLayout layout = word_layout_of(object);
  const Id word = word_type(object);
  if (kind == ObjectKind::context) {
    Id length = out_.number(image::small_push_constant_bytes / 4);
    if (load_facts<VulkanInputs>(*cast<GlobalVariable>(object).getParent()).takes_large_push_constants)
      length = out_.shared(spv::OpSpecConstantOp, word,
                           {spv::OpSelect, is_set(VulkanConstant::large_push_constants),
                            out_.number(sizeof(image::VulkanPushConstants) / 4), length});
    // Not shared with equal types, since only this one may have a stride.
    const Id words = out_.define(Assembler::globals, spv::OpTypeArray, 0, {word, length});
    out_.decorate(words, spv::DecorationArrayStride, {4});
    return global(spv::StorageClassPushConstant, block(words, false));
  }

  const unsigned element_bytes = this->element_bytes(object);
  Id length = 0;
  if (kind == ObjectKind::dynamic_shared || kind == ObjectKind::subgroup_arrays) {
    const Id bytes = specialised(kind == ObjectKind::dynamic_shared ? VulkanConstant::dynamic_shared_bytes
                                                                    : VulkanConstant::subgroup_array_bytes);
    length = out_.shared(spv::OpSpecConstantOp, out_.uint_type(), {spv::OpUDiv, bytes, out_.number(element_bytes)});
  } else {
    length = out_.number(std::max<std::uint64_t>(divideCeil(size_of_object(object), element_bytes), 1));
  }
  const Id type = out_.shared(spv::OpTypeArray, 0, {layout.in_fours ? out_.vector_type(word, 4) : word, length});
  if (kind != ObjectKind::variable) return global(spv::StorageClassWorkgroup, type);
  return out_.compute(spv::OpVariable, out_.pointer_type(spv::StorageClassFunction, type), {spv::StorageClassFunction});
}

void ShaderInterface::declare_variable(const AllocaInst& variable) { objects_[&variable] = declare_object(variable); }

Id ShaderInterface::element(const Value& object, Id index, bool four_words) {
  Id& variable = objects_[&object];
  if (variable == 0) variable = declare_object(object);
  const ObjectKind kind = kind_of(object);
  const WordLayout layout = word_layout_of(object);
  const Id word = word_type(object);

  Assembler::Words path{variable, index};
  if (kind == ObjectKind::context) path = {variable, out_.number(0), index};
  if (layout.in_fours && !four_words)
    path = {variable, out_.compute(spv::OpShiftRightLogical, out_.uint_type(), {index, out_.number(2)}),
            out_.compute(spv::OpBitwiseAnd, out_.uint_type(), {index, out_.number(3)})};
  const spv::StorageClass storage = kind == ObjectKind::context ? spv::StorageClassPushConstant
                                    : is_shared(kind)           ? spv::StorageClassWorkgroup
                                                                : spv::StorageClassFunction;
  return out_.compute(spv::OpAccessChain, out_.pointer_type(storage, four_words ? out_.vector_type(word, 4) : word),
                      path);
}

Id ShaderInterface::in_buffer(Id address, Type* type, bool read_only) {
  constexpr spv::StorageClass storage = spv::StorageClassPhysicalStorageBuffer;
  const Id value = out_.type(type);
  const Id holder = out_.compute(spv::OpConvertUToPtr, out_.pointer_type(storage, block(value, read_only)), {address});
  return out_.compute(spv::OpAccessChain, out_.pointer_type(storage, value), {holder, out_.number(0)});
}

Id ShaderInterface::texture_array(image::VulkanTextureBinding binding, Id element) {
  Id& variable = texture_arrays_[element];
  if (variable == 0) {
    out_.require(spv::CapabilityRuntimeDescriptorArray);
    variable = global(spv::StorageClassUniformConstant, out_.shared(spv::OpTypeRuntimeArray, 0, {element}));
    out_.decorate(variable, spv::DecorationDescriptorSet, {0});
    out_.decorate(variable, spv::DecorationBinding, {static_cast<std::uint32_t>(binding)});
  }
  return variable;
}

void ShaderInterface::declare_entry(Id function) {
  const Id size =
      out_.define(Assembler::globals, spv::OpSpecConstantComposite, out_.vector_type(out_.uint_type(), 3),
                  Assembler::Words{specialised(VulkanConstant::group_threads), out_.number(1), out_.number(1)});
  out_.decorate(size, spv::DecorationBuiltIn, {spv::BuiltInWorkgroupSize});
  Assembler::Words words{spv::ExecutionModelGLCompute, function};
  append_range(words, Assembler::text(image::entry_symbol));
  append_range(words, globals_);
  out_.add(Assembler::entry_points, spv::OpEntryPoint, words);
  // The WorkgroupSize built-in overrides LocalSize, but some drivers require both.
  out_.add(Assembler::entry_points, spv::OpExecutionMode, {function, spv::ExecutionModeLocalSize, 1, 1, 1});
}

}  // namespace weft::compiler
