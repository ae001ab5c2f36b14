// The functions that LLVM's back end turns into SPIR-V's own instructions.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/programs/opencl.hpp"

#include <spirv/unified1/spirv.hpp>

namespace weft::compiler {

/// Calls the function for an instruction, such as "ControlBarrier", or for one of OpenCL's, such as "ocl_sqrt".
/// If an argument is a pointer, `pointee` is what it points to.
CallInst* call_spirv(IRBuilderBase& builder, const Twine& instruction, Type* result, ArrayRef<Value*> arguments,
                     Type* pointee = nullptr);

/// Returns an operand that is one of SPIR-V's enumerators.
template <class Enumeration> Value* spirv_operand(IRBuilderBase& builder, Enumeration enumerator) {
  return builder.getInt32(static_cast<std::uint32_t>(enumerator));
}

/// Returns the operand that applies a memory order to both buffers and shared memory.
inline Value* order_all_memory(IRBuilderBase& builder, spv::MemorySemanticsMask order) {
  return spirv_operand(builder,
                       order | spv::MemorySemanticsWorkgroupMemoryMask | spv::MemorySemanticsCrossWorkgroupMemoryMask);
}

/// Returns the 32-bit component of a built-in variable, such as "LocalInvocationId".
Value* read_axis(IRBuilderBase& builder, StringRef variable, Value* axis);

/// Returns a specialisation constant, which is defined once at the start of each function that uses it.
Value* read_setting(Function& function, image::OpenClSetting setting);

std::vector<image::OpenClSetting> settings_read_by(Module& module);

/// Returns whether a setting is other than `value`.
Value* setting_is_not(IRBuilderBase& builder, image::OpenClSetting setting, std::uint32_t value);

}  // namespace weft::compiler
