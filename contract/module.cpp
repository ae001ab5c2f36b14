#include "contract/module.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace weft::image {
namespace {

constexpr std::uint32_t format_version = 1;
/// The largest argument block in a module. It is more than any device takes, and bounds what a launch by name
/// allocates.
constexpr std::uint32_t max_argument_bytes = 1U << 20;
constexpr std::string_view magic = "\177WEFTMOD";

struct Header {
  char magic[8];
  std::uint32_t version;
  std::uint32_t kernels;
  std::uint64_t size;  ///< the bytes of the whole file
};

bool uses_host_objects(const Kernel& kernel) {
  return kernel.variable_count != 0 ||
         std::ranges::any_of(kernel.implicit_arguments, &ImplicitArgument::names_host_object);
}

Header checked_header(std::string_view file) {
  if (!magic.starts_with(file.substr(0, magic.size())))
    throw FormatError("it is not a Weft module; `weft module` makes one");
  Header header{};
  if (file.size() < sizeof header) throw FormatError("it is truncated: it ends within its header");
  std::memcpy(&header, file.data(), sizeof header);
  if (header.version != format_version)
    throw FormatError("it has format version " + std::to_string(header.version) + ", and this Weft reads " +
                      std::to_string(format_version) + "; use a later Weft");
  if (header.size != file.size())
    throw FormatError(std::string(header.size > file.size() ? "it is truncated" : "it is damaged") + ": it has " +
                      std::to_string(file.size()) + " bytes, and its header says " + std::to_string(header.size));
  return header;
}

}  // namespace

std::string encode_module(std::span<const std::string_view> kernels) {
  Header header{{}, format_version, static_cast<std::uint32_t>(kernels.size()), sizeof header};
  std::ranges::copy(magic, header.magic);
  for (const std::string_view kernel : kernels) header.size += kernel.size();
  std::string file(reinterpret_cast<const char*>(&header), sizeof header);
  for (const std::string_view kernel : kernels) file += kernel;
  return file;
}

bool is_module(std::string_view file) { return file.starts_with(magic); }

std::vector<std::string_view> kernels_of_module(std::string_view file) {
  const Header header = checked_header(file);
  std::vector<std::string_view> kernels;
  std::set<std::string> names;
  for (std::string_view rest = file.substr(sizeof header); !rest.empty(); rest.remove_prefix(kernels.back().size())) {
    const Kernel kernel = decode(rest);
    if (!kernel.is_exported || uses_host_objects(kernel) || !names.insert(kernel.name).second)
      throw FormatError("it is damaged: kernel " + kernel.name + " does not belong in it");
    if (kernel.argument_bytes > max_argument_bytes)
      throw FormatError("it is damaged: kernel " + kernel.name + " has too many bytes of arguments");
    kernels.push_back(extent_of(reinterpret_cast<const std::byte*>(rest.data())));
  }
  if (kernels.size() != header.kernels)
    throw FormatError("it is damaged: it has " + std::to_string(kernels.size()) + " kernels, and its header says " +
                      std::to_string(header.kernels));
  return kernels;
}

}  // namespace weft::image
