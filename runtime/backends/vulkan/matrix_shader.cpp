#include "runtime/backends/vulkan/matrix_shader.hpp"

#include "contract/kernel.hpp"
#include "contract/programs/cooperative_matrix.hpp"
#include "contract/programs/vulkan.hpp"
#include "runtime/backends/vulkan/spirv_words.hpp"

namespace weft::runtime::vulkan {

std::string matrix_shader(detail::tiles::family kind, detail::tiles::element type, tile_role role) {
  using namespace spv;
  using detail::tiles::element;
  namespace cooperative = image::cooperative;
  const bool is_sum = role == tile_role::sum;
  const detail::tiles::place block = block_of(kind, role, type);
  const std::uint32_t bytes = is_sum ? 4 : bytes_of(type), count = block.row * block.column / lanes_of(kind);

  Words head{MagicNumber, 0x10500, 0, 0, 0}, types, code;
  std::uint32_t ids = 1;
  const auto type_of = [&](std::uint32_t op, Words operands) {
    operands.insert(operands.begin(), ids);
    append(types, op, operands);
    return ids++;
  };
  const auto define = [&](Words& section, std::uint32_t op, std::uint32_t result, Words operands) {
    operands.insert(operands.begin(), {result, ids});
    append(section, op, operands);
    return ids++;
  };
  const auto nothing = type_of(OpTypeVoid, {}), u32 = type_of(OpTypeInt, {32, 0}), u64 = type_of(OpTypeInt, {64, 0});
  const auto number = [&](std::uint32_t value) { return define(types, OpConstant, u32, {value}); };
  const auto scalar = type == element::int8 ? type_of(OpTypeInt, {bytes * 8, 1})
                      : type == element::bfloat16 && !is_sum
                          ? type_of(OpTypeFloat, {16, cooperative::bfloat16_encoding})
                          : type_of(OpTypeFloat, {bytes * 8});
  const auto matrix = type_of(cooperative::op_type, {scalar, number(ScopeSubgroup), number(block.row),
                                                     number(block.column), number(static_cast<std::uint32_t>(role))});
  const auto arguments = type_of(OpTypeStruct, {u64});
  const auto push = define(types, OpVariable, type_of(OpTypePointer, {StorageClassPushConstant, arguments}),
                           {StorageClassPushConstant});
  const auto lane = define(types, OpVariable, type_of(OpTypePointer, {StorageClassInput, u32}), {StorageClassInput});
  const auto to_scalar = type_of(OpTypePointer, {StorageClassPhysicalStorageBuffer, scalar}),
             to_u32 = type_of(OpTypePointer, {StorageClassPhysicalStorageBuffer, u32});

  const auto main = define(code, OpFunction, nothing, {FunctionControlMaskNone, type_of(OpTypeFunction, {nothing})});
  append(code, OpLabel, {ids++});
  const auto start = define(code, OpCompositeExtract, u64, {define(code, OpLoad, arguments, {push}), 0});
  const auto at = [&](std::uint32_t pointer, std::uint32_t offset) {
    return define(code, OpConvertUToPtr, pointer,
                  {define(code, OpIAdd, u64, {start, define(code, OpUConvert, u64, {offset})})});
  };
  const auto loaded = define(code, cooperative::op_load, matrix,
                             {at(to_scalar, number(0)), number(0), number(block.column), MemoryAccessAlignedMask, 16});
  const auto own = define(code, OpIMul, u32, {define(code, OpLoad, u32, {lane}), number(count * bytes)});
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto place =
        at(to_scalar, define(code, OpIAdd, u32, {own, number(offsetof(MatrixShaderMemory, held) + i * bytes)}));
    append(code, OpStore,
           {place, define(code, OpCompositeExtract, scalar, {loaded, i}), MemoryAccessAlignedMask, bytes});
  }
  append(code, OpStore,
         {at(to_u32, number(offsetof(MatrixShaderMemory, length))), define(code, cooperative::op_length, u32, {matrix}),
          MemoryAccessAlignedMask, 4});
  append(code, OpReturn, {});
  append(code, OpFunctionEnd, {});

  Words capabilities{CapabilityShader,
                     CapabilityInt64,
                     CapabilityPhysicalStorageBufferAddresses,
                     CapabilityVulkanMemoryModel,
                     CapabilityGroupNonUniform,
                     CapabilityStorageBuffer8BitAccess,
                     CapabilityStorageBuffer16BitAccess,
                     cooperative::capability};
  if (type != element::bfloat16) capabilities.push_back(type == element::half ? CapabilityFloat16 : CapabilityInt8);
  if (type == element::bfloat16)
    capabilities.insert(capabilities.end(),
                        {cooperative::bfloat16_capability, cooperative::bfloat16_matrix_capability});
  for (const std::uint32_t capability : capabilities) append(head, OpCapability, {capability});
  append(head, OpExtension, literal(cooperative::extension));
  if (type == element::bfloat16) append(head, OpExtension, literal(cooperative::bfloat16_extension));
  append(head, OpMemoryModel, {AddressingModelPhysicalStorageBuffer64, MemoryModelVulkan});
  Words entry = literal(image::entry_symbol);
  entry.insert(entry.begin(), {ExecutionModelGLCompute, main});
  entry.insert(entry.end(), {push, lane});
  append(head, OpEntryPoint, entry);
  append(head, OpExecutionMode, {main, ExecutionModeLocalSize, lanes_of(kind), 1, 1});
  append(head, OpDecorate, {lane, DecorationBuiltIn, BuiltInSubgroupLocalInvocationId});
  append(head, OpDecorate, {arguments, DecorationBlock});
  append(head, OpMemberDecorate,
         {arguments, 0, DecorationOffset, offsetof(image::VulkanPushConstants, first_arguments)});

  head[3] = ids;
  for (const Words* section : {&types, &code}) head.insert(head.end(), section->begin(), section->end());
  return {reinterpret_cast<const char*>(head.data()), head.size() * sizeof head[0]};
}

}  // namespace weft::runtime::vulkan
