// The execution modes that the runtime adds to a shader.
#include "contract/kernel.hpp"
#include "runtime/backends/vulkan/shader_modes.hpp"
#include "tests/runtime/vulkan_assembly.hpp"

#include <gtest/gtest.h>

#include <regex>
#include <set>

namespace weft::runtime::vulkan {
namespace {

constexpr std::uint32_t all_widths = 16 | 32 | 64;

std::string shader_with(std::initializer_list<int> float_widths) {
  std::string types;
  for (const int width : float_widths)
    types += "%f" + std::to_string(width) + " = OpTypeFloat " + std::to_string(width) + "\n";
  return assemble(R"(
    OpCapability Shader
    OpCapability Float16
    OpCapability Float64
    OpExtension "SPV_KHR_storage_buffer_storage_class"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "weft_kernel"
    OpExecutionMode %main LocalSize 1 1 1
    OpName %main "main"
  )" + types + R"(
    %void = OpTypeVoid
    %Main = OpTypeFunction %void
    %main = OpFunction %void None %Main
    %entry = OpLabel
    OpReturn
    OpFunctionEnd
  )");
}

std::string patched(const std::string& shader, const ShaderModes& modes) {
  const std::vector<std::uint32_t> words = with_modes(shader, modes);
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(std::uint32_t)};
}

using Names = std::set<std::string>;

Names float_modes(std::initializer_list<int> float_widths, const ShaderModes& modes) {
  const std::string shader = patched(shader_with(float_widths), modes);
  validate(shader);
  const std::string text = disassemble(shader);
  const std::regex mode("OpExecutionMode %main (\\w+ \\d\\d)\n");
  Names found;
  for (std::sregex_iterator each(text.begin(), text.end(), mode), end; each != end; ++each) found.insert((*each)[1]);
  return found;
}

TEST(VulkanModes, CoverTheDeclaredWidthsThatTheDeviceSupports) {
  const ShaderModes modes{{all_widths}, {16 | 64}, {32}};
  EXPECT_EQ(float_modes({32, 64}, modes), (Names{"SignedZeroInfNanPreserve 32", "SignedZeroInfNanPreserve 64",
                                                 "DenormPreserve 64", "RoundingModeRTE 32"}));
  EXPECT_EQ(float_modes({16}, modes), (Names{"SignedZeroInfNanPreserve 16", "DenormPreserve 16"}));
}

TEST(VulkanModes, LeaveAShaderAloneWhenNoneApplies) {
  EXPECT_EQ(patched(shader_with({}), {{all_widths}, {all_widths}, {all_widths}}), shader_with({}));
  EXPECT_EQ(patched(shader_with({32}), {}), shader_with({32}));
}

TEST(VulkanModes, GiveTiedWidthsTheSameMode) {
  const auto denormals = [](FloatControl control) { return ShaderModes{{}, control, {}}; };
  EXPECT_EQ(float_modes({16, 32, 64}, denormals({32 | 64, 16 | 64})), Names{"DenormPreserve 32"});
  EXPECT_EQ(float_modes({16, 32, 64}, denormals({32 | 64, all_widths})), Names{});
  EXPECT_EQ(float_modes({32, 64}, denormals({32 | 64, all_widths})), (Names{"DenormPreserve 32", "DenormPreserve 64"}));
}

TEST(VulkanModes, IncludeMaximalReconvergence) {
  const std::string shader = patched(shader_with({32}), {{32}, {}, {}, true});
  EXPECT_NE(shader.find("SPV_KHR_maximal_reconvergence"), std::string::npos);
  try {
    assemble("OpExecutionMode %main MaximallyReconvergesKHR");
  } catch (const std::runtime_error&) {
    GTEST_SKIP() << "these SPIR-V tools are older than the extension";
  }
  validate(shader);
  EXPECT_NE(disassemble(shader).find("OpExecutionMode %main MaximallyReconvergesKHR"), std::string::npos);
}

TEST(VulkanModes, RefuseDamagedCode) {
  const std::string shader = shader_with({32});
  const std::string zero_length = shader + std::string(4, '\0');
  for (const std::string& damaged : {std::string(), shader.substr(0, 20), shader.substr(0, 24), shader.substr(0, 101),
                                     "X" + shader.substr(1), zero_length})
    EXPECT_THROW(with_modes(damaged, {}), image::FormatError) << damaged.size() << " bytes";
}

}  // namespace
}  // namespace weft::runtime::vulkan
