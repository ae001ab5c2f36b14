// A shader for testing streams without the compiler.
#pragma once

#include "contract/kernel.hpp"
#include "contract/programs/vulkan.hpp"
#include "runtime/memory/address.hpp"
#include "tests/runtime/vulkan_assembly.hpp"

namespace weft::runtime::vulkan {

/// Too large for push constants, and not a whole number of words.
struct [[gnu::packed]] StepArguments {
  Address data;
  std::uint32_t turns;
  std::byte unused[200];
  std::uint32_t addend;
  std::byte odd;
};

/// The first thread of each group does this, with `i` the group's linear index in the whole launch:
///
///   do data[i] = data[i] * 3 + addend + constants[0] + i * threads; while (--turns != 0);
inline image::Kernel step_kernel(std::uint32_t constant) {
  static const std::string spirv = assemble(R"(
    OpCapability Shader
    OpCapability Int64
    OpCapability PhysicalStorageBufferAddresses
    OpCapability VulkanMemoryModel
    OpMemoryModel PhysicalStorageBuffer64 Vulkan
    OpEntryPoint GLCompute %main "weft_kernel" %push %group_id %thread_index
    OpDecorate %group_id BuiltIn WorkgroupId
    OpDecorate %thread_index BuiltIn LocalInvocationIndex
    OpDecorate %size BuiltIn WorkgroupSize
    OpDecorate %threads SpecId 0
    OpDecorate %Push Block
    OpMemberDecorate %Push 0 Offset 32
    OpMemberDecorate %Push 1 Offset 44
    OpMemberDecorate %Push 2 Offset 48
    OpMemberDecorate %Push 3 Offset 56
    OpMemberDecorate %Push 4 Offset 64
    OpMemberDecorate %Push 5 Offset 72
    OpMemberDecorate %Push 6 Offset 80

    %void = OpTypeVoid
    %bool = OpTypeBool
    %u32 = OpTypeInt 32 0
    %u64 = OpTypeInt 64 0
    %u32x3 = OpTypeVector %u32 3
    %Main = OpTypeFunction %void
    %Push = OpTypeStruct %u32x3 %u32 %u32 %u64 %u64 %u64 %u32
    %Pushed = OpTypePointer PushConstant %Push
    %InputU32 = OpTypePointer Input %u32
    %InputU32x3 = OpTypePointer Input %u32x3
    %Global = OpTypePointer PhysicalStorageBuffer %u32
    %zero = OpConstant %u32 0
    %one = OpConstant %u32 1
    %three = OpConstant %u32 3
    %word_bytes = OpConstant %u64 4
    %addend_offset = OpConstant %u64 212
    %threads = OpSpecConstant %u32 1
    %size = OpSpecConstantComposite %u32x3 %threads %one %one
    %push = OpVariable %Pushed PushConstant
    %group_id = OpVariable %InputU32x3 Input
    %thread_index = OpVariable %InputU32 Input

    %main = OpFunction %void None %Main
    %entry = OpLabel
      %thread = OpLoad %u32 %thread_index
      %is_first = OpIEqual %bool %thread %zero
      OpSelectionMerge %end None
      OpBranchConditional %is_first %start %end
    %start = OpLabel
      %pushed = OpLoad %Push %push
      %first_group = OpCompositeExtract %u32x3 %pushed 0
      %count_x = OpCompositeExtract %u32 %pushed 1
      %count_y = OpCompositeExtract %u32 %pushed 2
      %constants = OpCompositeExtract %u64 %pushed 3
      %arguments = OpCompositeExtract %u64 %pushed 4
      %data = OpCompositeExtract %u64 %pushed 5
      %turns = OpCompositeExtract %u32 %pushed 6

      %in_dispatch = OpLoad %u32x3 %group_id
      %group = OpIAdd %u32x3 %in_dispatch %first_group
      %x = OpCompositeExtract %u32 %group 0
      %y = OpCompositeExtract %u32 %group 1
      %z = OpCompositeExtract %u32 %group 2
      %plane = OpIMul %u32 %z %count_y
      %row = OpIAdd %u32 %plane %y
      %row_start = OpIMul %u32 %row %count_x
      %i = OpIAdd %u32 %row_start %x
      %wide_i = OpUConvert %u64 %i
      %offset = OpIMul %u64 %wide_i %word_bytes
      %element_address = OpIAdd %u64 %data %offset
      %element = OpConvertUToPtr %Global %element_address
      %initial = OpLoad %u32 %element Aligned 4

      %addend_address = OpIAdd %u64 %arguments %addend_offset
      %addend_pointer = OpConvertUToPtr %Global %addend_address
      %addend = OpLoad %u32 %addend_pointer Aligned 4
      %constant_pointer = OpConvertUToPtr %Global %constants
      %constant = OpLoad %u32 %constant_pointer Aligned 4
      %given = OpIAdd %u32 %addend %constant
      %first_thread = OpIMul %u32 %i %threads
      %step = OpIAdd %u32 %given %first_thread
      OpBranch %loop
    %loop = OpLabel
      %left = OpPhi %u32 %turns %start %next_left %loop
      %value = OpPhi %u32 %initial %start %next_value %loop
      %tripled = OpIMul %u32 %value %three
      %next_value = OpIAdd %u32 %tripled %step
      %next_left = OpISub %u32 %left %one
      %again = OpINotEqual %bool %next_left %zero
      OpLoopMerge %done %loop None
      OpBranchConditional %again %loop %done
    %done = OpLabel
      OpStore %element %next_value Aligned 4
      OpBranch %end
    %end = OpLabel
      OpReturn
    OpFunctionEnd
  )");
  image::Variant variant;
  variant.code = image::encode_program(image::VulkanProgram{
      .spirv = spirv, .constants = {reinterpret_cast<const char*>(&constant), 4}, .reads_argument_buffer = true});
  return {.name = "step", .argument_bytes = sizeof(StepArguments), .variants = {variant}};
}

}  // namespace weft::runtime::vulkan
