#include "runtime/backends/vulkan/shader_modes.hpp"

#include "contract/kernel.hpp"
#include "runtime/backends/vulkan/spirv_words.hpp"

#include <cstring>

namespace weft::runtime::vulkan {
namespace {

/// From SPV_KHR_maximal_reconvergence, which older headers lack.
constexpr std::uint32_t maximally_reconverges = 6023;

[[noreturn]] void reject() { throw image::FormatError("a kernel's SPIR-V is damaged"); }

struct Outline {
  std::size_t capabilities_end = header_words;
  std::size_t entry_point_end = 0;
  std::uint32_t entry_point = 0;
  std::uint32_t float_widths = 0;
};

Outline outline_of(const Words& module) {
  Outline outline;
  for (std::size_t start = header_words, end = 0; start < module.size(); start = end) {
    const std::size_t length = module[start] >> spv::WordCountShift;
    end = start + length;
    if (length == 0 || end > module.size()) reject();
    const std::uint32_t opcode = module[start] & spv::OpCodeMask;
    if (opcode == spv::OpCapability) {
      outline.capabilities_end = end;
    } else if (opcode == spv::OpEntryPoint && length > 2) {
      outline.entry_point = module[start + 2];
      outline.entry_point_end = end;
    } else if (opcode == spv::OpTypeFloat && length == 3) {  // A longer instruction declares a non-IEEE type.
      outline.float_widths |= module[start + 2];
    }
  }
  if (outline.entry_point_end < outline.capabilities_end) reject();
  return outline;
}

}  // namespace

Words with_modes(std::string_view spirv, const ShaderModes& modes) {
  Words module(spirv.size() / sizeof(std::uint32_t));
  if (spirv.size() % sizeof(std::uint32_t) != 0 || module.size() < header_words) reject();
  std::memcpy(module.data(), spirv.data(), spirv.size());
  if (module.front() != spv::MagicNumber) reject();
  const Outline outline = outline_of(module);
  renumber_matrix_elements(module, modes.matrix_orders);

  Words requirements, execution_modes;
  const auto add = [&](const FloatControl& control, spv::Capability capability, spv::ExecutionMode mode) {
    const std::uint32_t widths = control.usable_widths(outline.float_widths);
    if (widths != 0) append(requirements, spv::OpCapability, {capability});
    for (const std::uint32_t width : {16, 32, 64})
      if ((widths & width) != 0) append(execution_modes, spv::OpExecutionMode, {outline.entry_point, mode, width});
  };
  add(modes.preserve_special_values, spv::CapabilitySignedZeroInfNanPreserve,
      spv::ExecutionModeSignedZeroInfNanPreserve);
  add(modes.preserve_denormals, spv::CapabilityDenormPreserve, spv::ExecutionModeDenormPreserve);
  add(modes.round_to_even, spv::CapabilityRoundingModeRTE, spv::ExecutionModeRoundingModeRTE);
  if (modes.maximal_reconvergence) {  // Last, since extensions follow capabilities.
    append(requirements, spv::OpExtension, literal("SPV_KHR_maximal_reconvergence"));
    append(execution_modes, spv::OpExecutionMode, {outline.entry_point, maximally_reconverges});
  }

  module.insert(module.begin() + outline.entry_point_end, execution_modes.begin(), execution_modes.end());
  module.insert(module.begin() + outline.capabilities_end, requirements.begin(), requirements.end());
  return module;
}

}  // namespace weft::runtime::vulkan
