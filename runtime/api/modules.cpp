#include "runtime/api/modules.hpp"

#include "contract/module.hpp"
#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>

namespace weft::runtime {
namespace {

constexpr std::uintmax_t max_file_bytes = std::uintmax_t{1} << 31;

struct Modules {
  std::mutex mutex;
  std::map<std::vector<detail::abi::kernel*>, Module> by_kernels;
};

std::string read_file(const char* path) {
  std::error_code problem;
  const std::uintmax_t size = std::filesystem::file_size(path, problem);
  if (problem) fail(errc::invalid_argument, "cannot read ", path, ": ", problem.message());
  if (size > max_file_bytes)
    fail(errc::invalid_argument, "cannot read ", path, ": it has ", size, " bytes, and the limit is ", max_file_bytes);
  std::string contents(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), static_cast<std::streamsize>(size)))
    fail(errc::invalid_argument, "cannot read ", path, ": ", std::generic_category().message(errno));
  return contents;
}

const std::string& exported_name(detail::abi::kernel* code) { return decoded_kernel(*code).name; }

}  // namespace

detail::abi::kernel& Module::named(std::string_view name) const {
  const auto found = std::ranges::lower_bound(kernels, name, std::less(), exported_name);
  if (found != kernels.end() && exported_name(*found) == name) return **found;
  std::string names;
  for (detail::abi::kernel* each : kernels) names += (names.empty() ? "" : ", ") + exported_name(each);
  fail(errc::invalid_argument, "the module has no kernel '", name, "'; it has ", names.empty() ? "none" : names);
}

const Module& open_module(const Source& source) {
  const std::string contents = source.path != nullptr ? read_file(source.path) : "";
  Module module;
  try {
    for (const std::string_view kernel : image::kernels_of_module(source.path != nullptr ? contents : source.bytes))
      module.kernels.push_back(&intern_kernel(kernel));
  } catch (const image::FormatError& problem) {
    fail(errc::invalid_argument, "cannot load ", source.path != nullptr ? source.path : "the module", ": ",
         problem.what());
  }
  std::ranges::sort(module.kernels, {}, exported_name);
  auto& modules = leaked<Modules>();
  const std::lock_guard lock(modules.mutex);
  return modules.by_kernels.try_emplace(module.kernels, module).first->second;
}

detail::abi::kernel& load_foreign(Device& device, const Source& source, const std::string& name,
                                  std::span<const detail::abi::type> parameters) {
  image::Kernel kernel{.name = name, .argument_alignment = 16, .variants = {{}}};
  image::Variant& variant = kernel.variants.front();
  variant.target = to_string(device.info().target);
  variant.foreign_entry = name;
  variant.code = source.path != nullptr ? read_file(source.path) : std::string(source.bytes);
  if (constexpr std::string_view byte_order_mark = "\xef\xbb\xbf"; variant.code.starts_with(byte_order_mark))
    variant.code.erase(0, byte_order_mark.size());
  if (name.empty() || variant.code.empty())
    fail(errc::invalid_argument, "cannot load foreign kernel '", name, "': its ", name.empty() ? "name" : "code",
         " is empty");
  if (source.path != nullptr) variant.foreign_file = std::filesystem::absolute(source.path).string();

  for (const detail::abi::type& type : parameters) {
    const bool is_value = type.form == detail::abi::form::value;
    const std::uint32_t offset =
        round_up(kernel.argument_bytes, is_value ? std::min(std::bit_ceil(type.bytes), 16U) : 8);
    kernel.parameters.push_back(std::bit_cast<image::Parameter>(detail::abi::parameter{type, offset}));
    if (!is_value) variant.resources.push_back({offset, true, {}});
    kernel.given_bytes = kernel.argument_bytes = offset + (is_value ? type.bytes : 16);
  }
  detail::abi::kernel& code = intern_kernel(image::encode(kernel));
  load_kernel(code, device, nullptr);
  return code;
}

}  // namespace weft::runtime
