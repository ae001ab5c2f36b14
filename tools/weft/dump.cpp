// `weft dump`.
#include "contract/kernel.hpp"
#include "contract/programs/check.hpp"
#include "contract/programs/cooperative_matrix.hpp"
#include "contract/programs/cpu.hpp"
#include "contract/programs/metal.hpp"
#include "contract/programs/opencl.hpp"
#include "contract/programs/vulkan.hpp"
#include "contract/programs/webgpu.hpp"
#include "tools/weft/commands.hpp"
#include "tools/weft/vendor_tools.hpp"

#include <weft/contract/target.hpp>

#include <spirv-tools/libspirv.hpp>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <optional>
#include <regex>
#include <set>

#include <weft/contract/tile_layout.hpp>

namespace weft::tool {
namespace {

struct Options {
  std::string file;
  std::optional<std::string> target;
  std::optional<std::filesystem::path> output_dir;
  std::string chip;
};

template <class Names> std::string joined(const Names& names) {
  std::string text;
  for (const auto& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

void check_target(const std::string& name) {
  std::vector<std::string> known;
  for (int i = 0; i < detail::target_count; ++i)
    if (const auto kind = static_cast<target>(i); kind != target::host) known.emplace_back(to_string(kind));
  if (std::ranges::find(known, name) == known.end())
    throw UsageError("unknown target '" + name + "'; the targets are " + joined(known));
}

Options parse(Arguments arguments) {
  Options options;
  for (const std::string_view argument : arguments) {
    const std::string value(argument.substr(argument.find('=') + 1));
    if (argument.starts_with("--target=")) {
      check_target(value);
      options.target = value;
    } else if (argument.starts_with("--output-dir=")) {
      if (value.empty()) throw UsageError("--output-dir needs a folder");
      options.output_dir = value;
    } else if (argument.starts_with("--chip=")) {
      if (!value.starts_with("sm_")) throw UsageError("--chip takes an NVIDIA architecture, such as sm_90");
      options.chip = value;
    } else if (argument.starts_with('-')) {
      throw UsageError("unknown option '" + std::string(argument) + "'");
    } else if (options.file.empty()) {
      options.file = argument;
    } else {
      throw UsageError("dump takes one file");
    }
  }
  if (options.file.empty()) throw UsageError("dump needs a file");
  return options;
}

struct Code {
  std::string bytes;
  std::string extension;
  bool is_text;
};

Code code_of(const image::Kernel& kernel, const image::Variant& variant) {
  if (variant.target == to_string(target::cuda)) return {variant.code, ".ptx", true};
  if (variant.target == to_string(target::rocm)) return {variant.code, ".hsaco", false};
  if (variant.target == to_string(target::opencl))
    return {image::decode_program<image::OpenClProgram>(variant.code).source, ".cl", true};
  if (variant.target == to_string(target::metal))
    return {image::decode_program<image::MetalProgram>(variant.code).source, ".metal", true};
  if (variant.target == to_string(target::vulkan))
    return {image::decode_program<image::VulkanProgram>(variant.code).spirv, ".spv", false};
  if (variant.target == to_string(target::webgpu)) {
    const auto program = image::decode_program<image::WebGpuProgram>(variant.code);
    return {image::complete_wgsl(program, kernel.argument_bytes, image::typical_wgsl_settings(program)), ".wgsl", true};
  }
  if (variant.target == to_string(target::check))
    return {image::decode_program<image::CheckProgram>(variant.code).code.bytes, ".bin", false};
  return {image::decode_program<image::CpuProgram>(variant.code).bytes, ".bin", false};
}

std::string listing_of(const Code& code) {
  if (code.is_text) return code.bytes;
  if (code.extension == ".hsaco") return amd_assembly_of(code.bytes);
  if (code.extension != ".spv") return "// " + std::to_string(code.bytes.size()) + " bytes of machine code\n";
  std::vector<std::uint32_t> words(code.bytes.size() / 4);
  std::memcpy(words.data(), code.bytes.data(), words.size() * 4);
  std::string text;
  if (spvtools::SpirvTools(SPV_ENV_VULKAN_1_2)
          .Disassemble(words, &text, SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT))
    return text;
  if (code.bytes.find(image::cooperative::extension) == std::string::npos)
    throw std::runtime_error("a kernel's SPIR-V is damaged");
  return "; It has cooperative matrices, which this version of SPIRV-Tools cannot read. --output-dir saves it.\n";
}

std::string heading_of(const image::Kernel& kernel, const image::Variant& variant) {
  std::string heading = "// kernel " + kernel.name + "\n// " + variant.target;
  if (!variant.architecture.empty()) heading += " " + variant.architecture;
  for (int i = 0; i < detail::feature_count; ++i)
    if (const auto needed = static_cast<feature>(i); (variant.features & detail::feature_bit(needed)) != 0)
      heading += std::string(" +") + to_string(needed);
  constexpr const char* family_names[] = {"rdna3", "rdna4", "xe", "xe2"};
  for (std::size_t i = 0; i < std::size(family_names); ++i)
    if ((variant.features & family_bit(detail::tiles::other_vulkan_families[i])) != 0)
      heading += std::string(" on ") + family_names[i];
  if (variant.refusal.empty())
    return heading + ": " + std::to_string(variant.shared_bytes) + " shared bytes, " +
           std::to_string(variant.private_bytes) + " private bytes\n";
  heading += ": no code: ";
  for (const char character : variant.refusal)
    heading += character == '\n' ? std::string("\n// ") : std::string(1, character);
  return heading + "\n";
}

/// Returns a comment line on a variant's registers and spills. Empty if only the driver can know them.
std::string resources_of(const image::Variant& variant, const std::string& chip) {
  if (!variant.refusal.empty()) return "";
  if (variant.target == to_string(target::rocm)) return "// " + amd_resources_of(variant.code) + "\n";
  if (variant.target != to_string(target::cuda)) return "";
  // Recent versions of ptxas have dropped the oldest chips.
  const std::string own = variant.min_version < 800 ? "sm_80" : variant.architecture;
  return "// " + ptx_resources_of(variant.code, chip.empty() || own.starts_with(chip) ? own : chip) + "\n";
}

void print_variant(const image::Kernel& kernel, const image::Variant& variant, const std::string& chip) {
  std::string heading = heading_of(kernel, variant) + resources_of(variant, chip);
  // SPIR-V assembly starts comments with a semicolon.
  if (variant.target == to_string(target::vulkan)) heading = std::regex_replace(heading, std::regex("(^|\n)//"), "$1;");
  std::cout << heading;
  if (variant.refusal.empty()) std::cout << listing_of(code_of(kernel, variant));
  std::cout << '\n';
}

/// Returns a short form of a name that is safe in a path and in a shell.
std::string plain_name(std::string_view name) {
  constexpr std::size_t max_length = 80;
  std::string plain;
  for (const char character : name) {
    if (std::isalnum(static_cast<unsigned char>(character)) != 0) {
      plain += character;
    } else if (!plain.empty() && !plain.ends_with('_')) {
      plain += '_';
    }
  }
  plain.resize(std::min(plain.size(), max_length));
  if (plain.ends_with('_')) plain.pop_back();
  return plain;
}

void write_and_list(const std::filesystem::path& path, const std::string& bytes) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes).flush()) throw std::runtime_error("cannot write " + path.string() + ": " + std::strerror(errno));
  std::cout << path.string() << '\n';
}

/// For each Metal function that has been written, its file.
using MetalFiles = std::map<std::string, std::string>;

/// Writes a variant's code to a file. `number` distinguishes kernels and variants with similar names.
void write_variant(const std::filesystem::path& folder, std::size_t number, const image::Kernel& kernel,
                   const image::Variant& variant, MetalFiles& metal_files) {
  if (!variant.refusal.empty()) return;
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem) throw std::runtime_error("cannot create " + folder.string() + ": " + problem.message());
  Code code = code_of(kernel, variant);
  const std::filesystem::path path = folder / (std::to_string(number) + "-" + plain_name(kernel.name) + "." +
                                               plain_name(variant.architecture) + code.extension);
  // The files may go into one library, which can define a function only once.
  if (variant.target == to_string(target::metal)) {
    const auto [first, is_new] =
        metal_files.emplace(image::decode_program<image::MetalProgram>(variant.code).function, path.filename());
    if (!is_new) code.bytes = "// Its code is " + first->first + ", in " + first->second + ".\n";
  }
  write_and_list(path, code.is_text ? heading_of(kernel, variant) + code.bytes : code.bytes);
  if (variant.target != to_string(target::opencl)) return;
  if (const std::string spirv = image::decode_program<image::OpenClProgram>(variant.code).spirv; !spirv.empty())
    write_and_list(std::filesystem::path(path).replace_extension(".spv"), spirv);
}

}  // namespace

void dump_kernels(Arguments arguments) {
  const Options options = parse(arguments);
  const std::string contents = read_file(options.file);
  const std::vector<std::string_view> images = images_in(options.file, contents);

  std::set<std::string> targets;
  std::size_t matches = 0;
  MetalFiles metal_files;
  for (const std::string_view bytes : images) {
    const image::Kernel kernel = image::decode(bytes);
    for (const image::Variant& variant : kernel.variants) {
      targets.insert(variant.target);
      if (options.target && variant.target != *options.target) continue;
      ++matches;
      if (options.output_dir) {
        write_variant(*options.output_dir, matches, kernel, variant, metal_files);
      } else {
        print_variant(kernel, variant, options.chip);
      }
    }
  }
  if (matches == 0 && options.target)
    throw std::runtime_error(options.file + " has no code for " + *options.target + ", only for " + joined(targets) +
                             "; rebuild with --weft-targets=" + *options.target);
}

}  // namespace weft::tool
