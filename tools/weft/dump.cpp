// `weft dump`.
#include "image/cpu_program.hpp"
#include "image/kernel.hpp"
#include "tools/weft/commands.hpp"

#include <weft/target.hpp>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <set>
#include <sstream>

namespace weft::tool {
namespace {

struct Options {
  std::string file;
  std::optional<std::string> target;
  std::optional<std::filesystem::path> output_dir;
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

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path + ": " + std::strerror(errno));
  if (!std::filesystem::is_regular_file(path)) throw std::runtime_error("cannot read " + path + ": it is not a file");
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

bool is_text(const image::Variant& variant) { return variant.target == to_string(target::cuda); }

/// PTX, or the machine code of a `cpu` variant.
std::string code_of(const image::Variant& variant) {
  if (variant.target == to_string(target::cpu)) return image::decode_cpu_program(variant.code).bytes;
  return is_text(variant) ? variant.code.substr(0, variant.code.find('\0')) : variant.code;
}

std::string heading_of(const image::Kernel& kernel, const image::Variant& variant) {
  std::string heading = "// kernel " + kernel.name + "\n// " + variant.target;
  if (!variant.architecture.empty()) heading += " " + variant.architecture;
  if (variant.refusal.empty())
    return heading + ": " + std::to_string(variant.shared_bytes) + " shared bytes, " +
           std::to_string(variant.private_bytes) + " private bytes\n";
  heading += ": no code: ";
  for (const char letter : variant.refusal) heading += letter == '\n' ? std::string("\n// ") : std::string(1, letter);
  return heading + "\n";
}

void print_variant(const image::Kernel& kernel, const image::Variant& variant) {
  std::cout << heading_of(kernel, variant);
  if (variant.refusal.empty()) {
    const std::string code = code_of(variant);
    std::cout << (is_text(variant) ? code : "// " + std::to_string(code.size()) + " bytes of machine code\n");
  }
  std::cout << '\n';
}

/// Short, and safe in a path and a shell.
std::string plain_name(std::string_view name) {
  constexpr std::size_t longest = 80;
  std::string plain;
  for (const char letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      plain += letter;
    } else if (!plain.empty() && !plain.ends_with('_')) {
      plain += '_';
    }
  }
  plain.resize(std::min(plain.size(), longest));
  if (plain.ends_with('_')) plain.pop_back();
  return plain;
}

/// `number` tells apart kernels and variants whose names are alike.
void write_variant(const std::filesystem::path& folder, std::size_t number, const image::Kernel& kernel,
                   const image::Variant& variant) {
  if (!variant.refusal.empty()) return;
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem) throw std::runtime_error("cannot create " + folder.string() + ": " + problem.message());
  const std::filesystem::path path = folder / (std::to_string(number) + "-" + plain_name(kernel.name) + "." +
                                               plain_name(variant.architecture) + (is_text(variant) ? ".ptx" : ".bin"));
  std::ofstream file(path, std::ios::binary);
  if (is_text(variant)) file << heading_of(kernel, variant);
  if (!(file << code_of(variant)).flush())
    throw std::runtime_error("cannot write " + path.string() + ": " + std::strerror(errno));
  std::cout << path.string() << '\n';
}

}  // namespace

void dump_kernels(Arguments arguments) {
  const Options options = parse(arguments);
  const std::string contents = read_file(options.file);
  const std::vector<std::string_view> images = image::find_all(contents);
  if (images.empty()) throw std::runtime_error(options.file + " holds no kernels; was it built with weft++?");

  std::set<std::string> targets;
  std::size_t matches = 0;
  for (const std::string_view bytes : images) {
    const image::Kernel kernel = image::decode(bytes);
    for (const image::Variant& variant : kernel.variants) {
      targets.insert(variant.target);
      if (options.target && variant.target != *options.target) continue;
      ++matches;
      if (options.output_dir) {
        write_variant(*options.output_dir, matches, kernel, variant);
      } else {
        print_variant(kernel, variant);
      }
    }
  }
  if (matches == 0 && options.target)
    throw std::runtime_error(options.file + " has no code for " + *options.target + ", only for " + joined(targets) +
                             "; rebuild with --weft-targets=" + *options.target);
}

}  // namespace weft::tool
